//! What a scan found besides data: the account of the rows, and those that are at fault.

use super::account::Account;
use crate::error::{Error, Result};
use crate::words::count;

const FAULTS_SHOWN: usize = 5;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub line: u64,
    pub what: String,
    pub remedy: String,
}

#[derive(Default)]
pub struct Findings {
    pub account: Account,
    /// The earliest faults, in order.
    faults: Vec<Fault>,
    fault_count: usize,
}

impl Findings {
    #[cold]
    pub fn fault(&mut self, fault: Fault) {
        self.add(Self { faults: vec![fault], fault_count: 1, ..Self::default() });
    }

    pub fn add(&mut self, other: Self) {
        self.account.add(other.account);
        self.fault_count += other.fault_count;
        self.faults.extend(other.faults);
        self.faults.sort();
        self.faults.truncate(FAULTS_SHOWN);
    }

    /// The account, or an error that lists the faults. `unit` is what a row's number counts.
    pub fn into_account(self, table: &str, unit: &str) -> Result<Account> {
        if self.faults.is_empty() {
            return Ok(self.account);
        }
        let mut lines = Vec::new();
        for alike in self.faults.chunk_by(|a, b| a.remedy == b.remedy) {
            for fault in alike {
                lines.push(format!("{table} {unit} {}: {}", fault.line, fault.what));
            }
            lines.push(format!("  {}", alike[0].remedy));
        }
        let hidden = self.fault_count - self.faults.len();
        if hidden > 0 {
            lines.push(format!("and {} more like these", count(hidden, "row")));
        }
        Err(Error::input(lines.join("\n")))
    }
}
