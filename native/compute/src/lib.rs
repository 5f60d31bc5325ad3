//! Join, aggregate, sort, window and partition algorithms.
