//! Workbooks, archives, Parquet and Arrow.
