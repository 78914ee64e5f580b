//! Bytes to batches of typed columns.
