"""Spark's own SQL query tests, with Ferro off and on. docs/testing.md describes the runner."""

import testkit  # noqa: F401  # It finds PySpark.
