"""Micro-batches from files to files."""

import json

import pytest
from pyspark.sql.functions import window

from testkit import outcome, session

EVENTS = "id BIGINT, kind STRING, at TIMESTAMP"
SETTINGS = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.streaming.noDataMicroBatches.enabled": "false",
}


def arrive(folder, number):
    events = (
        {"id": n, "kind": "abc"[n % 3], "at": f"2020-01-01T{number * 2:02}:{n % 60:02}:00Z"}
        for n in range(number * 40, number * 40 + 50)
    )
    (folder / f"{number}.json").write_text("\n".join(map(json.dumps, events)))


def run(spark, transform, folder, engines):
    """One batch for each engine, from one checkpoint. Gives the rows, the progress and the plan."""
    (folder / "in").mkdir(parents=True)
    progress = []
    for number, engine in enumerate(engines):
        arrive(folder / "in", number)
        with session.configured(spark, {**engine, **SETTINGS}):
            writer = transform(spark.readStream.schema(EVENTS).json(str(folder / "in"))).writeStream
            query = writer.trigger(availableNow=True).start(
                str(folder / "out"), "parquet", checkpointLocation=str(folder / "checkpoint")
            )
            query.awaitTermination()
        batches = [json.loads(batch.json()) for batch in query._jsq.recentProgress()]
        progress += [(it["numInputRows"], it.get("eventTime")) for it in batches]
    rows = outcome.run(spark, f"SELECT * FROM parquet.`{folder}/out`", outcome.SPARK).rows
    return sorted(rows), progress, query._jsq.explainInternal(False)


@pytest.mark.smoke
def test_a_stateless_query(check, tmp_path):
    def transform(events):
        names = check.spark.range(30).selectExpr("id * 3 AS id", "string(id) AS name")
        return events.where("id % 2 = 0").join(names, "id").selectExpr("id", "kind || name")

    *expected, _ = run(check.spark, transform, tmp_path / "spark", [outcome.SPARK] * 2)
    *got, plan = run(check.spark, transform, tmp_path / "ferro", [outcome.DEFAULTS] * 2)
    assert got == expected
    assert [rows for rows, _ in got[1]] == [50, 50]
    assert "GpuFileScan json" in plan and "GpuBroadcastHashJoin" in plan


def test_state_stays_sparks(check, tmp_path):
    def transform(events):
        once = events.where("id % 7 > 0").withWatermark("at", "1 minute").dropDuplicates(["id"])
        return once.groupBy(window("at", "1 hour"), "kind").count()

    *expected, _ = run(check.spark, transform, tmp_path / "spark", [outcome.SPARK] * 3)
    engines = [outcome.DEFAULTS, outcome.SPARK, outcome.DEFAULTS]
    *got, plan = run(check.spark, transform, tmp_path / "ferro", engines)
    assert got == expected and got[0]
    assert "StateStoreSave" in plan and "GpuHashAggregate" not in plan and "GpuShuffle" not in plan
    assert "GpuFilter" in plan
