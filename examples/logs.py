"""Parses a web server's CSV log, and writes the traffic of each hour, endpoint and browser."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

COLUMNS = "time STRING, address STRING, request STRING, status INT, millis INT, agent STRING"


def run(spark: SparkSession, source: str, target: str) -> None:
    requests = spark.read.csv(source, schema=COLUMNS).select(
        F.date_trunc("hour", F.to_timestamp("time", "dd/MMM/yyyy:HH:mm:ss")).alias("hour"),
        F.regexp_extract("request", r"^([A-Z]+) ", 1).alias("method"),
        F.regexp_extract("request", r" /api/v\d+/([a-z]+)", 1).alias("endpoint"),
        F.split("agent", "/")[0].alias("browser"),
        "address",
        "status",
        "millis",
    )
    traffic = requests.groupBy("hour", "method", "endpoint", "browser").agg(
        F.count("*").alias("requests"),
        F.count_if(F.col("status") >= 500).alias("errors"),
        F.approx_count_distinct("address").alias("clients"),
        F.avg("millis").alias("mean_millis"),
        F.max("millis").alias("most_millis"),
    )
    traffic.write.mode("overwrite").parquet(target)
