"""Random tables and queries, Ferro against Spark. A difference is shrunk to a small case."""

import testkit  # noqa: F401  # It finds PySpark.
