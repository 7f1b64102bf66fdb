"""RDF to time the tools on: triples extracted from real pages, and made-up ones shaped like DBpedia."""

import hashlib
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from harness import Bench

SIZE = 210_000_000

RESOURCE = "http://dbpedia.org/resource/"
ONTOLOGY = "http://dbpedia.org/ontology/"
XSD = "http://www.w3.org/2001/XMLSchema#"
RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
RDFS_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def extracted(bench: Bench) -> Path:
    """What html2rdf finds in the corpus, repeated as if the same pages stood on other hosts."""
    once = bench.output_of("corpus.nt", f"html2rdf -q {bench.corpus}")

    def write(out: BinaryIO) -> None:
        text = once.read_bytes()
        vocabulary = rb"(?!schema\.org|www\.w3\.org|ogp\.me|purl\.org|xmlns\.com|microformats\.org)"
        for copy in range(-(-SIZE // len(text))):
            moved = re.sub(rb"(<https?://)" + vocabulary, rb"\g<1>m%d." % copy, text)
            out.write(relabelled(moved, copy))

    return bench.file("extracted.nt", write)


def relabelled(text: bytes, copy: int) -> bytes:
    def label(match: re.Match[bytes]) -> bytes:
        return b"_:sl" + hashlib.md5(b"%d %s" % (copy, match[0])).hexdigest().encode()

    return re.sub(rb"_:sl[0-9a-f]{32}", label, text)


def encyclopedia_lines() -> Iterator[str]:
    """Facts about made-up things, without end."""
    rng = random.Random(1)
    syllables = "an be cor da el fi gor ha is jo ka lu mé ni or pa qui ro st tö ul ve wy za".split()
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(20_000)]
    starts = ["", "", "", "List_of_", "Category:", "2019_in_", "University_of_", "United_States_"]
    names = [rng.choice(starts) + "_".join(rng.choices(words, k=rng.randint(1, 3))).title() for _ in range(200_000)]
    while True:
        name = rng.choice(names)
        subject = f"<{RESOURCE}{name}>"
        yield f'{subject} <{RDFS_LABEL}> "{name.replace("_", " ")}"@en .\n'
        yield f"{subject} <{RDF_TYPE}> <{ONTOLOGY}{rng.choice(words[:300]).title()}> .\n"
        yield f'{subject} <{ONTOLOGY}wikiPageID> "{rng.randrange(10**8)}"^^<{XSD}integer> .\n'
        if rng.random() < 0.3:
            yield f'{subject} <{ONTOLOGY}abstract> "{" ".join(rng.choices(words, k=rng.randint(10, 60)))}."@en .\n'
        for _ in range(rng.randint(1, 12)):
            predicate = rng.choice(words[:600]) if rng.random() < 0.3 else "wikiPageWikiLink"
            yield f"{subject} <{ONTOLOGY}{predicate}> <{RESOURCE}{rng.choice(names)}> .\n"


def encyclopedia(bench: Bench, *, shuffled: bool = False) -> Path:
    """Triples with long shared prefixes: each thing's together, as in a dump, or in random order."""

    def write(out: BinaryIO) -> None:
        lines, size = [], 0
        for line in map(str.encode, encyclopedia_lines()):
            lines.append(line)
            size += len(line)
            if size >= SIZE:
                break
        if shuffled:
            random.Random(2).shuffle(lines)
        out.writelines(lines)

    return bench.file("encyclopedia-shuffled.nt" if shuffled else "encyclopedia.nt", write)
