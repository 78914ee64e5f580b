//! One table from the same result for each category. It is the one place that reads tables.

use serde_json::Map;

use crate::message::words::{names, quoted};
use crate::render::{Block, Cell, Chart, Kind, Panel, Paragraph, Table, Value};

const APART: &str = "One result for each category, each on a scale of its own";

/// Each of the parts' paragraphs once. One that only some of them have says which.
fn merged(parts: &[(String, Table)], of: impl Fn(&Table) -> Vec<Paragraph>) -> Vec<Paragraph> {
    let mut found: Vec<(Paragraph, Vec<&str>)> = Vec::new();
    for (category, part) in parts {
        for paragraph in of(part) {
            match found.iter_mut().find(|(known, _)| *known == paragraph) {
                Some((_, categories)) => categories.push(category),
                None => found.push((paragraph, vec![category])),
            }
        }
    }
    let placed = |(paragraph, categories): (Paragraph, Vec<&str>)| {
        if categories.len() == parts.len() {
            return paragraph;
        }
        paragraph.prefixed(&format!("In {}: ", names(categories)))
    };
    found.into_iter().map(placed).collect()
}

/// Categories can differ in their method, as when only one of them needs Firth's.
fn title(parts: &[(String, Table)], of: impl Fn(&Table) -> &String) -> String {
    let mut sentences = merged(parts, |part| vec![of(part).into()]);
    sentences.push(APART.into());
    Vec::from_iter(sentences.iter().map(|sentence| &sentence[..])).join(". ")
}

fn method_title(table: &Table) -> &String {
    table.method_title.as_ref().unwrap_or(&table.title)
}

impl Table {
    /// Joins the same result for each of [`Games::categories`](crate::Games::categories).
    /// Ratings of different categories cannot be compared, so the category goes in `group`.
    pub fn of_categories(parts: Vec<(String, Table)>) -> Table {
        let Some((_, first)) = parts.first() else { return Self::default() };
        let paragraphs =
            |of: fn(&Table) -> &Vec<Paragraph>| merged(&parts, |part| of(part).clone());
        let with_warning = |mut paragraphs: Vec<Paragraph>| {
            paragraphs.extend(first.across_categories.clone());
            paragraphs
        };
        let mut whole = Self {
            title: title(&parts, method_title),
            chart_title: (first.chart_title.is_some())
                .then(|| title(&parts, |part| part.chart_title.as_ref().unwrap_or(&part.title))),
            legend: with_warning(paragraphs(|part| &part.legend)),
            cautions: with_warning(paragraphs(|part| &part.cautions)),
            chart_key: with_warning(paragraphs(|part| &part.chart_key)),
            verdict: paragraphs(|part| &part.verdict),
            columns: first.columns.clone(),
            kinds: first.kinds.clone(),
            metric: first.metric,
            states_findings: first.states_findings,
            command: first.command.clone(),
            has_failed: parts.iter().any(|(_, part)| part.has_failed),
            notes: first.notes.clone(),
            facts: first.facts.clone(),
            ..Self::default()
        };
        for (_, part) in &parts {
            whole.facts.retain(|name, value| part.facts.get(name) == Some(value));
            whole.notes.retain(|note| part.notes.contains(note));
            for (name, &kind) in part.columns.iter().zip(&part.kinds) {
                whole.place_of(name, kind);
            }
        }
        // A long part has no blocks, so people see the rows of all.
        let has_long_part = parts.iter().any(|(_, part)| part.long.is_some());
        let shared_notes = whole.notes.clone();
        let mut facts = Map::new();
        for (category, mut part) in parts {
            part.notes.retain(|note| !shared_notes.contains(note));
            facts.insert(category.clone(), std::mem::take(&mut part.facts).into());
            whole.append(&category, part);
        }
        if has_long_part {
            whole.blocks.clear();
        }
        whole.fact("categories", facts.into());
        whole
    }

    /// Where a column is. One that the table lacks is added.
    fn place_of(&mut self, name: &str, kind: Kind) -> usize {
        self.columns.iter().position(|known| known == name).unwrap_or_else(|| {
            self.columns.push(name.to_owned());
            self.kinds.push(kind);
            self.columns.len() - 1
        })
    }

    fn append(&mut self, category: &str, part: Table) {
        let group = self.place_of("group", Kind::Text);
        let columns = part.columns.iter().zip(part.kinds);
        let places: Vec<usize> = columns.map(|(name, kind)| self.place_of(name, kind)).collect();
        for values in part.long.map_or(part.rows, |long| long.collected()) {
            let mut row = vec![Value::Empty; self.columns.len()];
            for (&place, value) in places.iter().zip(values) {
                row[place] = value;
            }
            row[group] = match row[group].as_str() {
                Some(own) => format!("{category}/{own}").value(),
                None => category.value(),
            };
            self.rows.push(row);
        }
        for note in part.notes {
            self.notes.push(note.within(format!("in {}", quoted(category))));
        }
        for block in part.blocks {
            self.blocks.push(Block { heading: format!("{category}: {}", block.heading), ..block });
        }
        let Some(Chart::Intervals { panels, measure, series }) = part.chart else { return };
        let chart =
            self.chart.get_or_insert(Chart::Intervals { panels: Vec::new(), measure, series });
        if let Chart::Intervals { panels: all, .. } = chart {
            for panel in panels {
                all.push(Panel { title: format!("{category}: {}", panel.title), ..panel });
            }
        }
    }
}
