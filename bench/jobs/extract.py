"""html2rdf and soupfix."""

import json
import random
from collections.abc import Callable, Iterator

import pages
from harness import Bench, Command, Job

Markup = Callable[[random.Random], str]


def words(rng: random.Random, count: int) -> str:
    return pages.prose(rng, pages.LATIN, count)


def json_ld(rng: random.Random) -> str:
    product = {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": words(rng, 3),
        "description": words(rng, 25),
        "image": f"https://shop.example/img/{rng.randrange(10**6)}.jpg",
        "offers": {"@type": "Offer", "price": rng.randrange(9999) / 100, "priceCurrency": "EUR"},
    }
    return f'<script type="application/ld+json">{json.dumps(product)}</script>\n'


def broken_json_ld(rng: random.Random) -> str:
    return json_ld(rng).replace('"EUR"}', '"EUR",} // price\n')


def microdata(rng: random.Random) -> str:
    return (
        f'<div itemscope itemtype="https://schema.org/Product"><h2 itemprop="name">{words(rng, 3)}</h2>'
        f'<p itemprop="description">{words(rng, 25)}</p><img itemprop="image" src="/img/{rng.randrange(10**6)}.jpg">'
        '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer">'
        f'<b itemprop="price">{rng.randrange(9999) / 100}</b><meta itemprop="priceCurrency" content="EUR"></p></div>\n'
    )


def rdfa(rng: random.Random) -> str:
    markup = (
        microdata(rng).replace("itemprop", "property").replace('itemscope itemtype="https://schema.org/', 'typeof="')
    )
    return markup.replace("<div ", '<div vocab="http://schema.org/" ')


def head(rng: random.Random) -> str:
    return f'<meta name="{words(rng, 1)}" content="{words(rng, 12)}">\n'


def made_of(bench: Bench, markup: Markup) -> pages.Archive:
    """400 pages of 200 items, and no other markup."""

    def generate() -> Iterator[bytes]:
        rng = random.Random(4)
        for _ in range(400):
            yield ('<!DOCTYPE html><html lang="en">' + "".join(markup(rng) for _ in range(200))).encode()

    return pages.warc(bench, f"only-{markup.__name__}.warc", generate)


def jobs(bench: Bench) -> Iterator[Job]:
    corpus = pages.corpus(bench, compressed=True)
    tenfold = pages.corpus(bench, compressed=True, times=10)
    plain = pages.corpus(bench, compressed=False)
    nq = "html2rdf -j1 --to nq"

    def peer(name: str, archive: pages.Archive) -> Command:
        return bench.python_peer(name, "extractors.py", name, archive.path)

    yield Job("html2rdf -j1, corpus", corpus.size, f"{nq} {corpus.path}", peer("turbohtml", corpus), 3)
    one_worker = Command("-j1", f"{nq} {tenfold.path}")
    yield Job("html2rdf -j2, corpus ×10", tenfold.size, f"html2rdf -j2 --to nq {tenfold.path}", one_worker, 1.7)
    for flags in ("--to jsonl", "--to nq --type Recipe"):
        yield Job(
            f"html2rdf -j1 {flags}, corpus",
            corpus.size,
            f"html2rdf -j1 {flags} {corpus.path}",
            peer("turbohtml", corpus),
        )

    sample = pages.warc(bench, "sample.warc.gz", lambda: [page for _, page in pages.read_warc(bench.corpus)][::20])
    for name in ("extruct", "mf2py"):
        yield Job(
            f"html2rdf -j1, a twentieth of the corpus, {name}", sample.size, f"{nq} {sample.path}", peer(name, sample)
        )

    for extractor, markup in [
        ("jsonld", json_ld),
        ("jsonld", broken_json_ld),
        ("microdata", microdata),
        ("rdfa", rdfa),
        ("head", head),
    ]:
        archive = made_of(bench, markup)
        rival = peer("turbohtml", archive) if markup in (json_ld, microdata, rdfa) else None
        yield Job(
            f"html2rdf -j1 -e {extractor}, only {markup.__name__}",
            archive.size,
            f"{nq} -e {extractor} {archive.path}",
            rival,
        )

    for shape, archive in pages.shapes(bench).items():
        yield Job(f"html2rdf -j1, {shape}", archive.size, f"{nq} {archive.path}", peer("turbohtml", archive))

    yield Job("soupfix -j1, corpus", plain.size, f"soupfix -j1 -0 {plain.path}")
    yield Job("soupfix -j1 --check, corpus", plain.size, f"soupfix -j1 --check {plain.path} || [ $? = 1 ]")
    broken = made_of(bench, broken_json_ld)
    yield Job("soupfix -j1, only broken_json_ld", broken.size, f"soupfix -j1 -0 {broken.path}")
