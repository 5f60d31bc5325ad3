"""A Spark with Delta Lake and Iceberg, and tables in it."""

import pytest

from checks import assert_same, settings
from testkit import lake, outcome
from testkit.outcome import Answer
from testkit.process import spark_process

ROWS = """SELECT id, int(id % 3) AS part, string(id * {0} % 11) AS label, int(id % 7) AS n,
          named_struct('x', id, 'y', array(string(id))) AS nest FROM range({0}, {0} + 400, 1, 2)"""
MANY_TYPES = """SELECT id, int(id % 3) AS part,
  nullif(repeat(string(id % 11), 20), repeat('4', 20)) AS `a b`,
  CAST(id / 7 AS DECIMAL(9, 2)) AS small, CAST(-id AS DECIMAL(30, 4)) AS wide, id % 2 = 0 AS flag,
  IF(id % 50 = 7, double('nan'), nullif(id - 99.5D, 0.5D)) AS odd, float(id % 9) AS real,
  date_from_unix_date(int(id * 9 - 900)) AS day, timestamp_seconds(id * 999 - 99999) AS time,
  binary(string(id)) AS bytes, named_struct('x', id / 2, 'y', array(string(id), NULL)) AS nest,
  map(int(id), id / 4) AS lookup FROM range({}, {}, 1, 2)"""
ENGINES = {"spark": outcome.SPARK, "ferro": outcome.DEFAULTS}
MERGE_ON_READ = ", ".join(
    f"'write.{kind}.mode' = 'merge-on-read'" for kind in ("delete", "update", "merge")
)


def start(warehouse):
    if not lake.JARS.is_dir():
        pytest.skip("`make test-integration` fetches the libraries")
    options = {
        **lake.settings(warehouse),
        "spark.databricks.delta.snapshotPartitions": "1",  # or plain Spark takes seconds for each
        "spark.ui.retainedJobs": "100",
        "spark.ui.retainedStages": "100000",  # a full store forgets even new stages, if skipped
    }
    return spark_process(settings(**options))


def execute(spark, sql, engine=outcome.SPARK):
    result = outcome.run(spark, sql, engine)
    assert isinstance(result, Answer), f"{sql}\n{result}"
    return result


def on_twins(spark, name, sql):
    """With each engine, the statement leaves the same rows in a table `{0}`. Gives the tables."""
    tables = [f"{name}_{side}" for side in ENGINES]
    for table, engine in zip(tables, ENGINES.values(), strict=True):
        execute(spark, sql.format(table), engine)
    assert_same(*(execute(spark, f"SELECT * FROM {table}") for table in tables))
    return tables


def create(spark, name, kind, properties, partitions="part"):
    table = f"ice.db.{name}" if kind == "iceberg" else name
    spec = f"USING {kind} PARTITIONED BY ({partitions}) TBLPROPERTIES ({properties})"
    execute(spark, f"CREATE TABLE {table} {spec} AS {ROWS.format(1)}")
    return table


def read_by_pyiceberg(spark, table):
    """The ids of all its rows."""
    from pyiceberg.table import StaticTable  # a GPU host lacks it

    newest = f"SELECT max_by(file, timestamp) FROM {table}.metadata_log_entries"
    rows = StaticTable.from_metadata(execute(spark, newest).rows[0][0]).scan().to_arrow()
    return sorted(rows["id"].to_pylist())
