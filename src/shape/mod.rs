//! Rows to rows.
