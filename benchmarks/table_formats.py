"""Times Delta Lake and Iceberg: a MERGE against plain Spark's, or TPC-DS against plain Parquet."""

import argparse
import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from pyspark.sql import SparkSession

from benchmarks.answers import Answers, require_same
from testkit import ROOT, lake, outcome, session
from testkit.process import SparkProcess, spark_process
from tpcds import data, engine, queries

ORDERS = """SELECT id, pmod(xxhash64(id, {salt}), 9999999) AS customer,
  timestamp_seconds(1700000000 + id) AS placed, concat('status-', pmod(id + {salt}, 7)) AS status,
  CAST(pmod(xxhash64(id, {salt}), 999999) / 100 AS DECIMAL(12, 2)) AS amount FROM range({range})"""
MERGE = """MERGE INTO {} t USING changes s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
WITH_VECTORS = {
    "delta": "'delta.enableDeletionVectors' = true",
    "iceberg": "'format-version' = 3, 'write.delete.mode' = 'merge-on-read'",
}
FACTS = [f"{shop}_{kind}" for shop in ("store", "catalog", "web") for kind in ("sales", "returns")]


def named(kind: str, table: str, folder: Path) -> str:
    return f"ice.db.{table}" if kind == "iceberg" else f"delta.`{folder / kind / table}`"


def time_merge(spark: SparkSession, kind: str, rows: int, folder: Path) -> None:
    """A twentieth as many rows, which touch every file. One in eleven is new."""
    changes = ORDERS.format(salt=2, range=f"0, {rows * 11 // 10}, 22")
    spark.sql(changes).write.parquet(source := str(folder / f"{kind}-changes"))
    spark.read.parquet(source).createOrReplaceTempView("changes")
    seconds, sums = {}, []
    for side, settings in {"ferro": outcome.DEFAULTS, "spark": outcome.SPARK}.items():
        table = named(kind, side, folder)
        spark.sql(f"CREATE TABLE {table} USING {kind} AS {ORDERS.format(salt=1, range=rows)}")
        with session.configured(spark, settings):
            started = time.perf_counter()
            spark.sql(MERGE.format(table))
            seconds[side] = time.perf_counter() - started
        sums.append(spark.sql(f"SELECT count(*), bit_xor(xxhash64(*)) FROM {table}").collect())
    if sums[0] != sums[1]:
        raise RuntimeError(f"The merged {kind} tables differ: {sums}")
    ratio = seconds["spark"] / seconds["ferro"]
    print(
        f"| {kind} | {seconds['spark']:.1f} s | {seconds['ferro']:.1f} s | {ratio:.1f}x |",
        flush=True,
    )


def copy_tables(spark: SparkSession, kind: str, tables: dict[str, Path], folder: Path) -> None:
    for name, path in tables.items():
        table = f"{named(kind, name, folder)} USING {kind} TBLPROPERTIES ({WITH_VECTORS[kind]})"
        spark.sql(f"CREATE TABLE {table} AS SELECT * FROM parquet.`{path}`")


def delete_some_facts(spark: SparkSession, kind: str, folder: Path) -> None:
    for table in (named(kind, name, folder) for name in FACTS):
        keys = ", ".join(spark.table(table).columns[:4])
        spark.sql(f"DELETE FROM {table} WHERE pmod(xxhash64({keys}), 100) = 0")


def time_queries(
    spark: SparkSession, title: str, views: dict[str, str], expected: Answers
) -> Answers:
    """Two passes. Gives `expected`, with the answers that it lacked."""
    texts = queries.load(ROOT / ".tools/tpcds/queries", queries.select("fifth"))
    for name, table in views.items():
        spark.table(table).createOrReplaceTempView(name)
    passes = []
    for _ in range(2):
        runs = {name: engine.run_query(spark, sql) for name, sql in texts.items()}
        passes.append(f"{require_same(title, runs, expected):.1f} s")
    wholly = f"{sum(not run.on_spark for run in runs.values())} of {len(runs)} wholly in Ferro"
    print(f"| {title} | {' | '.join(passes)} | {wholly} |", flush=True)
    return expected


def time_tpcds(
    settings: session.Settings, kinds: list[str], tables: dict[str, Path], folder: Path
) -> None:
    """Each row has a fresh JVM, which ends by making the tables of the next."""
    thinned: Answers = {}
    with ExitStack() as running:

        def fresh() -> SparkProcess:
            running.close()
            return running.enter_context(spark_process(settings))

        spark = fresh()
        print(f"Ferro runs on: {spark.call(session.device)}", flush=True)
        files = {name: f"parquet.`{path}`" for name, path in tables.items()}
        whole = spark.call(time_queries, "Parquet", files, {})
        for kind in kinds:
            views = {name: named(kind, name, folder) for name in tables}
            spark.call(copy_tables, kind, tables, folder)
            spark = fresh()
            spark.call(time_queries, kind, views, whole)
            spark.call(delete_some_facts, kind, folder)
            spark = fresh()
            thinned = spark.call(time_queries, f"{kind}, 1% deleted", views, thinned)
            shutil.rmtree(folder / kind)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.table_formats", description=__doc__)
    add = parser.add_argument
    add("--tpcds", type=Path, help="the tables that `python -m tpcds` made; else it times a MERGE")
    add("--rows", type=int, default=200_000_000, help="in the table that is merged into")
    add("--formats", nargs="+", choices=WITH_VECTORS, default=list(WITH_VECTORS))
    add("--memory", default="64g")
    add("--conf", action="append", default=[], metavar="KEY=VALUE", type=session.parse_setting)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="ferro-tables-") as name:
        folder = Path(name)
        settings = {
            "spark.master": f"local[{len(os.sched_getaffinity(0))}]",
            "spark.driver.memory": args.memory,
            "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
            "spark.ferro.fileCache": "false",
            **session.plugin(),
            **lake.settings(folder / "iceberg"),
            **dict(args.conf),
        }
        if args.tpcds:
            time_tpcds(settings, args.formats, data.tables(args.tpcds.resolve()), folder)
        else:
            with spark_process(settings) as spark:
                print(f"Ferro runs on: {spark.call(session.device)}", flush=True)
                for kind in args.formats:
                    spark.call(time_merge, kind, args.rows, folder)


if __name__ == "__main__":
    main()
