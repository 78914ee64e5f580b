//! The columns that a row sees: its own, the keys that led to it, and the fields around it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::outline::Outline;
use super::path::{Step, spelt};
use super::values::child;

/// The column of a row that is a single number, truth value or text.
pub const VALUE: &str = "value";

/// A path into the object at one level of the walk. The last level is the row.
#[derive(Clone)]
pub struct Origin {
    pub level: usize,
    pub path: Vec<String>,
}

pub struct Column {
    pub name: String,
    /// The nearest first.
    pub origins: Vec<Origin>,
}

impl Column {
    /// The nearest value and its level, given the object at each level. A null is a value.
    pub fn find<'a>(&self, scopes: &'a [Value]) -> Option<(usize, &'a Value)> {
        self.origins.iter().find_map(|Origin { level, path }| {
            let value = path.iter().try_fold(&scopes[*level], |at, key| child(at, key))?;
            Some((*level, value))
        })
    }
}

#[derive(Default)]
struct Columns {
    in_order: Vec<Column>,
    places: BTreeMap<String, usize>,
}

impl Columns {
    fn add(&mut self, name: String, origin: Origin) {
        let place = *self.places.entry(name.clone()).or_insert(self.in_order.len());
        if place == self.in_order.len() {
            self.in_order.push(Column { name, origins: Vec::new() });
        }
        self.in_order[place].origins.push(origin);
    }
}

fn origins(outline: &Outline, level: usize) -> impl Iterator<Item = Origin> {
    // Of two paths that spell one name, the key that has that very name wins.
    let mut paths = outline.paths();
    paths.sort_by_key(Vec::len);
    paths.into_iter().map(move |path| Origin { level, path })
}

/// `outlines` has one for each level. At the level of a `{name}` step, the scope is the key.
pub fn columns(steps: &[Step], outlines: &[Outline]) -> Vec<Column> {
    let mut columns = Columns::default();
    for (level, step) in steps.iter().enumerate() {
        if let Step::Each(name) = step {
            columns.add(name.clone(), Origin { level, path: Vec::new() });
        }
    }
    for (level, outline) in outlines.iter().enumerate().rev() {
        for origin in origins(outline, level) {
            columns.add(origin.path.join("."), origin);
        }
    }
    for (level, outline) in outlines[..steps.len()].iter().enumerate() {
        let prefix = if level == 0 { "$".to_owned() } else { spelt(&steps[..level]) };
        for origin in origins(outline, level) {
            columns.add(format!("{prefix}.{}", origin.path.join(".")), origin);
        }
    }
    // Advice to go deeper is worded from the names of columns, and needs the whole path.
    let row = &outlines[steps.len()];
    for origin in origins(row, steps.len()).filter(|origin| row.reaches_objects(&origin.path)) {
        columns.add(format!("$.{}.{}", spelt(steps), origin.path.join(".")), origin);
    }
    columns.in_order
}
