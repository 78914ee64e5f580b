//! A block of JSON objects to a batch of the wanted columns.

use serde::de::DeserializeSeed;

use super::records::{Block, invalid, line_of};
use super::values::{Keys, child, datum};
use crate::formats::batch::Batch;
use crate::formats::findings::{Fault, Findings};

pub struct Picker<'a> {
    paths: &'a [Vec<String>],
    wanted: &'a [usize],
    keys: Keys,
}

impl<'a> Picker<'a> {
    pub fn new(paths: &'a [Vec<String>], wanted: &'a [usize]) -> Self {
        let kept = wanted.iter().map(|&column| paths[column][0].clone()).collect();
        Self { paths, wanted, keys: Keys { kept } }
    }

    pub fn parse(&self, block: &Block, findings: &mut Findings) -> Batch {
        let mut batch = Batch::new(self.paths.len());
        for (record, line) in block.records() {
            let mut json = serde_json::Deserializer::from_slice(record);
            let object = match (&self.keys).deserialize(&mut json) {
                Ok(object) => object,
                Err(cause) => {
                    let remedy = "mend or remove the record".to_owned();
                    let line = line_of(&cause, line);
                    findings.fault(Fault { line, what: invalid(&cause), remedy });
                    continue;
                }
            };
            for &column in self.wanted {
                let value = self.paths[column].iter().try_fold(&object, |at, key| child(at, key));
                batch.push(column, &value.map(datum).unwrap_or_default());
            }
            batch.lines.push(line);
        }
        batch
    }
}
