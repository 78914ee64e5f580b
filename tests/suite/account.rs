//! Every row is used, or skipped for a reason.
