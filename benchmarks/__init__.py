"""Programs that time Ferro against plain Spark."""

import testkit  # noqa: F401  # It finds PySpark.
