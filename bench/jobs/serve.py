"""soupd under load from wrk, beside the filters that it serves. In the table, the peak memory is wrk's.

Run by itself, as `PYTHONPATH=bench python3 bench/jobs/serve.py TOOL --seconds 60`, it is a soak test: it
prints the service's memory over time, and fails on any error. Only a service that it starts on loopback is loaded.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pages
from harness import Bench, Command, Job

CONNECTIONS = 64
LONGEST_RUN = 60
MEMORY_SAMPLES = 10
# The share of one worker's speed that the service is to reach, with wrk on the same cores.
TARGET = 0.7
# wrk would otherwise spend much of its time mapping memory for each request.
STEADY_HEAP = ["MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=1073741824"]

# Posts the pages in a file of NUL-separated ones in turn, for a number of passes or until the time is up.
SCRIPT = r"""
local requests, sent, total = {}, 0, nil
function init(arguments)
  local text, start = io.open(arguments[1], "rb"):read("*a"), 1
  while start <= #text do
    local stop = text:find("\0", start, true)
    local fields = {["Content-Type"] = "text/html; charset=utf-8"}
    requests[#requests + 1] = wrk.format("POST", nil, fields, text:sub(start, stop - 1))
    start = stop + 1
  end
  total = arguments[2] and arguments[2] * #requests
end
function request()
  sent = sent + 1
  -- wrk has no limit on requests, but reports as usual when it is interrupted.
  -- A signal that reaches this thread does not wake the main one, so it is repeated.
  if sent == total then os.execute("while kill -INT $PPID; do sleep 0.01; done >/dev/null 2>&1 &") end
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  local errors = e.connect + e.read + e.write + e.status + e.timeout
  print(string.format("%d %d %d %d", summary.requests, summary.duration, errors, latency:percentile(99)))
  if errors > 0 or summary.requests == 0 then os.exit(1) end
end
"""


@dataclass(frozen=True)
class Service:
    """A running soupd."""

    pid: int
    url: str
    script: str

    def load(self, target: str, bodies: Path, seconds: int) -> list[str]:
        """The command that posts `bodies` to it. A further argument is the number of passes."""
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "--timeout", "10", "-s", self.script]
        return ["env", *STEADY_HEAP, "wrk", *options, self.url + target, "--", str(bodies)]

    def resident_mib(self) -> int:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1024


@contextmanager
def serving(bench: Bench) -> Iterator[Service]:
    words = ["soupd", "--listen", "127.0.0.1:0", "--offline"]
    with (
        tempfile.NamedTemporaryFile("w", suffix=".lua") as script,
        subprocess.Popen(words, stderr=subprocess.PIPE, text=True, env=bench.environment) as process,
    ):
        try:
            script.write(SCRIPT)
            script.flush()
            assert process.stderr
            yield Service(process.pid, process.stderr.readline().split()[-1], script.name)
        finally:
            process.terminate()


def bodies_of(bench: Bench, archive: pages.Archive) -> Path:
    bodies = (page.replace(b"\0", b" ") + b"\0" for _, page in pages.read_warc(archive.path))
    return bench.file(f"{archive.path.name}.bodies", lambda out: out.writelines(bodies))


def jobs(bench: Bench) -> Iterator[Job]:
    # Enough passes that wrk's own start is a small part of the time.
    sets = [
        ("corpus", pages.corpus(bench, compressed=False), 50, TARGET),
        ("2 kB pages", pages.shapes(bench)["2 kB pages"], 5, None),
    ]
    with serving(bench) as service:
        for name, archive, passes, target in sets:
            for tool in ("soup2xml", "pyx", "html2rdf", "soupfix"):
                ours = shlex.join([*service.load(tool, bodies_of(bench, archive), LONGEST_RUN), str(passes)])
                line = f"{tool} -j1{' --null' if tool == 'soupfix' else ''}" + f" {archive.path}" * 5
                peer = Command(f"{tool} -j1", line, size=5 * archive.size)
                yield Job(f"POST /{tool}, {name}", passes * archive.size, ours, peer, target)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", metavar="TOOL[?FLAGS]")
    parser.add_argument("--seconds", type=int, default=LONGEST_RUN)
    arguments = parser.parse_args()

    bench = Bench()
    corpus = pages.corpus(bench, compressed=False)
    bodies, mean_size = bodies_of(bench, corpus), corpus.size / sum(1 for _ in pages.read_warc(corpus.path))
    with serving(bench) as service:
        wrk = subprocess.Popen(service.load(arguments.target, bodies, arguments.seconds), stdout=subprocess.PIPE)
        memory = []
        for _ in range(MEMORY_SAMPLES):
            time.sleep(arguments.seconds / MEMORY_SAMPLES)
            memory.append(service.resident_mib())
        requests, microseconds, errors, slowest = map(int, wrk.communicate()[0].split()[-4:])
    print(f"{requests} requests, {errors} errors, 99% within {slowest / 1000:.0f} ms")
    print(f"{requests * mean_size / microseconds:,.0f} MB/s; MiB over time:", *memory)
    return wrk.returncode


if __name__ == "__main__":
    sys.exit(main())
