"""Keeps the latest version of each order, and replaces those days of a partitioned table."""

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F


def run(spark: SparkSession, source: str, target: str) -> None:
    changes = spark.read.parquet(source).withColumn("day", F.to_date("ordered_at"))

    # One task for each day, and so one file.
    versions = Window.partitionBy("day", "order_id").orderBy(F.desc("changed_at"), "change_id")
    orders = (
        changes.repartition("day")
        .withColumn("age", F.row_number().over(versions))
        .where((F.col("age") == 1) & (F.col("status") != "deleted"))
        .withColumn("email", F.lower(F.trim("email")))
        .drop("age", "change_id")
    )
    (
        orders.write.mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .partitionBy("day")
        .parquet(target)
    )
