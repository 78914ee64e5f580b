//! The rows of nested JSON.
