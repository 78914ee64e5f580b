//! What `check` and `table` report.
