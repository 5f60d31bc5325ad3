"""Hadoop's mini cluster: a real resource manager and node managers, in one JVM."""
