"""Parses and serialises each page of a WARC file with lexbor. Reading the file is not timed."""

import sys
import time
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

sys.path.insert(0, str(Path(__file__).parent.parent))
from pages import read_warc  # noqa: E402

charset = sys.argv[2] if len(sys.argv) > 2 else None
seconds = 0.0
for _, page in read_warc(Path(sys.argv[1])):
    started = time.perf_counter()
    _html = LexborHTMLParser(page.decode(charset) if charset else page).html
    seconds += time.perf_counter() - started
print("seconds", seconds, file=sys.stderr)
