"""Pages to time the tools on: the corpus, and sets of other shapes."""

import gzip
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from harness import Bench

LATIN = "the of river market window seven paper garden yellow morning station letter".split()
CYRILLIC = "река рынок окно семь бумага сад жёлтый утро вокзал письмо и в".split()
JAPANESE = "川の 市場で 窓から 七つの 紙と 庭に 黄色い 朝は 駅まで 手紙を".split()


@dataclass(frozen=True)
class Archive:
    """A WARC file and the bytes of HTML in it."""

    path: Path
    size: int


def read_warc(path: Path) -> Iterator[tuple[str, bytes]]:
    """The address and body of each response."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
        while stream.readline():
            head = b"".join(iter(stream.readline, b"\r\n")).decode()
            fields = dict(line.split(": ", 1) for line in head.splitlines())
            block = stream.read(int(fields["Content-Length"]) + 4)[:-4]
            if fields["WARC-Type"] == "response":
                yield fields["WARC-Target-URI"], block.split(b"\r\n\r\n", 1)[1]


def warc(bench: Bench, name: str, pages: Callable[[], Iterable[bytes]], charset: str = "utf-8") -> Archive:
    """A WARC file of `pages`, with a gzip member for each if its name ends in .gz."""

    def write(out: BinaryIO) -> None:
        for number, page in enumerate(pages()):
            block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset={charset}\r\n\r\n".encode() + page
            head = (
                f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/{number}\r\n"
                f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
            )
            record = head.encode() + block + b"\r\n\r\n"
            out.write(gzip.compress(record, 6) if name.endswith(".gz") else record)

    return measured(bench, bench.file(name, write))


def measured(bench: Bench, path: Path) -> Archive:
    size = bench.file(f"{path.name}.size", lambda out: out.write(b"%d" % sum(len(p) for _, p in read_warc(path))))
    return Archive(path, int(size.read_text()))


def corpus(bench: Bench, *, compressed: bool, times: int = 1) -> Archive:
    """The real pages, `times` over."""
    name = f"corpus-{times}.warc{'.gz' if compressed else ''}"
    path = bench.output_of(name, f"for _ in $(seq {times}); do {'cat' if compressed else 'zcat'} {bench.corpus}; done")
    return measured(bench, path)


def prose(rng: random.Random, words: list[str], count: int) -> str:
    return " ".join(rng.choices(words, k=count))


def articles(words: list[str], charset: str, paragraphs: int, count: int) -> Iterator[bytes]:
    rng = random.Random(1)
    for _ in range(count):
        body = "".join(
            f'<p class="text">{prose(rng, words, 30)} <a href="/a/{rng.randrange(9999)}">'
            f"{prose(rng, words, 3)}</a></p>\n"
            for _ in range(paragraphs)
        )
        head = f"<head><title>{prose(rng, words, 4)}</title></head>"
        yield f"<!DOCTYPE html><html>{head}<body>{body}</body></html>".encode(charset)


def tables(count: int) -> Iterator[bytes]:
    rng = random.Random(2)
    for _ in range(count):
        cells = (
            "".join(f"<td><b>{rng.randrange(999)}</b></td>" for _ in range(rng.randrange(3, 9))) for _ in range(900)
        )
        yield ("<!DOCTYPE html><table>" + "".join(f"<tr>{row}</tr>\n" for row in cells) + "</table>").encode()


def without_scripts(bench: Bench) -> Iterator[bytes]:
    return (re.sub(rb"(?is)<(script|style)\b.*?</\1>", b"", page) for _, page in read_warc(bench.corpus))


def shapes(bench: Bench) -> dict[str, Archive]:
    """Uncompressed sets that stress the parser in other ways than the corpus does."""
    return {
        "corpus without scripts": warc(bench, "bare.warc", lambda: without_scripts(bench)),
        "tag-dense": warc(bench, "dense.warc", lambda: tables(400)),
        "2 kB pages": warc(bench, "tiny.warc", lambda: articles(LATIN, "utf-8", 8, 30_000)),
        "Japanese": warc(bench, "japanese.warc", lambda: articles(JAPANESE, "utf-8", 200, 800)),
        "windows-1251": warc(bench, "cp1251.warc", lambda: articles(CYRILLIC, "cp1251", 200, 1200), "windows-1251"),
    }


def huge_page(bench: Bench, megabytes: int) -> Archive:
    """One page of prose, of about this size."""
    return warc(bench, f"huge-{megabytes}.warc", lambda: [next(articles(LATIN, "utf-8", 4100, 1)) * megabytes])
