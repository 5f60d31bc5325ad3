"""Puts the jars into the wheel, and the benchmark.

`FERRO_JAR` names a ready jar, or a folder of them. Without it, `make jars` builds them.
"""

import os
import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PATTERN = "ferro-spark*.jar"
BENCHMARK = ["tpcds", "testkit"]
TOOLS = ["make", "python", "rust", "c++", "jdk", "maven"]
WAY_OUT = "Or install a wheel that `make wheel` built elsewhere, or set FERRO_JAR to a ready jar."


class JarHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # which takes the checkout's dist/ as it is
            return
        files = build_data["force_include"]
        ready = os.environ.get("FERRO_JAR")
        for jar in given(Path(ready)) if ready else build(Path(self.root)):
            files[str(jar)] = f"ferro/jars/{jar.name}"
        for package in BENCHMARK:
            for source in Path(self.root, package).glob("*.py"):
                files[str(source)] = f"ferro/_bundled/{package}/{source.name}"
        # The jar holds a native library, which any Python can use. The linker picks its glibc.
        build_data.update(pure_python=False, tag=f"py3-none-manylinux_2_28_{platform.machine()}")


def given(path: Path) -> list[Path]:
    return [checked(jar) for jar in sorted(path.glob(PATTERN)) or [path]]


def checked(jar: Path) -> Path:
    if not zipfile.is_zipfile(jar):
        sys.exit(f"FERRO_JAR is {jar}, which is no jar. Give an absolute path.")
    if not re.fullmatch(r"ferro-spark\d+\.\d+\.jar", jar.name):
        sys.exit(
            f"FERRO_JAR is {jar}, but its name must say its Spark, as ferro-spark4.1.jar does."
        )
    return jar.absolute()


def build(root: Path) -> list[Path]:
    if sys.platform != "linux":
        sys.exit("Ferro builds and runs only on Linux.")
    # `make` fills a virtual environment of its own, which must not see that of pip's build.
    hidden = ("PYTHONPATH", "PYTHONNOUSERSITE", "PIP_BUILD_TRACKER")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    if subprocess.run(["bash", "scripts/require", *TOOLS], cwd=root, env=environment).returncode:
        sys.exit(f"Ferro's jar cannot be built without what is missing above. {WAY_OUT}")
    if subprocess.run(["make", "jars"], cwd=root, env=environment).returncode:
        sys.exit(f"`make jars` failed, for the reason above. Mend that. {WAY_OUT}")
    return sorted(root.glob(f"dist/{PATTERN}"))
