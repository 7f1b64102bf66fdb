"""Draws docs/memory.svg: peak memory against the size of the input, beside the peers."""

import matplotlib.pyplot as plt

import pages
import triples
from harness import ROOT, Bench, Command

QUERY = "SELECT ?p (COUNT(DISTINCT ?s) AS ?n) { ?s ?p ?o } GROUP BY ?p"

bench = Bench()
Curves = dict[str, list[tuple[float, float]]]


def measure(curves: Curves, size: int, commands: list[Command]) -> None:
    for command in commands:
        curves.setdefault(command.name, []).append((size / 1e6, bench.time(command).peak_mib))


one_page: Curves = {}
for megabytes in (1, 3, 10, 30, 100, 300):
    page = pages.huge_page(bench, megabytes)
    ours = [Command(tool, f"{tool} {page.path}") for tool in ("soup2xml", "html2rdf")]
    lexbor = bench.python_peer("lexbor", "lexbor.py", page.path)
    measure(
        one_page, page.size, [*ours, lexbor, bench.python_peer("turbohtml", "extractors.py", "turbohtml", page.path)]
    )

rdf: Curves = {}
for megabytes in (3, 10, 30, 100, 200):
    part = bench.output_of(f"first-{megabytes}.nt", f"head -c {megabytes}MB {triples.extracted(bench)} | sed '$d'")
    commands = [
        Command("ntmerge --memory 64M", f"ntmerge --memory 64M {part}"),
        Command("sparql-lite --memory 64M", f"sparql-lite --memory 64M '{QUERY}' {part}"),
        Command("sort -u", f"sort -u {part}"),
        bench.python_peer("pyoxigraph", "oxigraph.py", QUERY, part),
    ]
    measure(rdf, part.stat().st_size, commands)

plt.rcParams["svg.fonttype"] = "none"
figure, panels = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for panel, title, curves in zip(panels, ("One HTML page", "N-Triples"), (one_page, rdf), strict=True):
    for rank, (name, points) in enumerate(curves.items()):
        panel.loglog(*zip(*points, strict=True), "o-" if rank < 2 else "s--", label=name)
    panel.set(title=title, xlabel="Input, MB")
    panel.grid(alpha=0.3)
    panel.legend(loc="upper left")
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter("{x:g}")
panels[0].set_ylabel("Peak memory, MiB")
figure.savefig(ROOT / "docs/memory.svg", metadata={"Date": None})
