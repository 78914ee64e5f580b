//! The results of a fit, as tables.
