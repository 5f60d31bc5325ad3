"""Ferro runs unchanged Spark SQL on an NVIDIA GPU.

    spark = ferro.enable(SparkSession.builder).getOrCreate()

Modules import PySpark only inside their functions, so that `ferro doctor` works without it.
"""

from ferro.builder import enable
from ferro.dry_run import dry_run_report
from ferro.errors import FerroError
from ferro.gpu import map_in_gpu
from ferro.jars import jar

__version__ = "0.1.0"

__all__ = ["FerroError", "dry_run_report", "enable", "jar", "map_in_gpu"]
