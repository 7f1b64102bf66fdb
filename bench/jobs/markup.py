"""soup2xml and pyx."""

from collections.abc import Iterator

import pages
from harness import Bench, Command, Job


def jobs(bench: Bench) -> Iterator[Job]:
    corpus = pages.corpus(bench, compressed=False)
    tenfold = pages.corpus(bench, compressed=False, times=10)
    lexbor = bench.python_peer("lexbor", "lexbor.py", corpus.path)
    for tool in ("soup2xml", "pyx"):
        yield Job(f"{tool} -j1, corpus", corpus.size, f"{tool} -j1 {corpus.path}", lexbor, 3)
        one_worker = Command("-j1", f"{tool} -j1 {tenfold.path}")
        yield Job(f"{tool} -j2, corpus ×10", tenfold.size, f"{tool} -j2 {tenfold.path}", one_worker, 1.7)

    for shape, archive in pages.shapes(bench).items():
        peer = bench.python_peer("lexbor", "lexbor.py", archive.path, *(["cp1251"] if "1251" in shape else []))
        for tool in ("soup2xml", "pyx"):
            yield Job(f"{tool} -j1, {shape}", archive.size, f"{tool} -j1 {archive.path}", peer)

    xml = bench.output_of("corpus.xml", f"soup2xml -q {corpus.path}")
    xmlstarlet = Command("xmlstarlet pyx", f"xmlstarlet pyx {xml} 2>/dev/null")
    yield Job("pyx, corpus as one XML file", xml.stat().st_size, f"pyx {xml}", xmlstarlet)
