"""Serves site/ on loopback while a command runs. FILE.moved makes FILE a redirect.

Usage: serve.py COMMAND...    In the command, {} stands for the site's URL.
"""

import functools
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        moved = Path(self.translate_path(self.path) + ".moved")
        if not moved.is_file():
            super().do_GET()
            return
        self.send_response(302)
        self.send_header("Location", moved.read_text().strip())
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """The crawler's report says it all."""


def main() -> int:
    site = Path(__file__).parent / "site"
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        return subprocess.call([word.replace("{}", url) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
