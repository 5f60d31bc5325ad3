"""Tries a wheel as a new user would: check_wheel.py WHEEL [REQUIREMENT...].

It audits the native library, installs the wheel in an empty environment with the requirements, and
runs the README's example there.
"""

import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

README = Path(__file__).resolve().parents[1] / "README.md"
LARGEST_JAR_MIB = 60
GLIBC_MINOR = 28


def audit(wheel: Path, folder: Path) -> None:
    """auditwheel does not look into jars, so it gets a wheel with the library beside them."""
    opened = folder / wheel.name
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(opened, "w") as target:
        for jar in (it for it in source.infolist() if it.filename.endswith(".jar")):
            if jar.file_size > LARGEST_JAR_MIB << 20:
                sys.exit(f"{jar.filename} is larger than {LARGEST_JAR_MIB} MiB.")
            with zipfile.ZipFile(source.open(jar)) as classes:
                target.writestr(f"{jar.filename}.so", classes.read("io/ferro/libferro.so"))
        libraries = "".join(f"{name},,\n" for name in target.namelist())
        for name in (it for it in source.namelist() if ".dist-info/" in it):
            target.writestr(name, libraries if name.endswith("/RECORD") else source.read(name))
    shown = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", opened], text=True)
    tag = re.search(r'platform\s+tag:\s+"manylinux_2_(\d+)_', shown)
    if not tag or int(tag[1]) > GLIBC_MINOR:
        sys.exit(f"The library needs more than manylinux_2_{GLIBC_MINOR}:\n{shown}")


def run_example(wheel: Path, requirements: list[str], folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    python = folder / "venv" / "bin" / "python"
    hidden = ("PYTHONPATH", "SPARK_HOME", "FERRO_JAR")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment["SPARK_LOCAL_IP"] = "127.0.0.1"

    def run(*arguments: str | Path) -> str:
        return subprocess.check_output([python, *arguments], cwd=folder, env=environment, text=True)

    run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", wheel, *requirements)
    shown = run("-c", README.read_text().split("```python\n")[1].split("```")[0])
    if "GpuHashAggregate" not in shown or "=166666833333" not in shown:
        sys.exit(f"The README's example did not give its sums in Ferro:\n{shown}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        audit(Path(sys.argv[1]), Path(scratch))
        run_example(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(scratch))
    print(f"{sys.argv[1]} is sound.")
