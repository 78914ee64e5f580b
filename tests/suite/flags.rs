//! Each flag has its effect, or a warning that it has none.
