"""Runs Spark's own SQL query tests with Ferro off and on, and counts where the two agree."""

import argparse
import math
import os
import re
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

from sql_tests import scripts
from sql_tests.comparison import Result, Verdict
from sql_tests.pool import Pool, start_spark
from testkit import ROOT, session
from testkit.plan import Placement

# A file with more queries is shared among processes.
MOST_QUERIES = 150


def summary(verdicts: list[Verdict], queries: int, files: int) -> str:
    results = Counter(verdict.result for verdict in verdicts)
    same = Counter(verdict.placement for verdict in verdicts if verdict.result is Result.SAME)
    counts = [
        (len(verdicts), f"ran, of {queries} queries in {files} files"),
        (results[Result.UNTOUCHED], "without Ferro: invalid, or nothing in the plan is Ferro's"),
        (results[Result.SAME], "same"),
        (same[Placement.FERRO], "  wholly in Ferro"),
        (same[Placement.EXPRESSIONS], "  partly in Ferro: Spark evaluates an expression"),
        (same[Placement.FALLBACK], "  partly in Ferro: Spark runs an operator"),
        (results[Result.OPEN], "not comparable"),
        (results[Result.DIFFERENT], "different"),
    ]
    return "\n".join(f"{count:6} {label}" for count, label in counts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m sql_tests", description=__doc__)
    add = parser.add_argument
    add("--jobs", type=int, default=os.cpu_count() or 1, help="JVM processes")
    add("--files", default="", metavar="REGEX", help="only the files whose path has a match")
    add("--seconds", type=float, default=math.inf, help="stop after this long")
    add("--patience", type=float, default=120, help="seconds after which a statement has hung")
    add("--report", type=Path, default=ROOT / "dist" / "sql-tests.sql")
    add("--folder", type=Path, default=scripts.FOLDER, help="holds `inputs` and `data`")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")

    files = scripts.load(args.folder, args.files)
    parts = [part for script in files for part in script.parts(MOST_QUERIES)]
    if not parts:
        parser.error(f"no file with a query matches {args.files!r}")
    settings = {
        **session.TINY_DATA,
        **session.plugin(session.JAR.resolve()),
        "spark.ferro.memory.host": "256m",
        **dict(args.conf),
    }
    print(f"Ferro's device: {settings['spark.ferro.device']}", flush=True)

    verdicts: list[Verdict] = []
    args.report.parent.mkdir(parents=True, exist_ok=True)
    with args.report.open("w", buffering=1, encoding="utf-8", errors="replace") as report:

        def record(verdict: Verdict) -> None:
            verdicts.append(verdict)
            if verdict.result in (Result.DIFFERENT, Result.OPEN):
                report.write(f"{verdict}\n")

        engine = partial(start_spark, settings, args.folder.resolve())
        Pool(engine, args.jobs, time.monotonic() + args.seconds, args.patience).run(parts, record)

    print(summary(verdicts, sum(len(part.queries) for part in parts), len(files)))
    print(f"Each difference is in {args.report}")
    results = {verdict.result for verdict in verdicts}
    return 1 if Result.DIFFERENT in results or Result.SAME not in results else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (FileNotFoundError, RuntimeError, re.error) as error:
        sys.exit(f"sql_tests: {error}")
