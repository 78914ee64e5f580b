//! Every message, in a file for each topic.

pub mod audits;
pub mod bounds;
pub mod files;
pub mod fitting;
pub mod gates;
pub mod general;
pub mod inference;
pub mod intervals;
pub mod logs;
pub mod meanings;
pub mod online;
pub mod options;
pub mod outcomes;
pub mod output;
pub mod parts;
pub mod planning;
pub mod reading;
pub mod reviews;
pub mod rows;
pub mod shaping;
pub mod stored;
pub mod tools;
pub mod tries;
