"""Every page tool through every interface and on every shape of input, beside itself on the plain corpus.

A ratio far below 1 is a gap in speed for each byte of HTML.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

import pages
from harness import ROOT, Bench, Command, Job
from jobs import extract

TOOLS = {
    "soup2xml": "soup2xml -j1",
    "pyx": "pyx -j1",
    "mf2rdf": "mf2rdf -j1",
    "erdf": "erdf -j1",
    "grddl-links": "grddl-links -j1",
    "html2rdf": "html2rdf -j1 --to nq",
    "dom2rdf": "dom2rdf -j1",
    "soupfix": "soupfix -j1 -0",
    "sparql-lite": "sparql-lite -j1 'SELECT ?name { ?s schema:name ?name }'",
    "library": str(ROOT / "target/release/examples/titles"),
}


def folder(bench: Bench, name: str, documents: Iterator[bytes]) -> Path:
    """A folder with a file for each document. `name` ends in their extension."""
    path = bench.data / name.replace(".", "-")
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.mkdir(exist_ok=True)
        for number, document in enumerate(documents):
            (partial / f"{number}{name[name.index('.') :]}").write_bytes(document)
        partial.rename(path)
    return path


def jobs(bench: Bench) -> Iterator[Job]:
    corpus = pages.corpus(bench, compressed=False)

    def as_xml() -> Iterator[bytes]:
        yield from bench.output_of("corpus.xml0", f"soup2xml -q -0 {corpus.path}").read_bytes().split(b"\0")[:-1]

    def bodies() -> Iterator[bytes]:
        return (page for _, page in pages.read_warc(corpus.path))

    interfaces = {
        "pipe": f"< <(cat {corpus.path})",
        "gzip": bench.corpus,
        "zstd": bench.output_of("corpus.warc.zst", f"zstd -c {corpus.path}"),
        "files": folder(bench, "corpus.html", bodies()),
        "gzipped files": folder(bench, "corpus.html.gz", map(gzip.compress, bodies())),
        "XML files": folder(bench, "corpus.xhtml", as_xml()),
        "PYX": bench.output_of("corpus.pyx", f"pyx -q {corpus.path}"),
    }
    shapes = {
        **pages.shapes(bench),
        "data-dense": extract.made_of(bench, extract.microdata),
        "corpus ×10": pages.corpus(bench, compressed=False, times=10),
        "one huge page": pages.huge_page(bench, 100),
        "one huge page ×10": pages.huge_page(bench, 1000),
    }
    for tool, line in TOOLS.items():
        plain = Command("plain corpus", f"{line} {corpus.path}", size=corpus.size)
        for interface, argument in interfaces.items():
            if (tool, interface) != ("soupfix", "PYX"):
                yield Job(f"{tool}, {interface}", corpus.size, f"{line} {argument}", plain)
        for shape, archive in shapes.items():
            yield Job(f"{tool}, {shape}", archive.size, f"{line} {archive.path}", plain)
