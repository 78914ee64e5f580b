//! The results that come from the games alone.

mod claims;
pub mod compare;
mod evidence;
pub(super) mod pictures;
pub mod safety;
