"""Runs TPC-DS on plain Spark and then on Ferro, and checks Ferro's answers against Spark's."""

import argparse
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from testkit import ROOT, engines, session
from testkit.outcome import Failure
from testkit.process import SparkError, spark_process
from tpcds import data, download, engine, queries, report
from tpcds.saved import SavedRuns


@dataclass(frozen=True)
class Places:
    """Where things are, unless an option says otherwise."""

    jar: Path
    cache: Path  # for the tables, the query texts and Spark's answers
    results: Path


def parse_arguments(command: str, arguments: list[str], places: Places) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=command, description=__doc__)
    add = parser.add_argument
    add("--scale", type=float, default=1, help="the scale factor (default: 1)")
    add("--queries", default="all", help="such as q3,q14a,q20-q29, or fifth (q5, q10, ... q95)")
    add("--strict", action="store_true", help="fail a query that is not wholly in Ferro")
    add("--partitioned", action="store_true", help="partition facts by date; compare files read")
    add("--reuse", action="store_true", help="take Spark's answers and times from earlier runs")
    add("--spark-only", action="store_true", help="only save Spark's answers, for --reuse")
    engines.add_options(parser, places.jar)
    cache, results = (str(path).replace("%", "%%") for path in (places.cache, places.results))
    add("--data", type=Path, help=f"the tables, generated if absent (default: {cache}/sfN)")
    add("--query-dir", type=Path, help=f"the texts (default: downloaded to {cache}/queries)")
    add("--out", type=Path, help=f"for the results (default: a new folder in {results})")
    args = parser.parse_args(arguments)
    if not args.scale > 0 or args.cores < 1:
        parser.error("--scale and --cores must be positive")
    args.data = (args.data or places.cache / f"sf{args.scale:g}").resolve()
    args.out = args.out or places.results / f"{time.strftime('%F-%H%M%S')}-{os.getpid()}"
    return args


def _own_settings(args: argparse.Namespace) -> dict[str, str]:
    return {
        # Spark's default of 200 would only slow it down on one machine.
        "spark.sql.shuffle.partitions": str(args.cores * (2 if args.scale < 100 else 8)),
        # Lists local folders in the driver, and not with a task for each.
        "spark.sql.sources.parallelPartitionDiscovery.threshold": "100000",
    }


def spark_settings(args: argparse.Namespace) -> dict[str, str]:
    return engines.spark_settings(args, _own_settings(args))


def ferro_settings(args: argparse.Namespace) -> dict[str, str]:
    return engines.ferro_settings(args, _own_settings(args), args.strict)


def prepare_tables(args: argparse.Namespace) -> dict[str, Path]:
    data.create_once(args.data, lambda folder: data.generate(args.scale, folder))
    if not args.partitioned:
        return data.tables(args.data)

    def partition(folder: Path) -> None:
        with spark_process(spark_settings(args)) as spark:
            spark.call(data.partition_by_date, args.data, folder)

    by_date = Path(f"{args.data}-by-date")
    data.create_once(by_date, partition)
    return data.tables(args.data) | data.tables(by_date)


def run_on_spark(
    args: argparse.Namespace, tables: dict[str, Path], texts: dict[str, str]
) -> dict[str, engine.Run]:
    written = {str(path): path.stat().st_mtime_ns for path in tables.values()}
    saved = SavedRuns(Path(f"{args.data}-answers"), [written, spark_settings(args), session.SPARK])
    runs = {name: run for name, sql in texts.items() if args.reuse and (run := saved.load(sql))}
    if runs:
        print(f"Reusing {len(runs)} of Spark's answers and times", flush=True)
    if missing := [name for name in texts if name not in runs]:
        with spark_process(spark_settings(args)) as spark:
            spark.call(engine.register, tables)
            for number, name in enumerate(missing, 1):
                runs[name] = run = spark.call(engine.run_query, texts[name])
                if isinstance(run.outcome, Failure):
                    raise SparkError(f"{name} fails on plain Spark: {run.outcome}")
                saved.save(texts[name], run)
                took = f"{run.outcome.seconds:.2f} s, {len(run.outcome.rows)} rows"
                print(f"Spark {number}/{len(missing)}: {name}, {took}", flush=True)
    return runs


def load_queries(args: argparse.Namespace, places: Places) -> dict[str, str]:
    names = queries.select(args.queries)
    if args.query_dir:
        return queries.load(args.query_dir, names)
    data.create_once(places.cache / "queries", download.queries)
    return queries.load(places.cache / "queries", names)


def benchmark(args: argparse.Namespace, texts: dict[str, str]) -> int:
    settings = {} if args.spark_only else ferro_settings(args)
    tables = prepare_tables(args)
    expected = run_on_spark(args, tables, texts)
    if args.spark_only:
        return 0

    results = []
    with spark_process(settings) as ferro:
        device = ferro.call(session.device)
        ferro.call(engine.register, tables)
        print(f"\nFerro runs on: {device}\n\n{report.HEADER}", flush=True)
        for name, sql in texts.items():
            run = ferro.call(engine.run_query, sql)
            result = report.judge(
                name, expected[name], run, strict=args.strict, count_files=args.partitioned
            )
            results.append(result)
            print(report.table_row(result), flush=True)
            if result.problem:
                print(result.problem, flush=True)

    whole = report.Report(args.scale, device, spark_settings(args), settings, results)
    whole.write(args.out)
    print(f"\nTable, JSON and chart: {args.out}\n{whole.summary()}")
    return 1 if whole.failures else 0


def main(command: str, arguments: list[str], places: Places) -> int:
    args = parse_arguments(command, arguments, places)
    try:
        return benchmark(args, load_queries(args, places))
    except (ValueError, FileNotFoundError, SparkError) as error:
        sys.exit(f"tpcds: {error}")


if __name__ == "__main__":
    checkout = Places(session.JAR, ROOT / ".tools" / "tpcds", ROOT / "dist" / "tpcds")
    sys.exit(main("python -m tpcds", sys.argv[1:], checkout))
