//! Damaged files get a clear error.
