"""Extracts a crawl's structured data on Apache Spark, as duplicate-free N-Quads.

    spark-submit examples/spark/extract.py --bin target/release warcs.txt out/

warcs.txt names a WARC file on each line: a URL, or a path that every executor can read.
"""

import argparse
import subprocess
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from pyspark import SparkContext, SparkFiles


def run(tool: str, *arguments: str, lines: Iterable[str] = (), allowed: tuple[int, ...] = (0,)) -> Iterator[str]:
    """The output of a shipped tool. If it fails, so does the task: Spark drops its output and tries again."""
    with tempfile.TemporaryFile() as stdin:
        stdin.writelines(f"{line}\n".encode() for line in lines)
        stdin.seek(0)
        with subprocess.Popen(
            [SparkFiles.get(tool), "-j1", *arguments], stdin=stdin, stdout=subprocess.PIPE
        ) as process:
            assert process.stdout
            yield from (line[:-1].decode() for line in process.stdout)
    if process.returncode not in allowed:
        raise RuntimeError(f"{tool} {' '.join(arguments)} ended with status {process.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="the folder with html2rdf and ntmerge")
    parser.add_argument("--partitions", type=int, help="the number of output files [default: one for each input]")
    parser.add_argument("--memory", default="256M", help="for each ntmerge")
    parser.add_argument("--allow-damage", action="store_true", help="keep what can be read of damaged inputs")
    parser.add_argument("list", type=Path)
    parser.add_argument("output")
    arguments = parser.parse_args()
    warcs = [line for line in arguments.list.read_text().splitlines() if line.strip()]
    allowed = (0, 1) if arguments.allow_damage else (0,)

    with SparkContext(appName="soupline") as spark:
        for tool in ("html2rdf", "ntmerge"):
            spark.addFile(str((arguments.bin / tool).resolve()))
        (
            spark.parallelize(warcs, len(warcs))
            .flatMap(lambda warc: run("html2rdf", "--to=nq", "--", warc, allowed=allowed))
            # Equal quads are equal lines, so they meet in one partition.
            .map(lambda quad: (quad, None))
            .partitionBy(arguments.partitions or len(warcs), lambda quad: zlib.crc32(quad.encode()))
            .keys()
            .mapPartitions(lambda quads: run("ntmerge", f"--memory={arguments.memory}", lines=quads))
            .saveAsTextFile(arguments.output)
        )


if __name__ == "__main__":
    main()
