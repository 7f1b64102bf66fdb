"""Loads an N-Triples file into pyoxigraph and answers a query. Then, untimed, checks that our answer is the same."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, Store


def digest(lines: Iterable[bytes]) -> tuple[int, int]:
    """The same for the same rows, in any order of rows and columns, and with any labels on blank nodes."""
    count = total = 0
    for line in lines:
        count += 1
        total += hash(tuple(sorted(re.sub(rb"_:\w+", b"_:", line).rstrip(b"\n").split(b"\t"))))
    return count, total


query, path = sys.argv[1:3]
with tempfile.TemporaryFile() as theirs:
    started = time.perf_counter()
    store = Store()
    store.bulk_load(path=path, format=RdfFormat.N_TRIPLES)
    answer = store.query(query)
    if isinstance(answer, QueryTriples):
        answer.serialize(theirs, RdfFormat.N_TRIPLES)
    else:
        answer.serialize(theirs, QueryResultsFormat.TSV)
    seconds = time.perf_counter() - started

    theirs.seek(0)
    # It may repeat a constructed triple.
    lines = set(theirs) if isinstance(answer, QueryTriples) else theirs
    with subprocess.Popen(["sparql-lite", query, path], stdout=subprocess.PIPE) as ours:
        if (expected := digest(lines)) != (actual := digest(ours.stdout or [])):
            sys.exit(f"the answers differ: {expected[0]} rows from pyoxigraph, {actual[0]} from us")
print("seconds", seconds, file=sys.stderr)
