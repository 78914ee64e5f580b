//! Versioned files: saved fits and online state.
//!
//! The structs that are stored are apart from those the program works with, so that
//! refactoring cannot change a format. What a file holds as an array, so that a million of them do
//! not repeat their keys, is a tuple here.

pub mod arena_json;
mod atomic;
mod envelope;
pub mod fit;
mod games;
mod runs;
pub mod state;

#[cfg(feature = "python")]
pub use atomic::write_file;
pub use atomic::{buffered, folder_of, stream_file};
pub use games::without_folders;
