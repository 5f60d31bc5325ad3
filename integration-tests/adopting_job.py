"""A user's job, for test_adopting.py. It starts Spark three times in one JVM, and prints JSON."""

import json
import re
import sys
from pathlib import Path

from pyspark.sql import SparkSession

import ferro

JOIN = """
    SELECT a.id % 3 AS k, sum(b.id) FROM range(1000) a JOIN range(500) b ON a.id = b.id * 2
    GROUP BY 1 ORDER BY 1"""


def observe(spark):
    frame = spark.sql(JOIN)
    rows = frame.collect()
    plan = frame._jdf.queryExecution().executedPlan().toString()
    loader = spark._jvm.Thread.currentThread().getContextClassLoader()
    maps = Path(f"/proc/{spark._jvm.ProcessHandle.current().pid()}/maps").read_text()
    return {
        "rows": rows,
        "plan": re.sub(r"#\d+|plan_id=\d+", "", plan),
        "settings": dict(spark.sparkContext.getConf().getAll()),
        "has_users_jar": loader.getResource("users-resource") is not None,
        "has_library": "libferro" in maps,
    }


def refusal(builder):
    try:
        builder.getOrCreate()
    except ferro.FerroError as error:
        return str(error)


seen = {}

# The JVM starts without Ferro's jar, as under spark-submit or in a notebook.
spark = SparkSession.builder.getOrCreate()
seen["plain"] = observe(spark)
seen["refusal"] = refusal(ferro.enable(SparkSession.builder))
spark.stop()

builder = ferro.enable(SparkSession.builder.config("spark.ferro.strict", "true"), dry_run=True)
spark = builder.config("spark.ferro.memroy.device", "1g").getOrCreate()
seen["dry"] = observe(spark)
seen["first_report"] = ferro.dry_run_report(spark)
spark.conf.set("spark.ferro.enable", "false")
spark.conf.set("spark.ferro.shuffle", "files")
spark.sql("SELECT input_file_name() FROM range(2)").collect()
for _ in range(2):
    spark.sql("SELECT TRANSFORM(id) USING 'cat' AS (line) FROM range(0, 2, 1, 1)").collect()
spark.conf.set("spark.ferro.strict", "false")  # under which Spark would take the whole operator
spark.sql("SELECT xpath_int(concat('<a>', id, '</a>'), 'a') FROM range(2)").collect()
seen["report"] = ferro.dry_run_report(spark)
spark.stop()

builder = ferro.enable(ferro.enable(SparkSession.builder))
spark = builder.config("spark.jars", sys.argv[1]).getOrCreate()
seen["real"] = observe(spark)
seen["is_same_session"] = ferro.enable(SparkSession.builder).getOrCreate() is spark
seen["dry_refusal"] = refusal(ferro.enable(SparkSession.builder, dry_run=True))
spark.stop()

print(json.dumps(seen))
