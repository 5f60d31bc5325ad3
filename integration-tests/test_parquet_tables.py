"""What a table adds to its Parquet files: buckets, metadata, field ids and default values."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql.types import ArrayType, LongType, StringType, StructField, StructType

from checks import NO_BROADCAST, Checker
from testkit import outcome, session
from written import Writes

BY_ID = {"spark.sql.parquet.fieldId.read.enabled": "true"}


@pytest.fixture(scope="module")
def buckets(check):
    with session.configured(check.spark, outcome.SPARK):
        for name, count in (("facts", 8), ("dims", 4)):
            rows = check.spark.table(name).selectExpr("*", "int(k % 2) AS half").write
            rows.bucketBy(count, "k").sortBy("k").partitionBy("half").saveAsTable(f"{name}_by_k")


@pytest.mark.parametrize("coalesces", ["true", "false"])
def test_buckets_spare_a_shuffle(check, buckets, aqe, coalesces):
    settings = {
        **NO_BROADCAST,
        **aqe,
        "spark.sql.bucketing.coalesceBucketsInJoin.enabled": coalesces,
    }
    assert not check.in_ferro("SELECT k, sum(n) FROM facts_by_k GROUP BY k", settings).find(
        ".*Exchange"
    )
    joined = "SELECT id, name FROM facts_by_k JOIN {} USING (k)"
    plan = check.in_ferro(joined.format("dims_by_k"), settings)
    assert len(plan.find(".*Exchange")) == (coalesces == "false")
    assert len(check.in_ferro(joined.format("dims"), settings).find(".*Exchange")) == 1


def test_buckets_are_pruned(check, buckets, aqe):
    check.in_ferro("SELECT id FROM facts_by_k WHERE k IN (7, 8)", aqe)
    pruning = (
        "SELECT f.k, count(*) FROM facts_by_k f JOIN dims d ON f.half = d.k WHERE d.region = 1"
    )
    check.in_ferro(f"{pruning} GROUP BY 1", aqe)


@pytest.mark.parametrize("partitions", [[], ["half"]])
def test_writing_buckets(check, tmp_path, partitions):
    for name, engine in (("spark", outcome.SPARK), ("ferro", outcome.STRICT)):
        with session.configured(check.spark, engine):
            rows = check.spark.sql(
                "SELECT id, int(id % 2) AS half, string(id % 50) AS k FROM range(0, 900, 1, 2)"
            )
            writer = rows.write.bucketBy(3, "k").sortBy("id").partitionBy(*partitions)
            writer.saveAsTable(
                f"{name}_{len(partitions)}", path=str(tmp_path / name), maxRecordsPerFile=100
            )
    writes = Writes(check.spark, tmp_path)
    assert len(writes.compare()) > 6


@pytest.mark.smoke
def test_metadata_columns(check, tmp_path):
    for part in ("p=a b", "p=c"):
        (tmp_path / part).mkdir()
        table = pa.table({"n": range(0, 30_000, 3)})
        pq.write_table(table, tmp_path / part / "some rows.parquet", row_group_size=700)
    source = f"parquet.`{tmp_path}`"
    small = {"spark.sql.files.maxPartitionBytes": "20000", "spark.sql.files.openCostInBytes": "0"}
    check.in_ferro(f"SELECT n, p, _metadata FROM {source} WHERE n % 500 = 0", small)
    check.in_ferro(f"SELECT _metadata.row_index, input_file_name() FROM {source} WHERE n > 29000")
    check.in_ferro(f"SELECT sum(_metadata.row_index), max(_metadata.file_path) FROM {source}")
    check.in_ferro(f"SELECT n FROM {source} WHERE _metadata.row_index = 1234")
    check.in_ferro(f"SELECT count(*) FROM {source} WHERE _metadata.file_path LIKE '%p=c%'")


def field(name, kind, number=None):
    return StructField(name, kind, metadata={} if number is None else {"parquet.field.id": number})


def test_field_ids(check, tmp_path):
    inner = StructType([field("x", LongType(), 5), field("y", StringType(), 6)])
    stored = [field("a", LongType(), 1), field("b", LongType(), 2), field("s", ArrayType(inner), 3)]
    rows = [(n, -n, [(n, f"y{n}")], n * n) for n in range(50)]
    frame = check.spark.createDataFrame(rows, StructType([*stored, field("plain", LongType())]))
    frame.write.parquet(str(tmp_path / "with"))
    pq.write_table(pa.table({"a": [1], "plain": [2]}), tmp_path / "without.parquet")

    renamed = StructType([field("x", StringType(), 6), field("new", LongType(), 7)])
    wanted = [
        field("c", LongType(), 2),
        field("a", LongType(), 9),
        field("t", ArrayType(renamed), 3),
    ]
    reader = check.spark.read.schema(StructType([*wanted, field("PLAIN", LongType())]))
    reader.parquet(str(tmp_path / "with")).createOrReplaceTempView("numbered")
    check.in_ferro("SELECT * FROM numbered", BY_ID)
    check.in_ferro("SELECT * FROM numbered")
    twice = StructType([field("c", LongType(), 2), field("b", LongType())])
    check.spark.read.schema(twice).parquet(str(tmp_path / "with")).createOrReplaceTempView("twice")
    with session.configured(check.spark, BY_ID):
        results = [
            outcome.run(check.spark, "SELECT * FROM twice", it)
            for it in (outcome.SPARK, outcome.FERRO)
        ]
    assert len({type(result) for result in results}) == 1
    reader.parquet(str(tmp_path / "without.parquet")).createOrReplaceTempView("numbered")
    check.raises("", "SELECT * FROM numbered", BY_ID)
    check.in_ferro(
        "SELECT * FROM numbered", {**BY_ID, "spark.sql.parquet.fieldId.read.ignoreMissing": "true"}
    )


def test_default_values(check):
    spark = session.fork(check.spark)
    added = (
        "s STRING DEFAULT 'é', d DECIMAL(12, 2) DEFAULT 1.5, t DATE DEFAULT DATE'2020-02-29', n INT"
    )
    with session.configured(spark, outcome.SPARK):
        spark.sql("CREATE TABLE grown USING parquet AS SELECT id FROM range(0, 9, 1, 3)")
        spark.sql(f"ALTER TABLE grown ADD COLUMNS ({added})")
        spark.sql(
            "INSERT INTO grown VALUES (10, NULL, 2, NULL, 3), (11, 'x', NULL, DATE'1999-01-01', 4)"
        )
    own = Checker(spark)
    for sql in ("* FROM grown", "s FROM grown", "id FROM grown WHERE s = 'é' AND d IS NOT NULL"):
        own.in_ferro(f"SELECT {sql}", session.ONE_SCAN_TASK)


@pytest.mark.parametrize(
    ("condition", "skips"),
    [
        ("word LIKE '%d%' AND id >= 0", False),
        ("id % 1000 = 7", False),
        ("id > 25000", True),  # row groups by their statistics, and pages by their index
        ("word = 'word 1x'", True),  # by dictionaries
        ("id < 20 OR word LIKE '%ord 29%'", True),
    ],
)
def test_rows_that_sparks_reader_skips_draw_no_value(check, tmp_path, condition, skips):
    rows = "SELECT id, concat('word ', id DIV 1000) AS word FROM range(0, 40000, 1, 2)"
    small = {"parquet.block.size": "60000", "parquet.page.row.count.limit": "1000"}
    with session.configured(check.spark, small):
        session.create_table(check.spark, "drawn", rows, tmp_path)
    sql = f"SELECT id, rand(1) FROM drawn WHERE rand(7) < 0.25 AND ({condition})"
    assert (check.mixed if skips else check.in_ferro)(sql).find("GpuScan")
