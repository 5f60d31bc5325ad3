"""Cuts each user's clicks into sessions, and writes a row for each session."""

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

IDLE_SECONDS = 30 * 60


def run(spark: SparkSession, source: str, target: str) -> None:
    clicks = (
        spark.read.parquet(source)
        .where(~F.col("device.is_bot"))
        .select(
            "event_id",
            "time",
            F.col("user.id").alias("user_id"),
            F.col("user.country").alias("country"),
            F.col("page.path").alias("path"),
            F.array_contains("tags", "campaign").alias("from_campaign"),
        )
    )

    history = Window.partitionBy("user_id").orderBy("time", "event_id")
    idle = F.unix_seconds("time") - F.unix_seconds(F.lag("time").over(history))
    starts_session = F.when(idle <= IDLE_SECONDS, 0).otherwise(1)
    numbered = clicks.withColumn("starts_session", starts_session).withColumn(
        "session", F.sum("starts_session").over(history)
    )

    # A list has no order of its own, so each step carries its time.
    steps = F.sort_array(F.collect_list(F.struct("time", "path")))
    sessions = numbered.groupBy("user_id", "session").agg(
        F.min("time").alias("started"),
        F.max("time").alias("ended"),
        F.min_by("country", "event_id").alias("country"),
        F.count_if("from_campaign").alias("campaign_clicks"),
        steps.getField("path").alias("paths"),
    )
    sessions.write.mode("overwrite").parquet(target)
