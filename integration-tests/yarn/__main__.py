"""Runs the standalone cluster's jobs under YARN.

The cluster asks for no password, so it must be in a new, empty network namespace, as
`make test-yarn` arranges.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyspark

from standalone.jobs import run_setups
from standalone.network import ip, require_own_network
from testkit import ROOT


@contextmanager
def cluster(folder: Path) -> Iterator[None]:
    jars = f"{pyspark.__path__[0]}/jars/*:{ROOT}/.tools/yarn/*"
    java = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", jars]
    command, pipe = [*java, str(Path(__file__).with_name("MiniYarn.java"))], subprocess.PIPE
    with (
        (folder / "yarn.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=log) as process,
    ):
        if b"started\n" not in (process.stdout or []):
            sys.exit(f"YARN did not start:\n{(folder / 'yarn.log').read_text()[-3000:]}")
        yield


def main() -> int:
    require_own_network("test-yarn")
    ip("link set lo up")
    with tempfile.TemporaryDirectory(prefix="ferro-yarn-") as folder, cluster(Path(folder)):
        os.environ["HADOOP_CONF_DIR"] = folder
        return run_setups(
            {
                "spark.master": "yarn",
                "spark.yarn.jars": f"local:{pyspark.__path__[0]}/jars/*",
                "spark.yarn.stagingDir": folder,
                "spark.dynamicAllocation.maxExecutors": "2",
            }
        )


if __name__ == "__main__":
    sys.exit(main())
