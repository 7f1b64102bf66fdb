"""Selects the links of each page of a WARC file with turbohtml. Reading the file is not timed."""

import sys
import time
from pathlib import Path

import turbohtml

sys.path.insert(0, str(Path(__file__).parent.parent))
from pages import read_warc  # noqa: E402

pages = [page for _, page in read_warc(Path(sys.argv[1]))]
started = time.perf_counter()
for page in pages:
    turbohtml.parse(page).select("link[rel],a[rel]")
print("seconds", time.perf_counter() - started, file=sys.stderr)
