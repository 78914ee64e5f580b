//! Running the command in a folder of its own, and reading what it wrote.

pub mod imports;
pub mod twin;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use arenafit::{Table, Value};
use rand::SeedableRng;
pub use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub const ELO: f64 = 400.0 / std::f64::consts::LN_10;

pub type Row = BTreeMap<String, String>;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

pub fn rows_of(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is no number in {row:?}"))
}

#[track_caller]
pub fn close(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

pub fn sigmoid(logits: f64) -> f64 {
    1.0 / (1.0 + (-logits).exp())
}

/// The value in a row of a library's table, by the name of its column.
#[track_caller]
pub fn value_in<'a>(table: &Table, row: &'a [Value], column: &str) -> &'a Value {
    &row[table.columns().iter().position(|name| name == column).unwrap()]
}

pub struct Folder {
    root: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self { root: tempfile::tempdir().unwrap() }
    }

    /// A folder with one file, `t.csv`.
    pub fn with(table: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write("t.csv", table);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A word that starts with `data/` or `tests/` is a file of the project.
    pub fn command(&self, words: &str) -> Command {
        let word = |word: &str| {
            if word.starts_with("data/") || word.starts_with("tests/") {
                project(word)
            } else {
                word.into()
            }
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_arenafit"));
        command.args(words.split_whitespace().map(word)).current_dir(self.root.path());
        command.env_remove("ELO_K_FACTOR").env_remove("ELO_INITIAL_RATING").env_remove("COLUMNS");
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        Ran::of(&mut self.command(words))
    }

    /// A run that must succeed, with its output as CSV.
    #[track_caller]
    pub fn csv(&self, words: &str) -> Ran {
        let ran = self.run(&format!("{words} --format csv"));
        assert_eq!(ran.status, Some(0), "{words}: {}", ran.err);
        ran
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> serde_json::Value {
        let ran = self.run(&format!("{words} --format json"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{words}: {}", ran.err))
    }

    /// A run that must fail with this status, write no data, and say these things.
    #[track_caller]
    pub fn refuses(&self, words: &str, status: i32, says: &[&str]) {
        let ran = self.run(words);
        assert_eq!(ran.status, Some(status), "{words}: {}", ran.err);
        assert_eq!(ran.out, "", "{words}");
        ran.says(says);
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn says(&self, words: &[&str]) -> &Self {
        assert!(
            words.iter().all(|word| self.err.contains(word)),
            "{words:?} is not in: {}",
            self.err
        );
        self
    }

    pub fn rows(&self) -> Vec<Row> {
        rows_of(&self.out)
    }

    /// The first row that holds all of the values in `key`, which are separated by spaces.
    #[track_caller]
    pub fn row(&self, key: &str) -> Row {
        // That column names another row's level.
        let holds = |row: &Row, value| {
            row.iter().any(|(column, own)| own == value && column != "worst_attacker")
        };
        let found =
            self.rows().into_iter().find(|row| key.split(' ').all(|value| holds(row, value)));
        found.unwrap_or_else(|| panic!("no row {key} in {}", self.out))
    }

    #[track_caller]
    pub fn number(&self, key: &str, column: &str) -> f64 {
        number(&self.row(key), column)
    }
}
