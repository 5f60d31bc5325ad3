"""Starts a master and two workers in separate network namespaces, and runs jobs on them.

It must itself be in a new, empty network namespace, as `make test-standalone` arranges.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyspark

from standalone.jobs import SECRET, run_setups
from standalone.network import ip, require_own_network

MASTER = "10.77.0.1"
WORKERS = ["10.77.0.2", "10.77.0.3"]
SPARK_CLASS = str(Path(pyspark.__path__[0], "bin", "spark-class"))


@contextmanager
def daemon(command: list[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    options = " ".join(f'-D{key}="{value}"' for key, value in SECRET.items())
    environment = os.environ | {"SPARK_DAEMON_JAVA_OPTS": options, "SPARK_SCALA_VERSION": "2.13"}
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=environment, stdout=out, stderr=out) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def cluster(folder: Path) -> Iterator[None]:
    for command in ("link set lo up", "link add hub type bridge", f"addr add {MASTER}/24 dev hub"):
        ip(command)
    ip("link set hub up")
    with ExitStack() as stack:
        master = [SPARK_CLASS, "org.apache.spark.deploy.master.Master", "--host", MASTER]
        stack.enter_context(daemon(master, folder / "master.log"))
        for number, address in enumerate(WORKERS):
            holder = stack.enter_context(
                daemon(["unshare", "--net", "sleep", "infinity"], folder / "holder.log")
            )
            network = Path(f"/proc/{holder.pid}/ns/net")
            while network.readlink() == Path("/proc/self/ns/net").readlink():
                time.sleep(0.01)
            within = ["nsenter", f"--net={network}"]
            ip(f"link add port{number} up master hub type veth peer name own netns {holder.pid}")
            for command in ("link set lo up", f"addr add {address}/24 dev own", "link set own up"):
                ip(command, within)
            worker = [
                *within,
                SPARK_CLASS,
                "org.apache.spark.deploy.worker.Worker",
                f"spark://{MASTER}:7077",
            ]
            worker += [
                "--host",
                address,
                "--cores",
                "1",
                "--memory",
                "2g",
                "--work-dir",
                str(folder / address),
            ]
            stack.enter_context(daemon(worker, folder / f"worker{number}.log"))
        yield


def main() -> int:
    require_own_network("test-standalone")
    with tempfile.TemporaryDirectory(prefix="ferro-standalone-") as folder, cluster(Path(folder)):
        return run_setups(
            {
                "spark.master": f"spark://{MASTER}:7077",
                "spark.driver.host": MASTER,
                "spark.driver.bindAddress": MASTER,
                "spark.cores.max": "2",
            }
        )


if __name__ == "__main__":
    sys.exit(main())
