"""TPC-DS on plain Spark and on Ferro: generate, run, check and chart."""
