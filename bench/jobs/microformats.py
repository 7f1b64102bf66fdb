"""mf2rdf, erdf and grddl-links."""

import random
from collections.abc import Iterator

import pages
from harness import Bench, Job

CLASSIC = """<div class="vevent"><a class="summary url" href="/events/{number}">{title}</a>
<abbr class="dtstart" title="2024-03-01T19:00">Friday</abbr> <p class="description">{text}</p>
<div class="location vcard"><b class="fn org">{name}</b> <span class="tel">+1 555 {number}</span>
<p class="adr"><span class="street-address">{number} {name}</span> <span class="locality">{name}</span></p></div></div>
"""
MODERN = """<article class="h-entry"><h2><a class="p-name u-url" href="/posts/{number}">{title}</a></h2>
<a class="p-author h-card" href="/people/{number}"><img src="/{number}.png" alt="">{name}</a>
<time class="dt-published" datetime="2024-03-01T19:00Z">Friday</time>
<div class="e-content"><p>{text}</p></div></article>
"""
ERDF = """<div id="p{number}" class="-foaf-Person"><b class="foaf-name">{name}</b>
<a rel="foaf-weblog" href="/log/{number}">{title}</a> <p class="foaf-plan">{text}</p></div>
"""
HEAD = """<!DOCTYPE html><head profile="http://purl.org/NET/erdf/profile"><title>Items</title>
<link rel="schema.foaf" href="http://xmlns.com/foaf/0.1/"><link rel="meta" type="text/turtle" href="/all.ttl"></head>
"""


def made_of(item: str, items: int, count: int) -> Iterator[bytes]:
    """`count` pages with nothing but `items` items each."""
    rng = random.Random(3)
    for _ in range(count):
        fillings = ([pages.prose(rng, pages.LATIN, words) for words in (2, 5, 20)] for _ in range(items))
        body = (item.format(number=rng.randrange(10**6), name=a, title=b, text=c) for a, b, c in fillings)
        yield (HEAD + "".join(body)).encode()


def jobs(bench: Bench) -> Iterator[Job]:
    gzipped = pages.corpus(bench, compressed=True)
    structured = bench.python_peer("FastWARC + turbohtml", "extractors.py", "turbohtml", gzipped.path)
    for tool, target in (("mf2rdf", 4), ("erdf", 4), ("mf2rdf --to json", None)):
        yield Job(f"{tool} -j1, gzipped corpus", gzipped.size, f"{tool} -j1 {gzipped.path}", structured, target)

    plain = pages.corpus(bench, compressed=False)
    classic = pages.warc(bench, "classic.warc", lambda: made_of(CLASSIC, 100, 600))
    modern = pages.warc(bench, "modern.warc", lambda: made_of(MODERN, 100, 600))
    erdf = pages.warc(bench, "erdf.warc", lambda: made_of(ERDF, 100, 1000))
    tiny = pages.warc(bench, "tiny-erdf.warc", lambda: made_of(ERDF, 6, 15_000))
    for name, archive, target in (("corpus", plain, 4), ("2 kB pages with links", tiny, None)):
        peer = bench.python_peer("turbohtml links", "links.py", archive.path)
        yield Job(f"grddl-links -j1, {name}", archive.size, f"grddl-links -j1 {archive.path}", peer, target)

    for name, archive in (("only classic microformats", classic), ("only microformats2", modern)):
        for tool in ("mf2rdf", "mf2rdf --to json"):
            yield Job(f"{tool} -j1, {name}", archive.size, f"{tool} -j1 {archive.path}")
    yield Job("erdf -j1, only eRDF", erdf.size, f"erdf -j1 {erdf.path}")

    few = pages.warc(bench, "few-modern.warc", lambda: made_of(MODERN, 100, 30))
    mf2py = bench.python_peer("mf2py", "extractors.py", "mf2py", few.path)
    yield Job("mf2rdf --to json -j1, 30 pages of microformats2", few.size, f"mf2rdf --to json -j1 {few.path}", mf2py)
