"""Random inputs for the string functions. Each is drawn from a seeded `Random`."""
