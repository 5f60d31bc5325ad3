"""Sources that Spark reads, and that feed Ferro."""

import pytest

from testkit import session

V2 = {"spark.sql.sources.useV1SourceList": ""}
OFF_HEAP = {"spark.sql.columnVector.offheap.enabled": "true"}

# Parquet stores so few values in dictionaries, and `part` becomes a constant vector.
ROWS = """SELECT *, id % 2 AS part, CAST(NULL AS BIGINT) AS nothing, array(a_int, NULL) AS items,
                 IF(a_boolean, named_struct('s', a_string, 'm', map('k', a_decimal38)), NULL) AS r
          FROM every_type CROSS JOIN (SELECT id AS copy FROM range(3))"""


def assert_feeds_ferro(check, view, settings, in_columns):
    plan = check.mixed(f"SELECT /*+ REPARTITION(2) */ * FROM {view}", settings)
    assert plan.on_spark() in (["Scan"], ["BatchScan"])
    assert bool(plan.find("GpuRowToColumnar")) != in_columns
    assert not plan.find("ColumnarToRow")


@pytest.mark.parametrize(
    ("source", "settings", "in_columns"),
    [
        ("orc", V2, True),
        ("json", V2, False),
        ("parquet", V2, True),
        ("parquet", {**V2, **OFF_HEAP}, True),
    ],
    ids=["orc_v2", "json_v2", "parquet_v2", "parquet_v2_off_heap"],
)
def test_files(check, tmp_path, source, settings, in_columns):
    rows = check.spark.sql(ROWS)
    if source != "parquet":  # the others do not keep the most distant times
        rows = rows.drop("a_timestamp", "a_timestamp_ntz", "a_date")
    rows.coalesce(1).write.save(str(tmp_path), source, "overwrite", partitionBy="part")
    with session.configured(check.spark, settings):
        schema = rows.schema.add("absent", "integer")
        check.spark.read.load(str(tmp_path), source, schema).createOrReplaceTempView("other")
    assert_feeds_ferro(check, "other", settings, in_columns)


def test_a_connector_with_vectors_of_its_own(check, user_classes):
    check.spark.read.format("user.Numbers").load().createOrReplaceTempView("numbers")
    digests = ", ".join(f"sum(hash(l, {name}))" for name in check.spark.table("numbers").columns)
    plan = check.mixed(f"SELECT count(*), {digests} FROM numbers")
    assert plan.on_spark() == ["BatchScan"]
    assert not plan.find("GpuRowToColumnar|ColumnarToRow")
