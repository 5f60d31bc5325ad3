"""Adds Ferro to the session that a builder starts.

The user's jars and plugins may come from the builder, from spark-submit or from
spark-defaults.conf, and a value on the builder would hide the other two. So nothing is set until
`getOrCreate`, which starts the JVM, lets Spark work out the settings, and only then adds to them.
"""

from __future__ import annotations

import atexit
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ferro import jars
from ferro.errors import FerroError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

PLUGIN = "io.ferro.FerroPlugin"
SHUFFLE_MANAGER = "org.apache.spark.sql.execution.ferro.ResidentShuffleManager"
DRY_RUN = "spark.ferro.dryRun"


def enable(builder: SparkSession.Builder, *, dry_run: bool = False) -> SparkSession.Builder:
    """Returns `builder`, whose `getOrCreate` now starts Spark with Ferro.

    With `dry_run`, Spark runs everything as it would alone, and at its end Ferro reports what it
    would have run. `getOrCreate` raises `FerroError` where Ferro cannot be loaded.
    """
    if not hasattr(builder, "getOrCreate"):
        raise TypeError(f"ferro.enable takes SparkSession.builder, not a {type(builder).__name__}")
    if dry_run:
        builder.config(DRY_RUN, "true")
    # Each `SparkSession.builder` is a new object, so no other builder is affected.
    vars(builder).update(getOrCreate=partial(_get_or_create, builder), create=_refuse_connect)
    return builder


def _get_or_create(builder: SparkSession.Builder) -> SparkSession:
    prepare(builder)
    return type(builder).getOrCreate(builder)


def prepare(builder: SparkSession.Builder) -> None:
    """Does all that must happen just before Spark's own `getOrCreate`."""
    options = builder._options
    if _uses_connect(options):
        _refuse_connect()

    from pyspark import SparkConf, SparkContext, __version__

    if running := SparkContext._active_spark_context:
        _check_running(dict(running.getConf().getAll()), options)
        return

    jar = jars.jar(__version__)
    SparkContext._ensure_initialized(conf=SparkConf().setAll(list(options.items())))
    _add_to_driver(SparkContext._jvm, jar)
    settings = dict(SparkConf().getAll()) | options
    all_jars, plugins = _items(settings, "spark.jars"), _items(settings, "spark.plugins")
    if not any(Path(other).match(jars.PATTERN) or other == jar.as_uri() for other in all_jars):
        builder.config("spark.jars", ",".join([*all_jars, jar.as_uri()]))
    if PLUGIN not in plugins:
        builder.config("spark.plugins", ",".join([*plugins, PLUGIN]))
    if is_dry(settings):
        atexit.register(_stop)
    elif __version__.startswith("3.") and _can_name_shuffle_manager(settings):
        builder.config("spark.shuffle.manager", SHUFFLE_MANAGER)


def _can_name_shuffle_manager(settings: dict[str, str]) -> bool:
    """Spark 3.5 creates it before any plugin, and a cluster's executors before they have jars."""
    is_local = settings.get("spark.master", "local").partition("[")[0] == "local"
    return is_local and "spark.shuffle.manager" not in settings


def _stop() -> None:
    """Left to itself, the JVM would stop, and print the report, only after Python has ended."""
    from pyspark import SparkContext

    if running := SparkContext._active_spark_context:
        running.stop()


def _uses_connect(options: dict[str, Any]) -> bool:
    import pyspark

    mode = options.get("spark.api.mode", os.environ.get("SPARK_API_MODE", ""))
    return (
        "spark.remote" in options
        or mode.lower() == "connect"
        or not {"SPARK_REMOTE", "SPARK_CONNECT_MODE_ENABLED"}.isdisjoint(os.environ)
        or not hasattr(pyspark, "SparkContext")  # the pyspark-client package
    )


def _refuse_connect() -> None:
    raise FerroError(
        "A Spark Connect client cannot load a plugin. Leave out ferro.enable, and start the server "
        f'with `ferro serve`, or with --jars "$(ferro jar)" --conf spark.plugins={PLUGIN}'
    )


def _check_running(settings: dict[str, str], options: dict[str, Any]) -> None:
    if not has_plugin(settings):
        state = "without Ferro"
    elif is_dry(settings) != is_dry(settings | options):
        state = f"with {DRY_RUN}={str(is_dry(settings)).lower()}"
    else:
        return
    raise FerroError(
        f"Spark is already running {state}, which only a new start can change. "
        "Call spark.stop() first, or use ferro.enable where the session is first made."
    )


def has_plugin(settings: dict[str, str]) -> bool:
    return PLUGIN in _items(settings, "spark.plugins")


def is_dry(settings: dict[str, str]) -> bool:
    return settings.get(DRY_RUN, "").strip().lower() == "true"


def _add_to_driver(jvm: Any, jar: Path) -> None:
    """`spark.jars` reaches the executors, but not a driver whose JVM is up."""
    loader = jvm.Thread.currentThread().getContextClassLoader()
    if not jvm.org.apache.spark.util.MutableURLClassLoader._java_lang_class.isInstance(loader):
        raise FerroError(
            "This JVM was not started by Spark's launcher, and takes no more jars. "
            f"Start it with {jar} on its class path, and set spark.plugins={PLUGIN}"
        )
    loader.addURL(jvm.java.net.URI(jar.as_uri()).toURL())


def _items(settings: dict[str, str], key: str) -> list[str]:
    return [item.strip() for item in (settings.get(key) or "").split(",") if item.strip()]
