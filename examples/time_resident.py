"""Times pictures, UDFs, components and `map_in_gpu`, and checks one answer against another.

PYTHONPATH=python python -m examples.time_resident --device cuda
"""

import argparse
import importlib
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from testkit import outcome, session  # isort: skip

from pandas import Series
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf

import ferro
from examples import components, picture
from ferro import graph
from ferro.raster import glyphs, reductions
from testkit.plan import executed_plan

T = TypeVar("T")

FEED_COLUMNS = 4
UDF_SETTINGS = {
    "spark.sql.execution.arrow.maxRecordsPerBatch": "10000",
    "spark.ferro.fileCache": "false",
}


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def check(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"The answers differ: {what}")


def time_feed(spark: SparkSession, options: argparse.Namespace) -> None:
    """Both ways add up the same cached columns in PyTorch, or without a GPU in NumPy."""
    library, device = ("torch", "cuda") if options.device == "cuda" else ("numpy", "cpu")

    def add_up(arrays: Iterable[Any]) -> float:
        xp = importlib.import_module(library)
        return float(sum(array.sum(dtype=xp.float64) for array in arrays))

    def in_gpu(batch: dict[str, Any]) -> dict[str, Any]:
        return {
            "total": [add_up(map(importlib.import_module(library).from_dlpack, batch.values()))]
        }

    def in_arrow(batches: Iterable[Any]) -> Iterator[Any]:
        import pyarrow

        xp = importlib.import_module(library)
        for batch in batches:
            copies = (xp.asarray(column.to_numpy(), device=device) for column in batch.columns)
            yield pyarrow.record_batch({"total": [add_up(copies)]})

    def table(rows: int) -> DataFrame:
        return spark.range(rows).selectExpr(*(f"float(id % {7 + c})" for c in range(FEED_COLUMNS)))

    ways: dict[str, Callable[[DataFrame], DataFrame]] = {
        "map_in_gpu": lambda frame: ferro.map_in_gpu(frame, in_gpu, "total double"),
        "mapInArrow": lambda frame: frame.mapInArrow(in_arrow, "total double"),
    }
    cached = table(options.rows).toDF(*"abcdefgh"[:FEED_COLUMNS]).cache()
    cached.count()
    best, totals = {}, []
    for name, way in ways.items():

        def total(way: Callable[[DataFrame], DataFrame] = way) -> float:
            return math.fsum(row.total for row in way(cached).collect())

        first, answer = timed(total)
        best[name] = min(timed(total)[0] for _ in range(2))
        totals.append(answer)
        speed = options.rows * FEED_COLUMNS * 4 / best[name] / 1e9
        print(
            f"{name}: {best[name]:.3f} s, {speed:.2f} GB/s; {first:.1f} s with the workers' start"
        )
    check(totals[0] == totals[1], str(totals))
    ratio = best["mapInArrow"] / best["map_in_gpu"]
    print(f"Feeding {options.rows:,} rows of {FEED_COLUMNS} floats: {ratio:.1f}x")
    cached.unpersist(blocking=True)


def operator_seconds(spark: SparkSession, frame: DataFrame) -> dict[str, float]:
    """The `time` metric of each kind of Ferro's nodes, summed over tasks."""
    accumulators = session.jvm(spark).org.apache.spark.util.AccumulatorContext
    seconds: dict[str, float] = {}
    for node in executed_plan(frame).find("Gpu.*"):
        if "time" in node.metrics:
            nanoseconds = accumulators.get(node.metrics["time"]).get().value()
            seconds[node.name] = seconds.get(node.name, 0) + nanoseconds / 1e9
    return seconds


def time_drawing(spark: SparkSession, what: str, glyph: glyphs.Glyph, shapes: DataFrame) -> Any:
    """What `Canvas` does, but keeping the frame, which has the metrics."""
    x, y = glyphs.Axis(-9, 9, 900), glyphs.Axis(-6, 6, 600)

    def draw() -> tuple[DataFrame, Any]:
        counts = reductions.per_pixel(glyph(shapes, x, y), "count")
        return counts, reductions.to_array(counts, x, y, "count")

    wholes, operators = [], []
    for _ in range(9):
        seconds, (counts, grid) = timed(draw)
        wholes.append(seconds)
        operators.append(operator_seconds(spark, counts))
    inside = statistics.median(sum(run.values()) for run in operators)
    print(
        f"{what}, median of {len(wholes)}: operators {inside * 1e3:.1f} ms, "
        f"end to end {statistics.median(wholes) * 1e3:.0f} ms; {int(grid.sum()):,} pixels covered"
    )
    print("  last run:", ", ".join(f"{name} {s * 1e3:.1f}" for name, s in operators[-1].items()))
    return grid


def time_picture(spark: SparkSession, options: argparse.Namespace) -> None:
    with session.configured(spark, outcome.STRICT):
        cached = picture.random_points(spark, options.points, options.picture_tasks).cache()
        points = cached.selectExpr("double(x) AS x", "double(y) AS y", "category")
        what = f"{options.points:,} points"
        grid = time_drawing(spark, what, glyphs.points, points.drop("category"))
        layers = time_drawing(spark, f"{what} by category", glyphs.points, points)
    check(bool((grid == layers.sum("category")).all()), "the count, and that by category")
    cached.unpersist(blocking=True)


def time_lines(spark: SparkSession, options: argparse.Namespace) -> None:
    """Each wanders from a random place, by up to 10 pixels at a step."""
    walks = [
        f"transform(sequence(0, 9), j -> hash(id, '{axis}') / {2**31 / reach}D"
        f" + hash(id, j, '{axis}') / {2**31 * 10}D) AS {axis}"
        for axis, reach in (("x", 9), ("y", 6))
    ]
    with session.configured(spark, outcome.STRICT):
        lines = spark.range(0, options.lines, 1, options.picture_tasks).selectExpr(*walks).cache()
        time_drawing(spark, f"{options.lines:,} lines of 10 points", glyphs.line, lines)
    lines.unpersist(blocking=True)


def time_udfs(spark: SparkSession, options: argparse.Namespace) -> None:
    """Each doubles one column of a Parquet file, beside two that it does not read."""

    def double(score: Series) -> Series:
        return score * 2

    plain = F.udf(double, "double", useArrow=False)
    batched = pandas_udf(double, "double")  # type: ignore[call-overload]
    ways = {
        "A plain UDF on Spark": (outcome.SPARK, plain),
        "A plain UDF": (outcome.DEFAULTS, plain),
        "A pandas UDF on Spark": (outcome.SPARK, batched),
        "A pandas UDF": (outcome.DEFAULTS, batched),
        "A ferro.udf": (outcome.STRICT, ferro.udf(double, "double")),
    }
    columns = "id", "concat('https://shop.example/', hash(id)) AS url", "id % 4096 / 16 AS score"
    with tempfile.TemporaryDirectory() as folder:
        spark.range(options.udf_rows).selectExpr(*columns).write.parquet(folder, mode="overwrite")
        rows, sums = spark.read.parquet(folder), set()
        for name, (settings, udf) in ways.items():
            with session.configured(spark, {**settings, **UDF_SETTINGS}):
                total = F.sum(F.hash("id", "url", udf("score")))
                rows.where("id % 100 = 0").select(total).collect()
                seconds, answer = timed(rows.select(total).collect)
            sums.add(answer[0][0])
            print(f"{name}, {options.udf_rows:,} rows: {seconds:.2f} s")
    check(len(sums) == 1, str(sums))


def time_components(spark: SparkSession, options: argparse.Namespace) -> None:
    """Each engine makes the edges, caches them and labels them, after a small graph to warm up."""

    def label(edges: int) -> tuple[int, ...]:
        links = components.random_edges(spark, edges, max(edges // 50, 100))
        labels = graph.components(links, progress=None)
        digest = labels.selectExpr("count(*)", "count(DISTINCT component)", "sum(hash(*))")
        result = tuple(digest.collect()[0])
        labels.unpersist(blocking=True)
        return result

    seconds, digests = {}, []
    for engine, settings in {"Ferro": outcome.STRICT, "Spark": outcome.SPARK}.items():
        with session.configured(spark, settings):
            label(options.edges // 1000)
            seconds[engine], digest = timed(lambda: label(options.edges))
        digests.append(digest)
        print(f"{engine}: {seconds[engine]:.2f} s, {digest[0]:,} vertices, {digest[1]} components")
    check(digests[0] == digests[1], str(digests))
    ratio = seconds["Spark"] / seconds["Ferro"]
    print(f"Components of {options.edges:,} edges: {ratio:.1f}x")


PARTS = {
    "picture": time_picture,
    "lines": time_lines,
    "udfs": time_udfs,
    "components": time_components,
    "feed": time_feed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--device", choices=["cuda", "host"], default="cuda")
    parser.add_argument("--rows", type=int, default=100_000_000, help="to feed to Python")
    parser.add_argument("--points", type=int, default=100_000_000)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--udf-rows", type=int, default=40_000_000)
    parser.add_argument("--picture-tasks", type=int, default=1)
    parser.add_argument("--edges", type=int, default=100_000_000, help="50 for each vertex")
    parser.add_argument("--memory", default="48g", help="the JVM's heap")
    parser.add_argument("--conf", type=session.parse_setting, action="append", default=[])
    options = parser.parse_args()

    cores = len(os.sched_getaffinity(0))
    settings = {
        "spark.master": f"local[{cores}]",
        "spark.driver.memory": options.memory,
        "spark.sql.shuffle.partitions": str(cores),
        # Spark's default of 10,000 would have mapInArrow make thousands of small copies.
        "spark.sql.execution.arrow.maxRecordsPerBatch": "1000000",
        "spark.ferro.device": options.device,
    }
    spark = session.start({**settings, **session.plugin(), **dict(options.conf)})
    print(f"{cores} cores, {session.device(spark)}")
    for part in options.parts:
        PARTS[part](spark, options)
    spark.stop()


if __name__ == "__main__":
    main()
