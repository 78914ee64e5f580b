//! Reshaping a table, and choosing its rows.
