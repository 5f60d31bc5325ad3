"""Programs that time Ferro against plain Spark."""
