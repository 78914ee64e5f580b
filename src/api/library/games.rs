//! Games from files and frames.
