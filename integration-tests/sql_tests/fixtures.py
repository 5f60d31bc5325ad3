"""The session that Spark's suite gives each file: its settings, tables and functions."""

import re
from pathlib import Path

from pyspark.sql import SparkSession

from sql_tests.scripts import Script
from testkit import outcome, session

# Most queries are over constants, and these two rules would answer them before Ferro saw them.
_HIDING_RULES = ("ConstantFolding", "ConvertToLocalRelation")

_SETTINGS = {
    "spark.sql.optimizer.excludedRules": ",".join(
        f"org.apache.spark.sql.catalyst.optimizer.{rule}" for rule in _HIDING_RULES
    ),
    "spark.sql.datetime.java8API.enabled": "true",
    "spark.sql.scripting.enabled": "true",
    "spark.sql.session.timeZone": "America/Los_Angeles",
    **outcome.SPARK,
}

_MAPS = ", ".join(
    "(map({}))".format(", ".join(f"{key}, '{'abcde'[key - 1]}{row}'" for key in range(1, 7 - row)))
    for row in range(1, 6)
)
_TABLES = {
    "testdata": "SELECT CAST(id AS INT) AS key, CAST(id AS STRING) AS value FROM range(1, 101)",
    "arraydata": "SELECT arraycol, array(arraycol) AS nestedarraycol"
    " FROM VALUES (array(1, 2, 3)), (array(2, 3, 4)) AS t(arraycol)",
    "mapdata": f"SELECT * FROM VALUES {_MAPS} AS t(mapcol)",
}

_WISCONSIN = (
    "unique1 int, unique2 int, two int, four int, ten int, twenty int, hundred int, thousand int,"
    " twothousand int, fivethous int, tenthous int, odd int, even int,"
    " stringu1 string, stringu2 string, string4 string"
)
_FILES = {
    "aggtest": ("agg.data", "a int, b float"),
    "onek": ("onek.data", _WISCONSIN),
    "tenk1": ("tenk.data", _WISCONSIN),
}

# The suite defines these in Scala. Here each is another name of a built-in that does the same.
_FUNCTIONS = {"udf": "coalesce", "vol": "coalesce", "booleq": "="}


def open_session(spark: SparkSession, script: Script, folder: Path) -> SparkSession:
    """A new session with Ferro off. A table is made when the first script mentions it."""
    own = session.fork(spark)
    own._jsparkSession.setActiveSession(own._jsparkSession)
    for key, value in _SETTINGS.items():
        own.conf.set(key, value)

    words = set(re.findall(r"\w+", " ".join(s.sql for s in script.statements).lower()))
    for name in words & _TABLES.keys():
        own.sql(f"CREATE TABLE IF NOT EXISTS {name} USING parquet AS {_TABLES[name]}")
    for name in words & _FILES.keys():
        file, schema = _FILES[name]
        rows = own.read.csv(str(folder / "data" / file), schema, sep="\t")
        rows.write.saveAsTable(name, format="parquet", mode="ignore")
    for name in words & _FUNCTIONS.keys():
        _alias(own, name, _FUNCTIONS[name])

    for key, value in script.settings.items():
        own.conf.set(key, value)
    return own


def _alias(spark: SparkSession, name: str, built_in: str) -> None:
    identifier = session.jvm(spark).org.apache.spark.sql.catalyst.FunctionIdentifier
    registry = spark._jsparkSession.sessionState().functionRegistry()
    info = registry.lookupFunction(identifier(built_in)).get()
    builder = registry.lookupFunctionBuilder(identifier(built_in)).get()
    registry.registerFunction(identifier(name), info, builder)
