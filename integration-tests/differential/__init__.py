"""Random tables and queries, Ferro against Spark. A difference is shrunk to a small case."""
