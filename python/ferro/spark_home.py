"""The Spark that PySpark would start, found without importing it or starting a JVM."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ferro.errors import FerroError


@dataclass(frozen=True)
class SparkHome:
    folder: Path
    version: str
    scala: str


def find() -> SparkHome:
    if chosen := os.environ.get("SPARK_HOME"):
        folder, mend = Path(chosen), "Correct SPARK_HOME, or unset it."
    elif (package := find_spec("pyspark")) and package.origin:
        folder, mend = Path(package.origin).parent, "Install `pyspark`, not `pyspark-client`."
    else:
        raise FerroError("Spark is missing. Run `pip install 'pyspark==4.1.*'`, or set SPARK_HOME.")
    for core in folder.glob("jars/spark-core_*-*.jar"):
        scala, _, version = core.stem.removeprefix("spark-core_").partition("-")
        return SparkHome(folder, version, scala)
    raise FerroError(f"{folder} holds no Spark, as it lacks jars/spark-core_*.jar. {mend}")
