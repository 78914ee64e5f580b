//! What is kept of a log.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::formats::json::values::spelling;

/// The form in which a sample comes.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Summary,
    Whole,
}

/// Whether a digest has all that was wanted of its sample.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    #[default]
    Complete,
    /// The whole sample is read if the archive has it.
    Doubtful,
    /// The summary left out something that is needed.
    Abridged,
}

/// What is kept of a sample.
pub trait Digest {
    fn completeness(&self) -> Completeness;
}

/// Takes the header as far as it is known, and a sample.
pub type Digester<'a, D> = &'a dyn Fn(&Value, &Value, Form) -> D;

pub struct Contents<D> {
    pub header: Value,
    /// By member name, so that the last of one id and epoch counts.
    pub samples: BTreeMap<String, D>,
}

pub fn member_name(sample: &Value) -> String {
    format!("samples/{}_epoch_{}.json", spelling(&sample["id"]), spelling(&sample["epoch"]))
}
