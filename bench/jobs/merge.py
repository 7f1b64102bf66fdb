"""ntmerge."""

import subprocess
from collections.abc import Iterator

import triples
from harness import Bench, Command, Job


def sort(memory: str, inputs: object, flags: str = "") -> Command:
    return Command(f"sort -u {flags}".strip(), f"sort -u {flags} -S {memory} --parallel=2 {inputs}")


def jobs(bench: Bench) -> Iterator[Job]:
    real, dump = triples.extracted(bench), triples.encyclopedia(bench)
    size = real.stat().st_size
    sets = {
        "extracted": real,
        "DBpedia-like": dump,
        "DBpedia-like, shuffled": triples.encyclopedia(bench, shuffled=True),
    }
    for name, path in sets.items():
        for place, memory in (("in core", "1G"), ("at the default", "256M"), ("spilling", "20M")):
            ours = f"ntmerge -j2 --memory {memory} {path}"
            yield Job(f"{name}, {place} ({memory})", path.stat().st_size, ours, sort(memory, path), 2)

    one_worker = Command("-j1", f"ntmerge -j1 {real}")
    yield Job("extracted, second core", size, f"ntmerge -j2 {real}", one_worker, 1.7)
    serdi = Command("serdi", f"serdi -b -i ntriples -o ntriples {real}")
    yield Job("--no-sort", size, f"ntmerge -j2 --no-sort {real}", serdi, 10)

    pieces = bench.data / "pieces"
    if not pieces.exists():
        pieces.mkdir()
        subprocess.run(["split", "-a4", "-l50", "--additional-suffix=.nt", real, f"{pieces}/"], check=True)
    in_order = bench.output_of("sorted.nt", f"sort -u {dump}")
    halves = " ".join(str(bench.output_of(f"sorted-{n}.nt", f"sed -n '{n}~2p' {in_order}")) for n in (1, 2))
    repeated = bench.output_of("repeated.nt", f"for _ in $(seq 50); do head -n 30000 {dump}; done")
    escaped = bench.output_of("escaped.nt", f"serdi -a -b -i ntriples -o ntriples {dump}")
    packed = bench.output_of("extracted.nt.gz", f"gzip -c {real}")
    for name, path in {"already sorted": in_order, "mostly duplicates": repeated, "\\u escapes": escaped}.items():
        yield Job(name, path.stat().st_size, f"ntmerge -j2 {path}", sort("256M", path))
    yield Job("--sorted", in_order.stat().st_size, f"ntmerge -j2 --sorted {halves}", sort("256M", halves, "-m"))
    yield Job("files of 50 lines", size, f"ntmerge -j2 {pieces}", sort("256M", f"{pieces}/*"))
    yield Job("from a pipe", size, f"cat {real} | ntmerge -j2", sort("256M", f"<(cat {real})"))
    yield Job("gzip", size, f"ntmerge -j2 {packed}", sort("256M", f"<(zcat {packed})"))
    yield Job("--smush", size, f"ntmerge -j2 -q --smush --same-as --ifp schema:url {real}")

    turtle = bench.output_of("extracted.ttl", f"ntmerge --to ttl {real}")
    from_turtle = Command("serdi", f"serdi -b -i turtle -o ntriples {turtle}")
    yield Job("Turtle, --no-sort", turtle.stat().st_size, f"ntmerge -j2 --no-sort {turtle}", from_turtle)
    to_turtle = Command("serdi", f"serdi -b -i ntriples -o turtle {real}")
    yield Job("--to ttl, --no-sort", size, f"ntmerge -j2 --no-sort --to ttl {real}", to_turtle)
    xml = bench.output_of("extracted.rdf", f"ntmerge -q --to rdfxml {real}")
    rapper = Command("rapper", f"rapper -q -w -i rdfxml -o ntriples {xml}")
    yield Job("RDF/XML, --no-sort", xml.stat().st_size, f"ntmerge -j2 --no-sort {xml}", rapper)
