"""Starts a master and two workers in separate network namespaces, and runs jobs on them.

It must itself be in a new, empty network namespace, as `make test-standalone` arranges.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyspark

from standalone.jobs import run_queries
from testkit import session
from testkit.process import spark_process

MASTER = "10.77.0.1"
WORKERS = ["10.77.0.2", "10.77.0.3"]
SPARK_CLASS = str(Path(pyspark.__path__[0], "bin", "spark-class"))

ENCRYPTED = {"spark.network.crypto.enabled": "true", "spark.io.encryption.enabled": "true"}
DYNAMIC = {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.initialExecutors": "2",
    "spark.dynamicAllocation.executorIdleTimeout": "5s",
    "spark.dynamicAllocation.shuffleTracking.timeout": "5s",
}
SETUPS = {"resident": DYNAMIC | ENCRYPTED, "files": DYNAMIC | {"spark.ferro.shuffle": "files"}}
SECRET = {"spark.authenticate": "true", "spark.authenticate.secret": "only for this test"}


def ip(command: str, within: list[str] | None = None) -> None:
    subprocess.run([*(within or []), "ip", *command.split()], check=True)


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
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("This changes the network: run it as `make test-standalone`.")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    common = {
        **session.TINY_DATA,
        **session.plugin(),
        **SECRET,
        "spark.master": f"spark://{MASTER}:7077",
        "spark.driver.host": MASTER,
        "spark.driver.bindAddress": MASTER,
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
    }
    faults = []
    with tempfile.TemporaryDirectory(prefix="ferro-standalone-") as folder, cluster(Path(folder)):
        for shuffle, settings in SETUPS.items():
            with spark_process(common | settings) as process:
                found = process.call(run_queries, shuffle)
            print(f"{shuffle}: {'; '.join(found) or 'right'}", flush=True)
            faults += found
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
