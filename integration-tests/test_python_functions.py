"""Unchanged Python, pandas and Arrow functions, between Ferro's operators."""

from collections.abc import Iterator
from random import Random

import pandas as pd
import pyarrow as pa
import pytest
from py4j.protocol import Py4JJavaError
from pyspark.sql import functions as F

from testkit import outcome, session
from testkit.plan import executed_plan, total

pytestmark = [
    pytest.mark.smoke,
    pytest.mark.skipif(session.SPARK < "4.1", reason="Spark runs these itself"),
]

BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"
COLUMNS = {
    "flag": "id % 3 = 0",
    "tiny": "tinyint(id % 100)",
    "small": "smallint(id)",
    "whole": "int(id * 7)",
    "real": "float(id / 8)",
    "wide": "id / 3",
    "money": "CAST(id / 4 AS DECIMAL(9, 2))",
    "huge": "CAST(id AS DECIMAL(30, 3)) * -1234567",
    "text": "repeat('é', int(id % 5))",
    "bytes": "binary(string(id))",
    "day": "date_from_unix_date(int(id))",
    "time": "timestamp_seconds(id * 99999)",
    "local": "CAST(timestamp_seconds(id) AS TIMESTAMP_NTZ)",
    "span": "make_dt_interval(0, int(id))",
    "items": "array(string(id), NULL)",
    "pair": "named_struct('a', nullif(id, 9), 'b', IF(id = 8, NULL, array(id / 2)))",
    "lookup": "map(int(id), 'x')",
}


@pytest.fixture
def own(check):
    return check.spark


def table(own, rows=700):
    columns = [
        f"IF(pmod(hash(id, '{name}'), 5) = 0, NULL, {sql}) AS {name}"
        for name, sql in COLUMNS.items()
    ]
    return own.range(0, rows, 1, 2).selectExpr("id", *columns)


def compare(own, build, node, **settings):
    """Asserts equal rows in equal order, and that no row left Ferro before the end."""
    with session.configured(own, {**outcome.SPARK, **settings}):
        expected = build().collect()
    with session.configured(own, {**outcome.DEFAULTS, **settings}):
        frame = build()
        assert repr(frame.collect()) == repr(expected)
    plan = executed_plan(frame)
    assert plan.find(node) and not plan.on_spark() and not plan.find("GpuRowToColumnar"), plan
    return plan


@pytest.mark.parametrize("seed", range(3))
def test_a_function_sees_the_batches_that_spark_would_send(own, seed):
    def describe(batches):
        """All that a function can see of its batches."""
        for batch in batches:
            batch.validate(full=True)
            yield pa.record_batch({"seen": [f"{batch.schema} {batch.to_pylist()}"]})

    random = Random(seed)
    settings = {
        BATCH_ROWS: random.choice(["1", "33", "0"]) if seed else "64",
        "spark.sql.execution.arrow.useLargeVarTypes": str(seed == 2),
    }

    def build():
        parts = table(own).union(table(own, 90)).coalesce(1)
        return parts.mapInArrow(describe, "seen string")

    compare(own, build, "Gpu(Python)?MapInArrow", **settings)


def test_every_type_comes_back(own):
    schema = table(own).schema
    compare(own, lambda: table(own).mapInArrow(lambda it: it, schema), "Gpu(Python)?MapInArrow")
    flat = ["id", "wide", "text", "time", "items"]
    schema = table(own).select(flat).schema
    compare(
        own, lambda: table(own).select(flat).mapInPandas(lambda it: it, schema), "GpuMapInPandas"
    )


def test_a_batch_ends_at_its_size_in_bytes(own):
    def sizes(batches):
        yield pa.record_batch({"most": [max(len(batch) for batch in batches)]})

    settings = {**outcome.DEFAULTS, "spark.sql.execution.arrow.maxBytesPerBatch": "10000"}
    with session.configured(own, settings):
        frame = own.range(0, 99, 1, 1).selectExpr("repeat(string(id % 9), 1000)")
        assert frame.mapInArrow(sizes, "most long").first().most == 10


@pytest.mark.parametrize("use_arrow", [False, True])
def test_plain_udfs_with_names_chains_and_no_arguments(own, use_arrow):
    def udf(function, returned):
        return F.udf(function, returned, useArrow=use_arrow)

    def build():
        show, size = udf(lambda a, b=0: f"{a} {b}", "string"), udf(len, "int")
        calls = [show(name) for name in COLUMNS]
        calls += [show(b=F.col("id") + 1, a="text"), size(show("id")), udf(lambda: 4, "long")()]
        return table(own).select("*", *calls)

    compare(own, build, "GpuArrowEvalPython" if use_arrow else "GpuBatchEvalPython")
    compare(own, lambda: table(own).select(udf(lambda: [1], "array<int>")()), "Gpu.*Python")


def test_a_plain_udf_returns_every_type_and_a_wrong_one_is_null(own):
    def build():
        rows = table(own)
        same = [F.udf(lambda it: it, it.dataType, useArrow=False)(it.name) for it in rows.schema]
        return rows.select(*same, F.udf(str, "double", useArrow=False)("id"))

    compare(own, build, "GpuBatchEvalPython")
    day = F.udf(lambda it: it, "date", useArrow=False)
    plan = compare(own, lambda: table(own).select(day(day("day"))), "GpuBatchEvalPython")
    assert total(own, plan.find("GpuBatchEvalPython"), "number of output rows") % 700 == 0


def test_plain_udfs_have_their_broadcasts_and_accumulators(own):
    shared, calls = own.sparkContext.broadcast([7]), own.sparkContext.accumulator(0)
    large = Random(1).randbytes(2 << 20)  # PySpark broadcasts such a function
    first = F.udf(lambda n: large[n], "int", useArrow=False)
    second = F.udf(lambda n: calls.add(1) or shared.value[0] + n, "long", useArrow=False)
    compare(own, lambda: table(own).select(first("id"), second("id")), "GpuBatchEvalPython")
    assert calls.value == 2 * 700


@pytest.mark.parametrize(("raised", "rows"), [(KeyError, [60, 30]), (StopIteration, [150])])
def test_the_first_failure_of_plain_udfs_has_sparks_traceback(own, raised, rows):
    def failing_at(row):
        def function(n):
            if n == row:
                raise raised(f"row {n}")

        return F.udf(function, "long", useArrow=False)("id")

    def traceback(settings):
        frame = own.range(0, 200, 1, 1).select(*map(failing_at, rows))
        with session.configured(own, settings), pytest.raises(Py4JJavaError) as failure:
            frame.collect()
        assert bool(executed_plan(frame).find("GpuBatchEvalPython")) == (settings != outcome.SPARK)
        # Spark does not shorten the traceback of an exception's cause.
        return outcome.failure(own, failure.value.java_exception).message.split("Traceback")[-1]

    expected = traceback(outcome.SPARK)
    assert f"row {min(rows)}" in expected and traceback(outcome.DEFAULTS) == expected


def test_only_the_arguments_leave_the_device(own):
    twice = F.pandas_udf(lambda it: it * 2, "long")

    def build():
        rows = own.range(0, 30_000, 1, 2).selectExpr("id", "repeat(string(id), 200) AS text")
        return rows.select("text", twice("id").alias("n")).agg(F.sum(F.hash("text", "n")))

    plan = compare(own, build, "GpuArrowEvalPython")
    sent = total(own, plan.find("GpuArrowEvalPython"), "data sent to Python workers")
    assert 8 * 30_000 < sent < 10 * 30_000


def test_an_iterator_may_read_all_first_and_cut_its_results_anywhere(own):
    @F.pandas_udf("long")
    def running(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        sums = pd.concat(list(batches)).cumsum()
        yield from (sums.iloc[start : start + 77] for start in range(0, len(sums), 77))

    def build():
        parts = table(own, 300).union(table(own, 50)).union(table(own, 0)).coalesce(1)
        return parts.select("text", "items", running("id"))

    compare(own, build, "GpuArrowEvalPython", **{BATCH_ROWS: "40"})


@pytest.mark.parametrize("keys", [["flag"], ["text", "id % 2"], []])
def test_groups(own, keys):
    def in_pandas(key, rows):
        return pd.DataFrame({"seen": [f"{key} {sorted(rows.id)} {rows.money.count()}"]})

    def in_arrow(key, rows):
        return pa.table({"seen": [f"{key} {rows.sort_by('id').to_pylist()}"]})

    def groups():
        return table(own).groupBy(*map(F.expr, keys))

    for node, build in {
        "GpuFlatMapGroupsInPandas": lambda: groups().applyInPandas(in_pandas, "seen string"),
        "GpuFlatMapGroupsInArrow": lambda: groups().applyInArrow(in_arrow, "seen string"),
    }.items():
        settings = {BATCH_ROWS: "50", "spark.sql.shuffle.partitions": "5"}
        compare(own, lambda build=build: build().coalesce(1).sort("seen"), node, **settings)


@pytest.mark.parametrize("make", [F.udf, F.pandas_udf])
def test_a_limit_hides_a_later_exception_and_nothing_else_does(own, make):
    def fails_late(n):
        assert pd.Series(n).max() < 20_000, "too late"
        return n

    def build():
        rows = own.range(0, 60_000, 1, 1).select("id", make(fails_late, "long")("id").alias("n"))
        return rows.where("n % 7 = 3")

    compare(own, lambda: build().limit(2), "Gpu.*Python")
    with session.configured(own, outcome.DEFAULTS), pytest.raises(Py4JJavaError, match="too late"):
        build().collect()


def test_rows_that_are_not_in_ferro_stay_on_spark(own):
    with session.configured(own, outcome.DEFAULTS):
        frame = own.createDataFrame([(1,)], "n long").select(F.udf(abs, "long")("n"))
        assert frame.collect() == [(1,)]
    assert not executed_plan(frame).find("Gpu.*")


def test_a_barrier_stays_one(own):
    def meet(batches):
        from pyspark import BarrierTaskContext

        BarrierTaskContext.get().barrier()
        yield from batches

    def build():
        return own.range(0, 9, 1, 1).mapInArrow(meet, "id long", barrier=True)

    compare(own, build, "Gpu(Python)?MapInArrow")


@pytest.mark.parametrize("rows", [0, 700])
def test_to_arrow_and_to_pandas_get_columns(own, rows):
    def collected(mode):
        settings = {**mode, BATCH_ROWS: "99", "spark.sql.execution.arrow.pyspark.enabled": "true"}
        with session.configured(own, settings):
            frame = table(own, rows).where("id >= 0")
            tasks = frame._jdf.toArrowBatchRdd().getClass().getSimpleName()
            return frame.toArrow(), frame.toPandas(), tasks

    (arrow, pandas, _), got = collected(outcome.SPARK), collected(outcome.STRICT)
    got[0].validate(full=True)
    assert got[0].to_batches() == arrow.to_batches()
    pd.testing.assert_frame_equal(got[1], pandas)
    assert got[2] == "BatchesToArrowRDD" or rows == 0
