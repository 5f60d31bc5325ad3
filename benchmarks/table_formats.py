"""Times Delta Lake and Iceberg: a MERGE against plain Spark's, or TPC-DS against plain Parquet."""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

from testkit import outcome, session  # isort: skip

from pyspark.sql import SparkSession

from testkit import ROOT, lake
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


def named(kind: str, table: str) -> str:
    return f"ice.db.{table}" if kind == "iceberg" else f"{kind}_{table}"


def time_merge(spark: SparkSession, kind: str, rows: int, folder: Path) -> None:
    """A twentieth as many rows, which touch every file. One in eleven is new."""
    changes = ORDERS.format(salt=2, range=f"0, {rows * 11 // 10}, 22")
    spark.sql(changes).write.parquet(source := str(folder / f"{kind}-changes"))
    spark.read.parquet(source).createOrReplaceTempView("changes")
    seconds, sums = {}, []
    for side, settings in {"ferro": outcome.DEFAULTS, "spark": outcome.SPARK}.items():
        table = named(kind, side)
        spark.sql(f"CREATE TABLE {table} USING {kind} AS {ORDERS.format(salt=1, range=rows)}")
        with session.configured(spark, settings):
            started = time.perf_counter()
            spark.sql(MERGE.format(table))
            seconds[side] = time.perf_counter() - started
        sums.append(spark.sql(f"SELECT count(*), bit_xor(xxhash64(*)) FROM {table}").collect())
    if sums[0] != sums[1]:
        raise SystemExit(f"The merged {kind} tables differ: {sums}")
    ratio = seconds["spark"] / seconds["ferro"]
    print(f"| {kind} | {seconds['spark']:.1f} s | {seconds['ferro']:.1f} s | {ratio:.1f}x |")


def time_queries(
    spark: SparkSession, title: str, texts: dict[str, str], expected: dict[str, outcome.Outcome]
) -> None:
    """Two passes, of which the second counts. An answer that is not yet `expected` becomes so."""
    for _ in range(2):
        started = time.perf_counter()
        runs = {name: engine.run_query(spark, sql) for name, sql in texts.items()}
        seconds = time.perf_counter() - started
    for name, run in runs.items():
        if isinstance(run.outcome, outcome.Failure):
            raise SystemExit(f"{name}: {run.outcome}")
        if problem := outcome.difference(expected.setdefault(name, run.outcome), run.outcome):
            raise SystemExit(f"{name} differs on {title}:\n{problem}")
    wholly = sum(not run.on_spark for run in runs.values())
    print(f"| {title} | {seconds:.1f} s | {wholly} of {len(runs)} wholly in Ferro |", flush=True)


def time_tpcds(
    spark: SparkSession, kinds: list[str], tables: dict[str, Path], folder: Path
) -> None:
    texts = queries.load(ROOT / ".tools/tpcds/queries", queries.select("fifth"))
    whole: dict[str, outcome.Outcome] = {}
    thinned: dict[str, outcome.Outcome] = {}
    engine.register(spark, tables)
    time_queries(spark, "Parquet", texts, whole)
    for kind in kinds:
        for name, path in tables.items():
            table, rows = named(kind, name), f"SELECT * FROM parquet.`{path}`"
            spark.sql(
                f"CREATE TABLE {table} USING {kind} TBLPROPERTIES ({WITH_VECTORS[kind]}) AS {rows}"
            )
            spark.sql(f"CREATE OR REPLACE TEMP VIEW {name} AS SELECT * FROM {table}")
        time_queries(spark, kind, texts, whole)
        for name in FACTS:
            keys = ", ".join(spark.table(name).columns[:4])
            spark.sql(f"DELETE FROM {named(kind, name)} WHERE pmod(xxhash64({keys}), 100) = 0")
        time_queries(spark, f"{kind}, 1% deleted", texts, thinned)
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
            "spark.sql.warehouse.dir": str(folder / "delta"),
            "spark.ferro.fileCache": "false",
        }
        spark = session.start(
            {**settings, **session.plugin(), **lake.settings(folder / "iceberg"), **dict(args.conf)}
        )
        print(f"Ferro runs on: {session.device(spark)}")
        if args.tpcds:
            time_tpcds(spark, args.formats, data.tables(args.tpcds.resolve()), folder)
        else:
            for kind in args.formats:
                time_merge(spark, kind, args.rows, folder)
        spark.stop()


if __name__ == "__main__":
    main()
