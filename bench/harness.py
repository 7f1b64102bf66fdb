"""Times a job of ours beside its peer, alternating the two, and makes the inputs."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

ROOT = Path(__file__).resolve().parent.parent
TIME_LIMIT = 600


@dataclass(frozen=True)
class Command:
    """A shell command. Our tools are on its PATH, and its output is discarded."""

    name: str
    line: str
    # It prints "seconds N" last on standard error, which leaves out a Python peer's start-up.
    times_itself: bool = False
    # The bytes that it works on, if not the job's.
    size: int | None = None


@dataclass(frozen=True)
class Job:
    """One row of the table."""

    name: str
    # The bytes that speed is counted in: for pages, the uncompressed HTML.
    size: int
    ours: str | Command
    peer: Command | None = None
    # The least ratio of the peer's time to ours that we aim for.
    target: float | None = None


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float


class Bench:
    """Where the tools and the data are."""

    def __init__(self) -> None:
        self.shared = Path(os.environ.get("SHARED", ROOT.parent / "shared"))
        self.corpus = self.shared / "corpus/pages.warc.gz"
        self.data = Path(os.environ.get("BENCH_DATA", ROOT / "target/bench/data"))
        self.data.mkdir(parents=True, exist_ok=True)
        self.environment = {**os.environ, "PATH": f"{ROOT / 'target/release'}:{os.environ['PATH']}", "LC_ALL": "C"}

    def file(self, name: str, write: Callable[[BinaryIO], object]) -> Path:
        """An input file, written on first use."""
        path = self.data / name
        if not path.exists():
            partial = path.with_name(f"{name}.{os.getpid()}")
            with partial.open("wb") as out:
                write(out)
            partial.rename(path)
        return path

    def output_of(self, name: str, line: str) -> Path:
        """An input file that a shell command writes."""
        shell = ["bash", "-o", "pipefail", "-c", line]
        return self.file(name, lambda out: subprocess.run(shell, stdout=out, env=self.environment, check=True))

    def python_peer(self, name: str, script: str, *arguments: object) -> Command:
        """A script in bench/peers that times itself."""
        words = [sys.executable, ROOT / "bench/peers" / script, *arguments]
        return Command(name, shlex.join(map(str, words)), times_itself=True)

    def time(self, command: Command) -> Timing:
        """Runs a command once. Its peak memory is that of its largest process."""
        with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
            words = ["time", "-f", "%M", "-o", peak.name, "bash", "-o", "pipefail", "-c", command.line]
            started = time.perf_counter()
            process = subprocess.Popen(
                words, stdout=subprocess.DEVNULL, stderr=errors, env=self.environment, start_new_session=True
            )
            # Popen's own timeout polls, which would add to the time.
            signal.signal(signal.SIGALRM, lambda *_: os.killpg(process.pid, signal.SIGKILL))
            signal.alarm(TIME_LIMIT)
            status = process.wait()
            seconds = time.perf_counter() - started
            signal.alarm(0)
            errors.seek(0)
            messages = errors.read()
            if status != 0:
                raise RuntimeError(f"{command.line} ended with status {status}:\n{messages[-2000:]}")
            if command.times_itself:
                seconds = float(messages.rsplit("seconds ", 1)[1])
            return Timing(seconds, int(peak.read()) / 1024)

    def compare(self, job: Job, rounds: int) -> list[Timing]:
        """The best time and the highest peak of our side, then of the peer's. Slow sides run fewer rounds."""
        ours = job.ours if isinstance(job.ours, Command) else Command("soupline", job.ours)
        sides = [ours, *([job.peer] if job.peer else [])]
        runs: list[list[Timing]] = [[] for _ in sides]
        for _ in range(rounds):
            for side, timings in zip(sides, runs, strict=True):
                if sum(timing.seconds for timing in timings) < 2 * rounds:
                    timings.append(self.time(side))
        return [Timing(min(t.seconds for t in timings), max(t.peak_mib for t in timings)) for timings in runs]
