"""Loads an N-Triples file into pyoxigraph, and writes the answer to a query to standard output."""

import sys
import time

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, Store

started = time.perf_counter()
store = Store()
store.bulk_load(path=sys.argv[2], format=RdfFormat.N_TRIPLES)
answer = store.query(sys.argv[1])
if isinstance(answer, QueryTriples):
    answer.serialize(sys.stdout.buffer, RdfFormat.N_TRIPLES)
else:
    answer.serialize(sys.stdout.buffer, QueryResultsFormat.TSV)
print("seconds", time.perf_counter() - started, file=sys.stderr)
