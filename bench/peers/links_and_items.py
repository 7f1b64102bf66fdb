"""The peers of mf2rdf, erdf and grddl-links, over a WARC file.

structured: FastWARC and turbohtml's structured data, with reading and gunzip timed.
links, mf2py: turbohtml's link selection, or mf2py, with reading not timed.
"""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import mf2py
import turbohtml
from fastwarc.warc import ArchiveIterator, WarcRecordType

sys.path.insert(0, str(Path(__file__).parent.parent))
from pages import read_warc  # noqa: E402


def read_with_fastwarc(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream, record_types=WarcRecordType.response):
            yield record.headers["WARC-Target-URI"], record.reader.read()


job, path = sys.argv[1], Path(sys.argv[2])
pages: Iterable[tuple[str, bytes]] = read_with_fastwarc(path) if job == "structured" else list(read_warc(path))
started = time.perf_counter()
for address, page in pages:
    if job == "structured":
        turbohtml.parse(page).structured_data(address)
    elif job == "links":
        turbohtml.parse(page).select("link[rel],a[rel]")
    else:
        mf2py.parse(doc=page.decode(), url=address)
print("seconds", time.perf_counter() - started, file=sys.stderr)
