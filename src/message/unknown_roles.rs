//! The error for a table whose players or outcome cannot be told: its columns, and what to try.

use super::caller::{Caller, Flag, Invocation};
use super::define::{Words, say};
use super::words::{count, printable, quoted};

const MOST_COLUMNS: usize = 60;
const MOST_VALUES: usize = 3;
const LONGEST_VALUE: usize = 24;

/// A part that some column must play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NeededPart {
    Players,
    Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShownColumn {
    pub name: String,
    /// `None` if they may not be shown.
    pub values: Option<Vec<String>>,
}

impl ShownColumn {
    fn line(&self) -> String {
        let cut = |value: &String| {
            let head: String = value.chars().take(LONGEST_VALUE).collect();
            printable(&head) + if head.len() < value.len() { "…" } else { "" }
        };
        let values = match self.values.as_deref() {
            None => "(not shown)".to_owned(),
            Some([]) => "(empty)".to_owned(),
            Some(values) => {
                let first: Vec<String> = values.iter().take(MOST_VALUES).map(cut).collect();
                first.join(", ") + if values.len() > MOST_VALUES { ", …" } else { "" }
            }
        };
        format!("  {}: {values}", quoted(&self.name))
    }
}

/// The options that would probably read the table.
#[derive(Clone, Debug, PartialEq)]
pub struct RoleGuess {
    pub flags: Vec<Flag>,
    /// The column of who won, if it is a guess which side's wins it holds.
    pub outcome: Option<String>,
}

/// What the user ran, with these options in place of any of the same names.
fn attempt(mut invocation: Invocation, added: &[Flag]) -> Invocation {
    // One pool has ratings, and no safety.
    if invocation.verb == "safety" && added.iter().any(|flag| flag.name() == "pair") {
        invocation.verb = "fit".to_owned();
    }
    invocation.flags.retain(|flag| added.iter().all(|new| new.name() != flag.name()));
    invocation.flags.extend_from_slice(added);
    invocation
}

#[derive(Clone, Debug, PartialEq)]
pub struct UnknownRoles {
    pub table: String,
    pub part: NeededPart,
    pub columns: Vec<ShownColumn>,
    /// The path of the records whose columns those are, if the games seem to lie deeper.
    pub records: Option<String>,
    pub guess: Option<RoleGuess>,
    pub invocation: Option<Invocation>,
}

impl UnknownRoles {
    pub fn new(table: &str, part: NeededPart) -> Self {
        let table = table.to_owned();
        Self { table, part, columns: Vec::new(), records: None, guess: None, invocation: None }
    }

    fn remedy(&self, to: Caller) -> String {
        let [blue, red, outcome, blue_wins, red_wins] =
            ["blue", "red", "outcome", "blue-wins", "red-wins"].map(|name| to.flag(name));
        match self.part {
            NeededPart::Players => format!(
                "name the sides with {blue} and {red}, or one pool with {}",
                to.set("pair", "A,B")
            ),
            NeededPart::Outcome => format!(
                "name a column of labels with {outcome}, or of wins with {blue_wins} or {red_wins}"
            ),
        }
    }

    pub(super) fn words(&self, to: Caller) -> Words {
        let part = if self.part == NeededPart::Players { "the players" } else { "the outcome" };
        let columns = match &self.records {
            None => "its columns are".to_owned(),
            Some(path) => format!("with {} its columns would be", to.set("records", path)),
        };
        let mut words =
            say!("{} has no column that is recognised as {part}; {columns}", self.table);
        words.advice.extend(self.columns.iter().take(MOST_COLUMNS).map(ShownColumn::line));
        if self.columns.len() > MOST_COLUMNS {
            let more = count(self.columns.len() - MOST_COLUMNS, "other");
            words = words.advice(format!("  and {more}"));
        }
        words = words.advice(self.remedy(to));
        let Some(RoleGuess { flags, outcome }) = &self.guess else { return words };
        let check = match outcome {
            Some(column) => format!("check which side won by {}, and try", quoted(column)),
            None => "check it, and try".to_owned(),
        };
        let attempt = match &self.invocation {
            Some(invocation) => to.call(&attempt(invocation.clone(), flags)),
            None => to.spell_all(flags),
        };
        words.advice(format!("this is a guess, so {check}:")).advice(format!("  {attempt}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_python_the_command_is_a_call() {
        let call = |paths: &[&str]| {
            let paths = paths.iter().map(|&path| path.to_owned()).collect();
            let flags = vec![Flag::set("records", "a"), Flag::Switch("matchups")];
            let added = [Flag::set("records", "a.b"), Flag::set("red-wins", "score>=5")];
            Caller::Python
                .call(&attempt(Invocation { verb: "safety".to_owned(), paths, flags }, &added))
        };
        let keywords = r#"matchups=True, records="a.b", red_wins="score>=5""#;
        assert_eq!(call(&[]), format!("arenafit.safety(data, {keywords})"));
        assert_eq!(call(&["t.json"]), format!(r#"arenafit.safety("t.json", {keywords})"#));
    }
}
