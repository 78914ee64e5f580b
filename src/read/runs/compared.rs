//! Honest runs that belong to one value of a compared column, such as one week.

use std::collections::BTreeSet;

use super::collect::{JOINT, Runs};
use crate::data::Rows;

impl Runs {
    /// Matches honest runs on each compared column in which some of them share a value with an
    /// attack. In any other, such as `attacker`, they serve every value. Where they are matched, a
    /// value that only they have is recorded as lost.
    pub(super) fn match_on_compared(&mut self, rows: &mut Rows) {
        for (column, (name, is_matched)) in self.compared.iter().enumerate() {
            let values = |is_attack: bool| -> BTreeSet<u32> {
                let runs = self.runs.iter().filter(|run| run.attempt.is_some() == is_attack);
                let values = runs.filter_map(|run| run.compared.get(column).copied());
                values.filter(|&value| !self.names.name(value).is_empty()).collect()
            };
            let attacked = values(true);
            let honest = values(false);
            if honest.is_disjoint(&attacked) {
                continue;
            }
            for &value in honest.difference(&attacked) {
                rows.lose(name, self.names.name(value), "it has only honest runs");
            }
            for run in self.runs.iter_mut().filter(|_| !is_matched) {
                let value = run.compared.get(column).map_or("", |&value| self.names.name(value));
                let variant = [self.names.name(run.variant), value].join(JOINT);
                run.variant = self.names.number(&variant);
            }
        }
    }
}
