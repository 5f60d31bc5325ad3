"""Finds the jar. There is one for each minor version of Spark, such as `ferro-spark4.1.jar`."""

import os
from pathlib import Path

from ferro import spark_home
from ferro.errors import FerroError

PATTERN = "ferro-spark*.jar"

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds its jars. A checkout builds them into dist/.
_FOLDER = _PACKAGE / "jars" if (_PACKAGE / "jars").is_dir() else _PACKAGE.parents[1] / "dist"


def jar(spark_version: str | None = None) -> Path:
    """The jar for a version of Spark, by default the installed one. `FERRO_JAR` names another."""
    if chosen := os.environ.get("FERRO_JAR"):
        if not Path(chosen).is_file():
            raise FerroError(f"FERRO_JAR is {chosen}, which is no file. Correct it, or unset it.")
        return Path(chosen).resolve()

    spark_version = spark_version or spark_home.find().version
    jars = {path.stem.removeprefix("ferro-spark"): path for path in sorted(_FOLDER.glob(PATTERN))}
    if not jars:
        raise FerroError(f"{_FOLDER} holds no jar of Ferro's. In a checkout, run `make jar`.")
    if minor(spark_version) not in jars:
        raise FerroError(
            f"Ferro has no jar for Spark {spark_version}, only for Spark {', '.join(jars)}. "
            f"Run `pip install 'pyspark=={max(jars)}.*'`, and unset SPARK_HOME if it names another."
        )
    return jars[minor(spark_version)]


def minor(version: str) -> str:
    """`4.1` for `4.1.4`."""
    return ".".join(version.split(".")[:2])
