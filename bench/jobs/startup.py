"""One process on one small input, as a Makefile starts thousands."""

from collections.abc import Iterator

import pages
from harness import Bench, Command, Job

RUNS = 300


def jobs(bench: Bench) -> Iterator[Job]:
    page = bench.file("small.html", lambda out: out.writelines(pages.articles(pages.LATIN, "utf-8", 8, 1)))
    triples = bench.output_of("small.nt", f"dom2rdf {page}")
    page_tools = ["soup2xml", "pyx", "mf2rdf", "erdf", "grddl-links", "html2rdf", "dom2rdf", "soupfix"]
    runs = [(tool, tool, page) for tool in page_tools]
    runs += [("ntmerge", "ntmerge", triples), ("sparql-lite", "sparql-lite 'SELECT ?s { ?s a html:p }'", triples)]
    runs += [("sparql-lite on a page", "sparql-lite 'SELECT ?s { ?s a ?type }'", page)]
    for tool, line, path in runs:
        ours, cat = (f"for _ in {{1..{RUNS}}}; do {words} {path}; done" for words in (line, "cat"))
        yield Job(f"{tool}, {RUNS} processes", RUNS * path.stat().st_size, ours, Command("cat", cat), 1 / 3)
