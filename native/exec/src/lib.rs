//! Runs a plan: operators, exchange stores and metrics.
