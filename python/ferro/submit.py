"""The commands that are programs for Spark's own launcher."""

import os
import subprocess
from pathlib import Path

from ferro import jars, spark_home
from ferro.builder import PLUGIN
from ferro.errors import FerroError


def report(log: str) -> int:
    """`log` is a path, or a URL that Hadoop can open."""
    location = log if "://" in log else f"file:{Path(log).absolute()}"
    program = ["--master", "local", "--class", "io.ferro.report.Report", str(jars.jar())]
    return subprocess.run(_command([*program, location]), env=_environment()).returncode


def serve(options: list[str]) -> None:
    """Becomes a Spark Connect server. It asks for no password, so only this machine reaches it."""
    if spark_home.find().version.startswith("3."):
        raise FerroError("`ferro serve` needs Spark 4, as Spark 3.5 ships without the server.")
    defaults = ["--conf", "spark.connect.grpc.binding.address=127.0.0.1"]
    if any("spark.plugins=" in option or option.startswith("--jars") for option in options):
        raise FerroError(
            "`ferro serve` sets --jars and spark.plugins itself. To add your own, start Spark's "
            f'server with "$(ferro jar)" among its --jars and {PLUGIN} among its spark.plugins.'
        )
    ferro = ["--jars", str(jars.jar()), "--conf", f"spark.plugins={PLUGIN}"]
    server = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    command = _command([*defaults, *ferro, *options, *server, "spark-internal"])
    os.execve(command[0], command, _environment())


def _command(arguments: list[str]) -> list[str]:
    return [str(spark_home.find().folder / "bin" / "spark-submit"), *arguments]


def _environment() -> dict[str, str]:
    return os.environ | {"SPARK_HOME": str(spark_home.find().folder)}
