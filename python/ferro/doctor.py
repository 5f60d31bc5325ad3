"""Checks Java, Spark, the NVIDIA driver and the GPU, and then tries a query."""

import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ferro import jars, spark_home
from ferro.builder import PLUGIN
from ferro.errors import FerroError

JAVA_RELEASES = (17, 21)  # those that Spark supports
LEAST_DRIVER = 580
LEAST_CAPABILITY = 7.5
TIME_LIMIT_SECONDS = 300

_QUERY = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
rows = spark.sql("SELECT sum(id) FROM range(1000) GROUP BY id % 2 ORDER BY 1").collect()
assert [row[0] for row in rows] == [sum(range(0, 1000, 2)), sum(range(1, 1000, 2))], rows
print("device:", spark._jvm.System.getProperty("ferro.device"))
"""


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warn", "FAIL"]
    subject: str
    text: str
    mend: str = ""

    def __str__(self) -> str:
        line = f"{self.verdict:<5} {self.subject:<7} {self.text}"
        return f"{line}\n{'':<14}{self.mend}" if self.mend else line


def main() -> int:
    """Prints each finding. The status is 1 if any is a failure."""
    failed = False
    for finding in examine():
        print(finding, flush=True)
        failed |= finding.verdict == "FAIL"
    return int(failed)


def examine() -> Iterator[Finding]:
    software, gpu = [check_system(), check_java(), check_spark()], list(check_gpu())
    yield from software + gpu
    if all(finding.verdict != "FAIL" for finding in software):
        yield check_query(on_gpu=all(finding.verdict == "ok" for finding in gpu))


def check_system() -> Finding:
    system = f"{platform.system()} on {platform.machine()}"
    if system == "Linux on x86_64":
        return Finding("ok", "System", system)
    return Finding("FAIL", "System", system, "Ferro needs Linux on x86_64.")


def check_java() -> Finding:
    home = os.environ.get("JAVA_HOME")
    java = str(Path(home, "bin", "java")) if home else "java"
    mend = "Install Java 17 or 21 (on Debian, openjdk-17-jre-headless), and point JAVA_HOME at it."
    _, output = _run([java, "-version"])
    found = re.search(r'version "((?:1\.)?(\d+)[^"]*)"', output)
    if not found:
        return Finding("FAIL", "Java", f"{java} does not run: {_first_line(output)}", mend)
    version, release = found[1], int(found[2])
    if release in JAVA_RELEASES:
        return Finding("ok", "Java", version)
    verdict: Literal["warn", "FAIL"] = "FAIL" if release < JAVA_RELEASES[0] else "warn"
    return Finding(verdict, "Java", f"{version}, which Spark does not support", mend)


def check_spark() -> Finding:
    try:
        spark = spark_home.find()
        jar = jars.jar(spark.version)
    except FerroError as error:
        return Finding("FAIL", "Spark", str(error))
    return Finding("ok", "Spark", f"{spark.version} with Scala {spark.scala}, for {jar}")


def check_gpu() -> Iterator[Finding]:
    fields = "--query-gpu=driver_version,compute_cap,memory.free,name"
    status, output = _run(["nvidia-smi", fields, "--format=csv,noheader"])
    install = f"Install NVIDIA's driver, release {LEAST_DRIVER} or later, and restart the machine."
    gpus = re.findall(r"^(\d+)([\d.]*), (\d+\.\d+), (.*?), (.*)$", output, re.MULTILINE)
    if status is None:
        text = f"nvidia-smi does not run ({_first_line(output)}), so expect Ferro to use the CPU"
        yield Finding("warn", "Driver", text, f"{install} Give a container `--gpus all`.")
        return
    if status != 0 or not gpus:
        yield Finding("FAIL", "Driver", f"nvidia-smi says: {_first_line(output)}", install)
        return

    release, rest = gpus[0][:2]
    if int(release) >= LEAST_DRIVER:
        yield Finding("ok", "Driver", release + rest)
    else:
        yield Finding("FAIL", "Driver", f"{release}{rest} is too old", install)

    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        yield Finding("FAIL", "GPU", "CUDA_VISIBLE_DEVICES hides every GPU", "Unset it.")
        return
    any_will_do = any(float(gpu[2]) >= LEAST_CAPABILITY for gpu in gpus)
    for _, _, capability, free, name in gpus:
        text = f"{name}, compute capability {capability}, {free} free"
        need = f"Ferro needs capability {LEAST_CAPABILITY} (Turing) or later."
        if float(capability) >= LEAST_CAPABILITY:
            yield Finding("ok", "GPU", text)
        elif any_will_do:
            yield Finding("warn", "GPU", text, f"{need} Choose another with CUDA_VISIBLE_DEVICES.")
        else:
            yield Finding("FAIL", "GPU", text, need)


def check_query(on_gpu: bool) -> Finding:
    """Only a start shows whether the library loads, and has kernels for this GPU."""
    spark = spark_home.find()
    settings = {
        "spark.master": "local[1]",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.jars": jars.jar(spark.version).as_uri(),
        "spark.plugins": PLUGIN,
        "spark.ferro.strict": "true",
        "spark.ferro.device": "cuda" if on_gpu else "auto",
        "spark.ferro.memory.device": "256m",
        "spark.ferro.memory.host": "256m",
    }
    environment = {"SPARK_LOCAL_IP": "127.0.0.1", **os.environ, "SPARK_HOME": str(spark.folder)}
    environment |= dict.fromkeys(("PYSPARK_PYTHON", "PYSPARK_DRIVER_PYTHON"), sys.executable)
    with tempfile.TemporaryDirectory() as folder:
        script, properties = Path(folder, "query.py"), Path(folder, "query.conf")
        script.write_text(_QUERY)
        # In place of spark-defaults.conf, which may describe a cluster.
        properties.write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        submit = spark.folder / "bin" / "spark-submit"
        command = [str(submit), "--properties-file", str(properties), str(script)]
        status, output = _run(command, environment)

    if status == 0 and (device := re.search(r"^device: (.*?), pool", output, re.MULTILINE)):
        return Finding("ok", "Query", f"runs in Ferro, on {device[1]}")
    cause = re.search(r"^(?!\s).*?\b\w+(?:Exception|Error): (.+)", output, re.MULTILINE)
    text = cause[1] if cause else _first_line(output.strip().rpartition("\n")[2])
    is_jars_fault = re.search(r"without CUDA|\(sm_\d+\)", text)
    rebuild = "Use a jar with kernels for this GPU: `make wheel` builds for all."
    return Finding("FAIL", "Query", text, rebuild if is_jars_fault else "")


def _run(command: list[str], environment: dict[str, str] | None = None) -> tuple[int | None, str]:
    """A command's status and all its output, or None and the reason if it gives no status."""
    try:
        done = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
        )
    except OSError as error:
        return None, error.strerror or str(error)
    except subprocess.TimeoutExpired:
        return None, f"no answer in {TIME_LIMIT_SECONDS} s"
    return done.returncode, done.stdout


def _first_line(output: str) -> str:
    return output.strip().partition("\n")[0] or "no output"
