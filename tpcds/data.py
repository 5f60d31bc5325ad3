"""Generates the tables. Several commands at once may share one folder."""

import fcntl
import math
import shutil
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import SparkSession

PARTITION_COLUMNS = {
    "catalog_returns": "cr_returned_date_sk",
    "catalog_sales": "cs_sold_date_sk",
    "inventory": "inv_date_sk",
    "store_returns": "sr_returned_date_sk",
    "store_sales": "ss_sold_date_sk",
    "web_returns": "wr_returned_date_sk",
    "web_sales": "ws_sold_date_sk",
}


def create_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """Unless `folder` exists, has `fill` write a draft, which takes its name when complete."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Writing {folder}", flush=True)
            draft = Path(f"{folder}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            fill(draft)
            draft.rename(folder)


def generate(scale: float, folder: Path) -> None:
    beside_python = shutil.which("tpcgen-cli", path=sysconfig.get_path("scripts"))
    generator = beside_python or shutil.which("tpcgen-cli")
    if generator is None:
        raise FileNotFoundError("tpcgen-cli is missing: run `pip install tpcgen-cli==4.0.0`")
    files = 1 if scale <= 1 else 4 ** math.ceil(math.log10(scale) + 1)  # SF10: 16, SF100: 64
    options = [f"--scale-factor={scale:g}", f"--parts={files}", "--row-group-bytes=128MB"]
    subprocess.run([generator, "tpcds", "parquet", *options, f"--output-dir={folder}"], check=True)


def tables(folder: Path) -> dict[str, Path]:
    """Each table is a folder or a single Parquet file."""
    return {path.stem: path for path in folder.iterdir()}


def partition_by_date(spark: SparkSession, source: Path, folder: Path) -> None:
    """Rewrites the fact tables in `source` with a folder for each day and one file in it."""
    for table, column in PARTITION_COLUMNS.items():
        rows = spark.read.parquet(str(tables(source)[table]))
        rows.repartition(column).write.partitionBy(column).parquet(str(folder / table))
