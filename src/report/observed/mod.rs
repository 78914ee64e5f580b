//! The results that come from the games alone.

mod claims;
pub mod compare;
pub(super) mod evidence;
pub(super) mod pictures;
pub mod safety;
