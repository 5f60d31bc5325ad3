"""Spark's own Scala test suites, unmodified, with the plugin on."""
