"""scutter, over several servers on loopback."""

import asyncio
import multiprocessing
import socket
from collections.abc import Callable, Iterator

from harness import Bench, Command, Job

HOSTS = 8
LINKS = 10
WORDS = "Nothing much happened today, and this is a note to say so. " * 12


def turtle(number: int, links: list[str]) -> tuple[str, str]:
    friends = "".join(f" ;\n  foaf:knows [ rdfs:seeAlso <{link}> ]" for link in links)
    return "text/turtle", (
        "@prefix foaf: <http://xmlns.com/foaf/0.1/> .\n@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        f'<#me> a foaf:Person ; foaf:name "Person {number}" ; rdfs:comment "{WORDS}"{friends} .\n'
    )


def rdf_xml(number: int, links: list[str]) -> tuple[str, str]:
    friend = '<knows><Person><rdfs:seeAlso rdf:resource="{}"/></Person></knows>\n'
    return "application/rdf+xml", (
        '<?xml version="1.0"?>\n<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"\n'
        ' xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns="http://xmlns.com/foaf/0.1/">\n'
        f'<Person rdf:ID="me"><name>Person {number}</name><rdfs:comment>{WORDS}</rdfs:comment>\n'
        f"{''.join(map(friend.format, links))}</Person></rdf:RDF>\n"
    )


def html(number: int, links: list[str]) -> tuple[str, str]:
    head = "".join(f'<link rel="meta" type="text/turtle" href="{link}">\n' for link in links)
    return "text/html", (
        f"<!DOCTYPE html>\n<html><head><title>Person {number}</title>\n{head}</head><body>\n"
        f'<p class="h-card"><a class="p-name u-url" href="#me">Person {number}</a></p><p>{WORDS}</p></body></html>\n'
    )


SHAPES: dict[str, Callable[[int, list[str]], tuple[str, str]]] = {"Turtle": turtle, "RDF-XML": rdf_xml, "HTML": html}


class Web:
    """/SHAPE/COUNT/N is one of COUNT documents in a tree, on host N modulo HOSTS."""

    def __init__(self) -> None:
        self.sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(HOSTS)]
        self.ports = [listener.getsockname()[1] for listener in self.sockets]

    def url(self, shape: str, count: int, number: int) -> str:
        return f"http://127.0.0.1:{self.ports[number % HOSTS]}/{shape}/{count}/{number}"

    def document(self, shape: str, count: int, number: int) -> tuple[str, str]:
        children = range(number * LINKS + 1, min((number + 1) * LINKS + 1, count))
        return SHAPES[shape](number, [self.url(shape, count, other) for other in (*children, number // LINKS)])

    def reply(self, path: str) -> bytes:
        match path.split("/"):
            case ["", shape, count, number]:
                media_type, body = self.document(shape, int(count), int(number))
                head = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}"
                return f"{head}\r\n\r\n{body}".encode()
        return b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"

    def serve(self) -> None:
        reply = self.reply

        class Connection(asyncio.Protocol):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                assert isinstance(transport, asyncio.Transport)
                self.transport, self.head = transport, b""

            def data_received(self, data: bytes) -> None:
                self.head += data
                if self.head.endswith(b"\r\n\r\n"):
                    self.transport.write(reply(self.head.split(b" ", 2)[1].decode()))
                    self.head = b""

        loop = asyncio.new_event_loop()
        for listener in self.sockets:
            loop.run_until_complete(loop.create_server(Connection, sock=listener))
        loop.run_forever()


def jobs(bench: Bench) -> Iterator[Job]:
    web = Web()
    server = multiprocessing.get_context("fork").Process(target=web.serve, daemon=True)
    server.start()
    allowed = ",".join(f"127.0.0.1:{port}" for port in web.ports)
    # wget does the least that it can: it parses nothing and stores nothing.
    fetch_list = "wget -q --no-proxy -O /dev/null -i"

    def job(shape: str, count: int, flags: str = "", *, peer: Command | None, target: float | None = None) -> Job:
        size = sum(len(web.document(shape, count, number)[1]) for number in range(count))
        crawl = f"no_proxy='*' scutter --delay 0 --depth 9 --max-pages {count} --allow {allowed} {flags}"
        # The census proves that the whole tree was read.
        line = f"{crawl} {web.url(shape, count, 0)} 2>&1 >/dev/null | grep 'census: {count} documents read'"
        name = f"scutter{' --state' if flags else ''}, {count:,} documents of {shape}"
        return Job(name, size, f'd=$(mktemp -d); trap "rm -r $d" EXIT; {line}', peer, target)

    def listed(shape: str) -> Command:
        urls = bench.data / "crawl-urls.txt"
        urls.write_text("".join(web.url(shape, 10_000, number) + "\n" for number in range(10_000)))
        return Command("wget, given the list", f"{fetch_list} {urls}")

    try:
        for shape in SHAPES:
            yield job(shape, 10_000, peer=listed(shape), target=2)
        yield job("Turtle", 10_000, "--state $d", peer=listed("Turtle"))
        yield job("Turtle", 100_000, peer=None)
    finally:
        server.terminate()
