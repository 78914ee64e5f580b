//! An Inspect log's header and samples, from an `.eval` archive or a `.json` file. Each sample is
//! cut down to a digest as it is read, so that transcripts cost no memory.

mod archive;
mod digest;
mod file;
mod meter;
mod parse;
mod recognise;
mod refusal;

pub use digest::{Completeness, Contents, Digest, Form};
pub use file::LogFile;
pub use recognise::{check_json, is_json_log};
