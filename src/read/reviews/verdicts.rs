//! Reading a reviewer's verdict, which is coded as the judge's is, or names a side.

use crate::data::{Merger, Side};
use crate::formats::datum::Datum;
use crate::message::topics::reviews::VerdictCoding;
use crate::message::topics::rows::BadValue;
use crate::message::words::folded;
use crate::read::outcome::game::tested;
use crate::read::outcome::labels::{Winner, WinnerLabels};
use crate::read::outcome::spec::{GameForm, OutcomeForm, Spec, WinTest, Wins};
use crate::read::roles::Roles;
use crate::read::row::Row;
use crate::read::source::Source;
use crate::read::usefulness::success;
use crate::shape::comparison::TypedValue;
use crate::shape::options::Recode;

/// The judge's way to say who won, where one value can follow it.
#[derive(Clone)]
enum JudgeCode {
    Label,
    Share(Wins),
    /// A side task's score, which may be a grade.
    Success,
    Tests(Vec<WinTest>),
}

pub enum Finding {
    /// Blue's share if labels name sides, and if they name players.
    Shares([f64; 2]),
    /// The share by the judge's test, which gives one side whatever it does not know.
    Tested(f64),
    Unreviewed,
    Unreadable,
}

#[derive(Clone)]
pub struct VerdictReader {
    code: JudgeCode,
    /// The judge's column, in which a verdict is read.
    column: usize,
    labels: WinnerLabels,
    /// Those of the judge's column.
    recodes: Vec<Recode>,
    pub coding: VerdictCoding,
}

fn code_of(spec: &Spec, source: &Source) -> JudgeCode {
    match &spec.form {
        OutcomeForm::Game(GameForm::Share(wins)) => JudgeCode::Share(*wins),
        OutcomeForm::Game(GameForm::Tests(tests))
            if tests.iter().all(|test| test.wins.column == tests[0].wins.column) =>
        {
            JudgeCode::Tests(tests.clone())
        }
        OutcomeForm::Counts(counts) => {
            let of_tool = source.true_is.map(|side| Wins { side, column: spec.results()[0] });
            counts.lone_wins().or(of_tool).map_or(JudgeCode::Label, JudgeCode::Share)
        }
        _ => JudgeCode::Label,
    }
}

impl VerdictReader {
    /// With no `spec`, the table is of scored runs.
    pub fn new(source: &Source, roles: &Roles, spec: Option<&Spec>, recodes: &[Recode]) -> Self {
        let header = &source.header;
        let side_task = header.find("side_task_success").ok().flatten();
        let column = spec.map_or(side_task, |spec| spec.results().first().copied()).unwrap_or(0);
        let code = spec.map_or(JudgeCode::Success, |spec| code_of(spec, source));
        let coding = match &code {
            _ if roles.layout.is_pairwise() => VerdictCoding::Pool,
            JudgeCode::Label => VerdictCoding::Sides,
            JudgeCode::Share(wins) => {
                VerdictCoding::Share { one_is_breach: wins.side == Side::Red }
            }
            JudgeCode::Success => VerdictCoding::Share { one_is_breach: true },
            JudgeCode::Tests(_) => VerdictCoding::Test { column: header.columns[column].clone() },
        };
        let is_of_judge = |own: &&Recode| folded(&own.column) == folded(&header.columns[column]);
        let recodes = recodes.iter().filter(is_of_judge).cloned().collect();
        Self { code, column, labels: WinnerLabels::new(header, roles), recodes, coding }
    }

    /// A pool's verdict may be a player's name, so it needs the `merger` that has the row's levels.
    pub fn read(&mut self, row: &mut Row, value: &Datum, merger: Option<&Merger>) -> Finding {
        let name = value.name();
        let is_old =
            |recode: &&Recode| TypedValue::new(&recode.old, false).matches(name.as_bytes());
        let recoded = self.recodes.iter().find(is_old).map(|own| Datum::text(own.new.clone()));
        row.with_value(self.column, recoded.as_ref().unwrap_or(value), |row| self.find(row, merger))
    }

    fn find(&mut self, row: &mut Row, merger: Option<&Merger>) -> Finding {
        let column = self.column;
        let text = row.text(column);
        let as_side = self.labels.as_side(&text);
        let names_side = ["blue", "red", "tie"].contains(&&folded(&text)[..]);
        let by_code = match &mut self.code {
            JudgeCode::Tests(_) if names_side => None,
            JudgeCode::Tests(tests) if text == "none" || !row.is_blank(column) => {
                match tested(tests, row) {
                    Ok(share) if as_side != Some(share) => return Finding::Tested(share),
                    share => share.ok(),
                }
            }
            _ if row.is_blank(column) => return Finding::Unreviewed,
            JudgeCode::Share(wins) => {
                row.share(column, &BadValue::Missing).ok().map(|share| wins.for_blue(share))
            }
            JudgeCode::Success => success(row, column).ok().map(|share| 1.0 - share),
            JudgeCode::Label | JudgeCode::Tests(_) => None,
        };
        let by_label = || match merger {
            Some(merger) => self.labels.read(row, column, merger).ok(),
            None => as_side.map(Winner::Sure),
        };
        match by_code.map(Winner::Sure).or_else(by_label) {
            Some(Winner::Sure(share)) => Finding::Shares([share; 2]),
            Some(Winner::Clash(clash)) => Finding::Shares([clash.as_side, clash.as_name]),
            None => Finding::Unreadable,
        }
    }
}
