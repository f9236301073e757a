"""run_polars.py INPUT TYPES CODE: runs a job in Polars, and notes how long it took without the import."""

import ast
import os
import sys
import time
from typing import Any

import polars as pl  # type: ignore[import]

TYPES = {"int": pl.Int64, "money": pl.Float64, "float": pl.Float64, "date": pl.Date}


def main(path: str, declared: str, code: str) -> None:
    types = {name: TYPES[kind] for name, kind in (pair.split(":") for pair in declared.split())}
    statements = ast.parse(code).body
    started = time.perf_counter()
    source = sys.stdin.buffer.read() if path == "/dev/stdin" else path
    names: dict[str, Any] = {"pl": pl, "c": pl.col, "INPUT": source}
    if ".csv" in path or path == "/dev/stdin":
        names["t"] = pl.scan_csv(source, infer_schema=False, schema_overrides=types)
    exec("\n".join(map(ast.unparse, statements[:-1])), names)
    result = eval(ast.unparse(statements[-1]), names)
    if isinstance(result, (pl.LazyFrame, pl.DataFrame)):
        result.lazy().sink_csv("out.csv", float_precision=2 if ":money" in declared else None)
    with open(os.environ["OWN_TIME_FILE"], "w") as file:
        print(time.perf_counter() - started, file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
