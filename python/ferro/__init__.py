"""Ferro runs unchanged Spark SQL on an NVIDIA GPU.

    spark = ferro.enable(SparkSession.builder).getOrCreate()

Modules import PySpark only inside their functions, so that `ferro doctor` works without it.
"""

from importlib import import_module
from types import ModuleType

from ferro.builder import enable
from ferro.dry_run import dry_run_report
from ferro.errors import FerroError
from ferro.gpu import gpu_group, map_in_gpu
from ferro.jars import jar
from ferro.udfs import udf

__version__ = "0.1.0"

__all__ = ["FerroError", "dry_run_report", "enable", "gpu_group", "jar", "map_in_gpu", "udf"]


def __getattr__(name: str) -> ModuleType:
    """These two do import PySpark, so they wait for their first use."""
    if name in ("graph", "raster"):
        return import_module(f"ferro.{name}")
    raise AttributeError(f"module 'ferro' has no attribute {name!r}")
