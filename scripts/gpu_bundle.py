"""Packs all that a GPU host needs to test and time Ferro: gpu_bundle.py CARGO_MESSAGES ARCHIVE."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JAR = "dist/ferro-spark4.1.jar"
FOLDERS = ["python", "testkit", "tpcds", "examples", "benchmarks", "integration-tests", "scripts"]
FETCHED = [".tools/tpcds/queries", ".tools/sql-tests"]
SIZE_LIMIT_MIB = 50


def binaries(cargo_messages: Path) -> Iterator[tuple[Path, str]]:
    """Each test and benchmark that cargo built, with its place in the bundle."""
    for message in map(json.loads, cargo_messages.read_text().splitlines()):
        if not message.get("executable"):
            continue
        binary, name = Path(message["executable"]), message["target"]["name"]
        if message["profile"]["test"]:
            if count_tests(binary):
                yield binary, f"tests/{Path(message['manifest_path']).parent.name}-{name}"
        elif name.startswith("bench_"):
            yield binary, f"benchmarks/{name}"


def count_tests(binary: Path) -> int:
    return subprocess.check_output([binary, "--list"], text=True).count(": test\n")


def store_uncompressed(jar: Path, copy: Path) -> None:
    """Lets xz see the library, whose kernels the test binaries repeat."""
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name))


def main(cargo_messages: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Path(scratch, "gpu-bundle")
        for folder in ("dist", "tests"):
            (bundle / folder).mkdir(parents=True)
        for folder in FOLDERS + FETCHED:
            shutil.copytree(ROOT / folder, bundle / folder, ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copy(ROOT / "pyproject.toml", bundle)
        shutil.copy(ROOT / "scripts" / "run-on-gpu.sh", bundle / "run.sh")
        store_uncompressed(ROOT / JAR, bundle / JAR)
        for binary, place in binaries(cargo_messages):
            subprocess.run(["strip", "-o", bundle / place, binary], check=True)
        # A fast level, with a dictionary that spans several binaries.
        xz = "xz --threads=1 --lzma2=preset=2,dict=128MiB"
        tar = ["tar", "--sort=name", "-I", xz, "-C", scratch, "-cf", str(archive), bundle.name]
        subprocess.run(tar, check=True)
    size = archive.stat().st_size / 2**20
    print(f"{archive}: {size:.1f} MiB")
    if size >= SIZE_LIMIT_MIB:
        sys.exit(f"The bundle must stay under {SIZE_LIMIT_MIB} MiB")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
