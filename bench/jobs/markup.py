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

    interfaces = {
        "pipe": f"< <(cat {corpus.path})",
        "gzip": bench.corpus,
        "zstd": bench.output_of("corpus.warc.zst", f"zstd -c {corpus.path}"),
        "PYX": bench.output_of("corpus.pyx", f"pyx -q {corpus.path}"),
    }
    for interface, argument in interfaces.items():
        yield Job(f"soup2xml -j1, corpus as {interface}", corpus.size, f"soup2xml -j1 {argument}", lexbor)

    xml = bench.output_of("corpus.xml", f"soup2xml -q {corpus.path}")
    xmlstarlet = Command("xmlstarlet pyx", f"xmlstarlet pyx {xml} 2>/dev/null")
    yield Job("pyx, corpus as one XML file", xml.stat().st_size, f"pyx {xml}", xmlstarlet)

    huge = bench.file("huge.html", lambda out: out.writelines(pages.articles(pages.LATIN, "utf-8", 2000, 1000)))
    yield Job("soup2xml, one huge page", huge.stat().st_size, f"soup2xml {huge}")

    small = bench.file("small.html", lambda out: out.writelines(pages.articles(pages.LATIN, "utf-8", 8, 1)))
    for tool in ("soup2xml", "pyx", "mf2rdf", "html2rdf"):
        repeat = "for _ in {1..500}; do %s " + f"{small}; done"
        yield Job(
            f"{tool}, 500 processes", 500 * small.stat().st_size, repeat % tool, Command("cat", repeat % "cat"), 1 / 3
        )
