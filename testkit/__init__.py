"""Runs SQL on plain Spark and on Ferro and compares the outcomes, for the tests and for TPC-DS.

Where pip has installed no PySpark, importing this package finds the one in `SPARK_HOME`.
"""

import importlib.util
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

if importlib.util.find_spec("pyspark") is None:
    if "SPARK_HOME" not in os.environ:
        sys.exit("PySpark is missing: use .tools/venv/bin/python (`make tools`), or set SPARK_HOME")
    sys.path += map(str, Path(os.environ["SPARK_HOME"], "python", "lib").glob("*.zip"))
