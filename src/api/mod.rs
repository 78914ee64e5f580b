//! One typed request for each verb, and running it.

pub mod library;
pub mod replay;
