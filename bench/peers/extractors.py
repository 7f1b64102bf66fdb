"""Reads a WARC file with FastWARC, and extracts each page's data with turbohtml, extruct or mf2py.

With --count, it prints how many top-level items of each syntax that finds, which is not timed.
"""

import importlib
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from fastwarc.warc import ArchiveIterator, WarcRecordType

name, path, *flags = sys.argv[1:]
library = importlib.import_module(name)
EXTRACTORS: dict[str, Callable[[bytes, str], Any]] = {
    "turbohtml": lambda page, url: library.parse(page).structured_data(url),
    "extruct": lambda page, url: library.extract(page, base_url=url, errors="ignore"),
    "mf2py": lambda page, url: {"microformats": library.parse(doc=page, url=url)["items"]},
}


def by_syntax(found: object) -> dict[str, Any]:
    if isinstance(found, dict):
        return found
    return {key: getattr(found, key) for key in ("json_ld", "microdata", "rdfa", "opengraph", "microformats")}


items: Counter[str] = Counter()
pages: Counter[str] = Counter()
started = time.perf_counter()
with open(path, "rb") as stream:
    for record in ArchiveIterator(stream, record_types=WarcRecordType.response):
        try:
            found = EXTRACTORS[name](record.reader.read(), record.headers["WARC-Target-URI"])
        except Exception:  # A page that defeats a peer costs it only that page.
            pages["failed"] += 1
            continue
        if "--count" in flags:
            for syntax, data in by_syntax(found).items():
                items[syntax] += len(data)
                pages[syntax] += bool(data)
if "--count" in flags:
    for syntax in sorted(pages):
        print(f"{syntax}\t{pages[syntax]} pages\t{items[syntax]} items")
print("seconds", time.perf_counter() - started, file=sys.stderr)
