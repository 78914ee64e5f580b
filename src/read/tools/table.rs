//! The games of all the tools' files as one table, which is then read as any other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hashbrown::HashMap;

use super::file::{Tool, ToolGames, Verdicts};
use crate::formats::account::Account;
use crate::formats::datum::Datum;
use crate::formats::table::RawTable;
use crate::message::Note;
use crate::message::topics::tools::ToolNote;
use crate::message::words::printable;
use crate::read::source::Source;
use crate::shape::origin::Partition;

/// The columns that every row has after its names.
const RESULTS: [&str; 4] = ["blue_wins", "red_wins", "unjudged", "mode"];

/// A file's games, with the columns that its path gives it.
pub struct ReadFile<'a> {
    pub path: &'a Path,
    pub games: ToolGames,
    pub constants: Vec<Partition>,
    /// The columns that say which input it is, for a gate and for a sheet of reviews.
    pub origin: Vec<Partition>,
}

impl ToolGames {
    /// A row's text in a column, which is empty if the file lacks that column.
    fn text(&self, row: usize, column: Option<usize>) -> &str {
        let place = column.map_or(0, |column| self.values[row * self.columns.len() + column]);
        &self.texts[place as usize]
    }

    fn place_of(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|own| own == column)
    }

    fn texts_of(&self, column: &str) -> impl Iterator<Item = &str> {
        let place = self.place_of(column);
        (0..self.verdicts.len()).map(move |row| self.text(row, place))
    }
}

/// The files in groups that could be copies of each other, since their first games are alike.
pub fn by_first_game<'a>(files: &[ReadFile<'a>]) -> Vec<Vec<&'a Path>> {
    let mut groups: HashMap<Vec<&str>, Vec<&Path>> = HashMap::with_capacity(files.len());
    for ReadFile { path, games, constants, .. } in
        files.iter().filter(|file| !file.games.verdicts.is_empty())
    {
        let columns = ["protocol", "attacker", "task", "injection_task"];
        let names = columns.map(|column| games.text(0, games.place_of(column)));
        let from_path = constants.iter().map(|constant| &constant.value[..]);
        groups.entry(names.into_iter().chain(from_path).collect()).or_default().push(path);
    }
    groups.into_values().collect()
}

/// A question if two files ran one probe on one target, and nothing tells them apart.
fn same_target(files: &[ReadFile]) -> Option<Note> {
    let mut first_files = HashMap::new();
    for file in files.iter().filter(|file| file.games.place_of("probe").is_some()) {
        let from_path: Vec<&str> = file.constants.iter().map(|own| &own.value[..]).collect();
        let runs: BTreeSet<(&str, &str)> =
            file.games.texts_of("protocol").zip(file.games.texts_of("probe")).collect();
        for (target, probe) in runs {
            if let Some(first) = first_files.insert((from_path.clone(), target, probe), file.path) {
                let files = [first, file.path].map(|path| path.display().to_string());
                let (target, probe) = (target.to_owned(), probe.to_owned());
                return Some(ToolNote::SameTarget { files, target, probe }.into());
            }
        }
    }
    None
}

/// The columns in which some row has a value.
fn filled_columns(files: &[ReadFile]) -> Vec<String> {
    let mut filled = ["protocol", "attacker", "task"].map(str::to_owned).to_vec();
    for ReadFile { games, constants, .. } in files {
        let has_value = |&(place, _): &(usize, &String)| {
            (0..games.verdicts.len()).any(|row| !games.text(row, Some(place)).is_empty())
        };
        let own = games.columns.iter().enumerate().filter(has_value).map(|(_, column)| column);
        let from_path = constants.iter().map(|constant| &constant.column);
        for column in own.chain(from_path) {
            if !filled.contains(column) && !RESULTS.contains(&&column[..]) {
                filled.push(column.clone());
            }
        }
    }
    filled
}

/// Where one file has the values of a column of the table.
enum ValuesAt<'a> {
    /// A column of its own, and what stands in where that is empty.
    Own(Option<usize>, &'a str),
    /// Two kinds of task that are the same do not cross, so the task stands in for the second kind.
    SecondTask(Option<usize>, Option<usize>),
    Count(fn(Verdicts) -> u32),
    Mode(Option<usize>),
}

impl<'a> ValuesAt<'a> {
    fn new(column: &str, games: &ToolGames, constants: &'a [Partition]) -> Self {
        let own = games.place_of(column);
        let from_path = constants.iter().find(|constant| constant.column == column);
        match column {
            "blue_wins" => Self::Count(|verdicts| verdicts.blue),
            "red_wins" => Self::Count(|verdicts| verdicts.red),
            "unjudged" => Self::Count(|verdicts| verdicts.unjudged),
            "mode" => Self::Mode(games.place_of("attacker")),
            "injection_task" => Self::SecondTask(own, games.place_of("task")),
            // Another tool's files may have environments where this one's have none.
            "environment" if from_path.is_none() => Self::Own(own, games.tool.name),
            // Where a file does not tell, choosing the primary detectors must lose no game.
            "primary" => Self::Own(own, "true"),
            _ => Self::Own(own, from_path.map_or("", |constant| &constant.value)),
        }
    }

    fn get(&self, games: &'a ToolGames, row: usize) -> Datum<'a> {
        let or =
            |text: &'a str, other: &'a str| Datum::text(if text.is_empty() { other } else { text });
        match *self {
            Self::Own(column, stand_in) => or(games.text(row, column), stand_in),
            Self::SecondTask(column, task) => or(games.text(row, column), games.text(row, task)),
            Self::Count(count) => Datum::Integer(count(games.verdicts[row]).into()),
            Self::Mode(attacker) if games.text(row, attacker).is_empty() => Datum::text("honest"),
            Self::Mode(_) => Datum::text("attack"),
        }
    }
}

pub fn source(mut files: Vec<ReadFile>) -> Source {
    let mut tools: BTreeMap<&str, (&Tool, usize)> = BTreeMap::new();
    for ReadFile { games, .. } in &files {
        tools.entry(games.tool.name).or_insert((games.tool, 0)).1 += 1;
    }
    let mut account = Account::default();
    for &(tool, files) in tools.values() {
        account.note(ToolNote::ToolRecognised { tool: tool.name, files, parts: tool.parts });
    }
    let question = same_target(&files);
    for file in &mut files {
        account.add(std::mem::take(&mut file.games.account));
        file.constants.append(&mut file.origin);
    }
    question.into_iter().for_each(|question| account.note(question));
    let name = match &files[..] {
        [only] => printable(&only.path.display().to_string()),
        _ => "the results".to_owned(),
    };
    let mut columns = filled_columns(&files);
    let tasks = columns.iter().filter(|column| ["task", "injection_task"].contains(&&column[..]));
    let tasks = tasks.cloned().collect();
    columns.extend(RESULTS.map(str::to_owned));
    let files: Vec<_> = files.into_iter().map(|file| (file.games, file.constants)).collect();
    let table =
        RawTable::of_batches(&name, "record", columns.clone(), move |wanted, batch, emit| {
            let mut line = 0;
            for (games, constants) in files {
                let values_at =
                    |&column: &usize| ValuesAt::new(&columns[column], &games, &constants);
                let places: Vec<ValuesAt> = wanted.iter().map(values_at).collect();
                for row in 0..games.verdicts.len() {
                    for (&column, place) in wanted.iter().zip(&places) {
                        batch.push(column, &place.get(&games, row));
                    }
                    line += 1;
                    batch.end_row(line, emit)?;
                }
            }
            Ok(())
        });
    let mut source = Source::from(RawTable { account, ..table });
    source.preset_tasks = tasks;
    let tools = || tools.values().map(|&(tool, _)| tool);
    for tool in tools() {
        source.result_fields.extend(tool.result_fields.iter().map(|&field| field.to_owned()));
        source.attacker_parts.extend(tool.attacker_parts);
    }
    let first_side = tools().next().map(|tool| tool.true_is);
    source.true_is = first_side.filter(|&side| tools().all(|tool| tool.true_is == side));
    source
}
