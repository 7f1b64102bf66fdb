"""Counts the distinct subjects of each type in an N-Triples file with DuckDB, on two threads."""

import sys
import time

import duckdb

SQL = """
    SELECT split_part(line, ' ', 3) AS type, count(DISTINCT split_part(line, ' ', 1)) AS n
    FROM read_csv(?, columns = {'line': 'VARCHAR'}, delim = chr(1), quote = '', escape = '', header = false,
                  auto_detect = false)
    WHERE contains(line, ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ')
    GROUP BY type ORDER BY n DESC
"""

connection = duckdb.connect(config={"threads": 2})
started = time.perf_counter()
for name, count in connection.execute(SQL, [sys.argv[1]]).fetchall():
    print(name, count, sep="\t")
print("seconds", time.perf_counter() - started, file=sys.stderr)
