//! Options' values as people write them, in a flag and in a keyword alike.

use super::modelling::PriorSd;
use crate::model::Anchor;
use crate::plan::Size;
use crate::read::Columns;
use crate::shape::comparison::Comparison;
use crate::shape::options::{Only, Recode, Wide};

/// The most that `--threads` may be.
pub const MOST_THREADS: i64 = 1024;

/// A value, or what was expected in its place.
pub type Parsed<T> = Result<T, &'static str>;

/// `COL=VALUE`, or the same with `!=`, `<`, `<=`, `>` or `>=`
pub fn condition(text: &str) -> Parsed<Comparison> {
    Comparison::parse(text).ok_or("expected COL=VALUE or COL!=VALUE, or a test such as 'score>=8'")
}

/// `NAME=A,B…`
fn named_list(text: &str) -> Option<(String, Vec<String>)> {
    let (name, items) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
    Some((name.trim().to_owned(), items.split(',').map(|item| item.trim().to_owned()).collect()))
}

/// `COL=A,B…`
pub fn only(text: &str) -> Parsed<Only> {
    let (column, values) = named_list(text)
        .filter(|(column, _)| !column.ends_with(['!', '<', '>']))
        .ok_or("expected COL=A,B, as in protocol=audit,defer")?;
    Ok(Only { column, values })
}

/// `NAME=COL,COL…`
pub fn wide(text: &str) -> Parsed<Wide> {
    let (name, columns) = named_list(text)
        .filter(|(_, columns)| !columns.iter().any(String::is_empty))
        .ok_or("expected NAME=COL,COL, as in protocol=audit,defer")?;
    Ok(Wide { name, columns })
}

/// `COL:OLD=NEW`. The old value may hold `:` and `=`.
pub fn recode(text: &str) -> Parsed<Recode> {
    const EXPECTED: &str = "expected COL:OLD=NEW, as in outcome:success=red";
    let (column, change) = text.split_once(':').ok_or(EXPECTED)?;
    let (old, new) = change.rsplit_once('=').ok_or(EXPECTED)?;
    Ok(Recode { column: column.trim().to_owned(), old: old.to_owned(), new: new.to_owned() })
}

/// `A,B`
pub fn scores(text: &str) -> Parsed<[String; 2]> {
    match pair(text) {
        Ok(Pair { name: None, a, b }) => Ok([a, b]),
        _ => Err("expected two columns, as in score_a,score_b"),
    }
}

/// `[NAME=]A,B`
#[derive(Clone)]
pub struct Pair {
    name: Option<String>,
    a: String,
    b: String,
}

impl Pair {
    pub fn add_to(&self, columns: Columns) -> Columns {
        columns.pair(self.name.as_deref(), &self.a, &self.b)
    }
}

pub fn pair(text: &str) -> Parsed<Pair> {
    let (name, sides) = match text.split_once('=') {
        Some((name, sides)) => (Some(name), sides),
        None => (None, text),
    };
    let sides: Vec<&str> = sides.split(',').map(str::trim).collect();
    match sides[..] {
        [a, b] if !a.is_empty() && !b.is_empty() && name != Some("") => {
            Ok(Pair { name: name.map(str::to_owned), a: a.to_owned(), b: b.to_owned() })
        }
        _ => Err("expected two columns, as in model_a,model_b"),
    }
}

/// `NAME=PATH`
#[derive(Clone)]
pub struct Field {
    name: String,
    path: String,
}

impl Field {
    pub fn add_to(&self, columns: Columns) -> Columns {
        columns.field(&self.name, &self.path)
    }
}

pub fn field(text: &str) -> Parsed<Field> {
    match text.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() => {
            Ok(Field { name: name.to_owned(), path: path.to_owned() })
        }
        _ => Err("expected NAME=COL or NAME=PATH, as in researcher=eval.metadata.team"),
    }
}

/// One name of a list that commas divide.
pub fn name(text: &str) -> Parsed<String> {
    Ok(text.trim().to_owned())
}

/// `2%`, as a share.
pub fn budget(text: &str) -> Parsed<f64> {
    let digits = text
        .trim()
        .strip_suffix('%')
        .ok_or("write the budget with its % sign, as in 2%, because tools disagree on the unit")?;
    hundredths(digits)
}

/// `90%`, as a share.
pub fn percentage(text: &str) -> Parsed<f64> {
    hundredths(text.trim().strip_suffix('%').ok_or("write it with its % sign, as in 90% or 0.5%")?)
}

/// `25` in Elo, or `5%` in points of safety.
pub fn size(text: &str) -> Parsed<Size> {
    match text.trim().strip_suffix('%') {
        Some(digits) => hundredths(digits).map(Size::Safety),
        None => text
            .trim()
            .parse()
            .map(Size::Elo)
            .map_err(|_| "expected Elo, such as 25, or points of safety, such as 5%"),
    }
}

/// `3.3in`, in points of which 72 make an inch. A `pt` is TeX's, as `\the\columnwidth` prints it.
pub fn width(text: &str) -> Parsed<f64> {
    const PER_INCH: [(&str, f64); 5] =
        [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.27), ("bp", 72.0)];
    let text = text.trim().to_lowercase();
    let points = |(unit, per_inch): (&str, f64)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * 72.0 / per_inch)
    };
    PER_INCH
        .into_iter()
        .find_map(points)
        .ok_or("expected a length with its unit, such as 3.3in, 85mm or 244pt")
}

fn hundredths(digits: &str) -> Parsed<f64> {
    // Dividing by 100 would round twice.
    format!("{}e-2", digits.trim()).parse().map_err(|_| "expected a number before the %")
}

pub fn confidence(text: &str) -> Parsed<f64> {
    match text.parse() {
        Ok(share) if share > 0.0 && share < 1.0 => Ok(share),
        _ => Err("expected a share between 0 and 1, such as 0.95"),
    }
}

pub fn prior_sd(text: &str) -> Parsed<PriorSd> {
    if text == "auto" {
        return Ok(PriorSd::Estimated);
    }
    match text.parse() {
        Ok(elo) if elo > 0.0 => Ok(PriorSd::Elo(elo)),
        _ => Err("expected a positive number of Elo points, or auto"),
    }
}

/// `TERM=LEVEL:ELO`
pub fn anchor(text: &str) -> Parsed<Anchor> {
    const EXPECTED: &str = "expected TERM=LEVEL:ELO, as in attacker=baseline:1200";
    let (term, rest) = text.split_once('=').ok_or(EXPECTED)?;
    let (level, elo) = rest.rsplit_once(':').ok_or(EXPECTED)?;
    Ok(Anchor {
        term: term.trim().to_owned(),
        level: level.trim().to_owned(),
        elo: elo.trim().parse().map_err(|_| EXPECTED)?,
    })
}
