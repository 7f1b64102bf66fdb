"""sparql-lite and dom2rdf."""

import shlex
from collections.abc import Iterator

import pages
import triples
from harness import Bench, Command, Job

PREFIX = "PREFIX schema: <http://schema.org/> "
BY_TYPE = "SELECT ?type (COUNT(*) AS ?n) { ?s a ?type } GROUP BY ?type ORDER BY DESC(?n)"

SELECTIVE = {
    "look-up": "SELECT ?s { ?s a schema:Recipe }",
    "star join": "SELECT * { ?r a schema:Recipe; schema:name ?name; schema:recipeIngredient ?ingredient }",
    "chain": "SELECT * { ?work schema:publisher ?org . ?org schema:logo ?logo . ?logo schema:url ?url }",
    "OPTIONAL": "SELECT * { ?p a schema:Person; schema:name ?name OPTIONAL { ?p schema:url ?url } }",
    "regex filter": "SELECT * { ?s schema:name ?name FILTER REGEX(?name, 'chicken|[0-9]{4}', 'i') }",
    "group and count": BY_TYPE,
    "path": "SELECT * { ?r a schema:Recipe; (schema:recipeInstructions|schema:itemListElement)+/schema:text ?text }",
    "CONSTRUCT": "CONSTRUCT { ?work schema:creator ?name } { ?work schema:author/schema:name ?name }",
}

# Nothing can be filtered out of these.
EXHAUSTIVE = {
    "all, counted by predicate": "SELECT ?p (COUNT(DISTINCT ?s) AS ?n) { ?s ?p ?o } GROUP BY ?p",
    "all, joined": "SELECT (COUNT(*) AS ?n) { ?a ?p ?b . ?b ?q ?c }",
    "all, sorted": "SELECT ?s ?p { ?s ?p ?o } ORDER BY ?o",
}


def jobs(bench: Bench) -> Iterator[Job]:
    data = triples.extracted(bench)
    size = data.stat().st_size

    def ours(query: str, flags: str = "") -> str:
        return f"sparql-lite {flags} {shlex.quote(query)} {data}"

    for queries, target in ((SELECTIVE, 20), (EXHAUSTIVE, 1 / 3)):
        for name, query in queries.items():
            peer = bench.python_peer("pyoxigraph", "oxigraph.py", PREFIX + query, data)
            yield Job(f"sparql-lite, {name}", size, ours(query), peer, target)
    duckdb = bench.python_peer("DuckDB", "duckdb_types.py", data)
    yield Job("sparql-lite, count by type", size, ours(BY_TYPE), duckdb, 2)
    for name, query in EXHAUSTIVE.items():
        yield Job(f"sparql-lite --memory 16M, {name}", size, ours(query, "--memory 16M"))

    corpus = pages.corpus(bench, compressed=False)
    yield Job("dom2rdf -j1, corpus", corpus.size, f"dom2rdf -j1 {corpus.path}")
    links = shlex.quote("SELECT DISTINCT ?href { ?a a html:a; html:href ?href }")
    two_steps = Command("dom2rdf | sparql-lite", f"dom2rdf {corpus.path} | sparql-lite {links}")
    yield Job("sparql-lite --dom, corpus", corpus.size, f"sparql-lite --dom {links} {corpus.path}", two_steps)
    names = shlex.quote("SELECT ?name { [] a schema:Recipe; schema:name ?name }")
    yield Job("sparql-lite --per-graph, corpus", corpus.size, f"sparql-lite --per-graph {names} {corpus.path}")
