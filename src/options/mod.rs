//! The options that verbs share, and how a request's options are put together.
//!
//! An option is one field of a struct that derives `clap::Args` and `serde::Deserialize`. Its name
//! is the flag, the key in a file and the keyword in Python, and its comment is its help. Every
//! caller fills the same [`Settings`], from which each struct is then read.

mod config;
pub mod constants;
mod decode;
mod files;
pub mod fitting;
pub mod output;
pub mod reading;
mod settings;
pub mod syntax;

pub use config::Config;
#[cfg(feature = "python")]
pub use config::unused_options;
pub use files::{FilesRead, check_extensions, check_take_text};
#[cfg(any(feature = "python", test))]
pub use settings::takes;
pub use settings::{Settings, key_of};
