//! The result files of other red-teaming tools, with a file for each tool. `find.rs` lists them.

mod agentdojo;
mod file;
pub mod find;
mod garak;
mod harmbench;
mod jailbreakbench;
mod promptfoo;
pub mod table;
