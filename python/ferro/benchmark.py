"""`ferro tpcds`: the checkout's `python -m tpcds`, with folders that suit an installed package."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from ferro import jars
from ferro.errors import FerroError

_PACKAGE = Path(__file__).resolve().parent
# A wheel keeps `tpcds` and `testkit` off the import path, as other packages may have those names.
_BUNDLED = _PACKAGE / "_bundled"


def main(arguments: list[str]) -> int:
    if find_spec("matplotlib") is None:
        raise FerroError("The benchmark needs more: run `pip install matplotlib tpcgen-cli==4.0.0`")
    sys.path.insert(0, str(_BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parents[1]))
    from tpcds import __main__ as tpcds

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    places = tpcds.Places(jars.jar(), cache / "ferro" / "tpcds", Path("tpcds-results"))
    return tpcds.main("ferro tpcds", arguments, places)
