"""Raw JSON orders, merged into a cleaned table and summed up by day, on Delta Lake or Iceberg.

python examples/lakehouse.py delta RAW_FOLDER WAREHOUSE
"""

import argparse
from pathlib import Path

from pyspark.sql import SparkSession

import ferro

RAW = "id BIGINT, customer STRING, amount DECIMAL(12, 2), placed TIMESTAMP, version INT"

LIBRARIES = {
    "delta": {
        "spark.jars.packages": "io.delta:delta-spark_4.1_2.13:4.4.1",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    },
    "iceberg": {
        "spark.jars.packages": "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0",
    },
}


def table_in(spark: SparkSession, kind: str, warehouse: Path) -> str:
    """Creates the cleaned table, unless an earlier run has, and gives its name."""
    if kind == "delta":
        table = "delta.`{}`".format(str(warehouse.absolute() / "orders").replace("`", "``"))
    else:
        table = "lake.shop.orders"
        spark.conf.set("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
        spark.conf.set("spark.sql.catalog.lake.type", "hadoop")
        spark.conf.set("spark.sql.catalog.lake.warehouse", str(warehouse.absolute()))
    spark.sql(f"CREATE TABLE IF NOT EXISTS {table} ({RAW}) USING {kind}")
    return table


def merge(spark: SparkSession, raw: Path, table: str) -> None:
    """Keeps each order's latest version, so merging the same files again changes nothing."""
    spark.read.schema(RAW).json(str(raw)).createOrReplaceTempView("raw")
    spark.sql("""
        CREATE OR REPLACE TEMP VIEW cleaned AS
        SELECT id, lower(trim(customer)) AS customer, amount, placed, version
        FROM (
            SELECT *, row_number() OVER (PARTITION BY id ORDER BY version DESC) AS age
            FROM raw WHERE id IS NOT NULL AND placed IS NOT NULL AND amount >= 0)
        WHERE age = 1""")
    spark.sql(f"""
        MERGE INTO {table} old USING cleaned new ON old.id = new.id
        WHEN MATCHED AND new.version > old.version THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT *""")


def daily_summary(table: str) -> str:
    return f"""
        SELECT date(placed) AS day, count(*) AS orders, count(DISTINCT customer) AS customers,
               sum(amount) AS revenue
        FROM {table} GROUP BY day ORDER BY day"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", choices=LIBRARIES)
    parser.add_argument("raw", type=Path, help=f"JSON lines of {RAW}")
    parser.add_argument("warehouse", type=Path, help="the folder for the table")
    options = parser.parse_args()

    builder = SparkSession.builder.config(map=dict(LIBRARIES[options.kind]))
    spark = ferro.enable(builder).getOrCreate()
    table = table_in(spark, options.kind, options.warehouse)
    merge(spark, options.raw, table)
    spark.sql(daily_summary(table)).show()


if __name__ == "__main__":
    main()
