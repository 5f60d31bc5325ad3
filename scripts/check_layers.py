"""Fails if a Scala package imports a later layer, or Rust modules import each other."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IN_SPARK = "org.apache.spark.sql.execution.ferro"

# From the bottom. A package may use those before it.
LAYERS = [
    *("io.ferro.jni", "io.ferro.shim", "io.ferro.conf", f"{IN_SPARK}.shim"),
    *("io.ferro.wire", "io.ferro.batch", "org.apache.spark.sql.catalyst.expressions.json"),
    *("io.ferro.expr.regex", "io.ferro.expr", "io.ferro.runtime", "io.ferro.lower"),
    *(f"{IN_SPARK}.shuffle", f"{IN_SPARK}.broadcast", IN_SPARK),
    *(f"{IN_SPARK}.cache", f"{IN_SPARK}.files", "org.apache.spark.sql.execution.python"),
    *("io.ferro.operators", "io.ferro.files", "io.ferro.modules"),
    *("io.ferro.files.parquet", "io.ferro.files.csv", "io.ferro.files.json", "io.ferro.files.orc"),
    "org.apache.spark.sql.delta.ferro",
    *("io.ferro.files.delta", "io.ferro.files.iceberg", "io.ferro.cache", "io.ferro.python"),
    *("io.ferro.optimizer", "io.ferro.plan", "io.ferro.dryrun", "io.ferro", "io.ferro.report"),
]


def scala_faults(sources: Path) -> Iterator[str]:
    for file in sorted(sources.rglob("*.scala")):
        text, own = file.read_text(), ".".join(file.relative_to(sources).parts[1:-1])
        if own not in LAYERS:
            yield f"{file}: give {own} a place among the layers"
            continue
        for used in re.findall(r"^import ((?:[a-z0-9]+\.)+)", text, re.MULTILINE):
            if used[:-1] in LAYERS[LAYERS.index(own) + 1 :]:
                yield f"{file}: {own} lies below {used[:-1]}, which it imports"


def rust_faults(crate: Path) -> Iterator[str]:
    """Among the modules of one folder, each stands for all that lies within it."""
    uses: dict[str, set[str]] = defaultdict(set)
    for file in crate.rglob("*.rs"):
        own = [part for part in file.relative_to(crate).with_suffix("").parts if part != "mod"]
        own = [] if own == ["lib"] else own
        code = re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]")[0])
        for used in _paths(code, own, crate):
            pairs = enumerate(zip(own, used, strict=False))
            if (fork := next((at for at, (a, b) in pairs if a != b), None)) is not None:
                uses["::".join(own[: fork + 1])].add("::".join(used[: fork + 1]))
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as cycle:
        yield f"{crate}: these modules import each other: {' <- '.join(cycle.args[1])}"


def _paths(code: str, own: list[str], crate: Path) -> Iterator[list[str]]:
    """The modules that the code names. A folder's export counts for the file that defines it."""
    for start, middle, last in re.findall(r"\b(crate|super)::((?:\w+::)*)(\{[^;]*\}|\w+)", code):
        base = [] if start == "crate" else own[:-1]
        for step in middle.split("::")[:-1]:
            base = base[:-1] if step == "super" else [*base, step]
        root = crate.joinpath(*base, "mod.rs" if base else "lib.rs")
        exports = root.read_text() if root.exists() else ""
        for name in re.findall(r"\w+", last):
            home = re.search(rf"pub use (?:self::)?(\w+)::[^;]*\b{name}\b", exports)
            yield [*base, home[1] if home else name]


def main() -> int:
    faults = list(scala_faults(ROOT / "jvm-plugin/src/main"))
    for crate in sorted(ROOT.glob("native/*/src")):
        faults += rust_faults(crate)
    print("\n".join(faults), end="\n" * bool(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
