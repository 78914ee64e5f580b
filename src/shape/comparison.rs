//! A test of one column's value, such as `outcome=success` or `score>=8`.
//!
//! For `=` and `!=`, text is compared as text, and a value whose type is a number's as a number.
//! The other signs take numbers alone.

use std::fmt::{self, Display};

use crate::data::clean;
use crate::formats::datum::{Datum, is_typed, shifted};
use crate::message::Result;
use crate::message::topics::shaping::ShapeError;
use crate::message::words::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Sign {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

/// A test as the user wrote it.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub column: String,
    pub sign: Sign,
    pub value: String,
    /// Whether the value was given as a number, which text also matches by spelling that number.
    pub is_number: bool,
}

impl Comparison {
    pub fn new(column: impl Into<String>, sign: Sign, value: impl Into<String>) -> Self {
        Self { column: column.into(), sign, value: value.into(), is_number: false }
    }

    /// The sign is at the first `=` if there is one, so `a<b=c` tests the column `a<b`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((left, value)) = text.split_once('=') else {
            let (column, value) = text.rsplit_once(['<', '>'])?;
            let is_less = text[column.len()..].starts_with('<');
            let sign = if is_less { Sign::Less } else { Sign::Greater };
            return Some(Self::new(column.trim(), sign, value));
        };
        for (mark, sign) in [('!', Sign::NotEqual), ('<', Sign::AtMost), ('>', Sign::AtLeast)] {
            if let Some(column) = left.strip_suffix(mark) {
                return Some(Self::new(column.trim(), sign, value));
            }
        }
        Some(Self::new(left.trim(), Sign::Equal, value))
    }

    /// It is an error if the sign takes a number and the value is none.
    pub fn test(&self) -> Result<Test> {
        let holds = match self.sign {
            Sign::Equal => return Ok(Test::Is(TypedValue::new(&self.value, self.is_number))),
            Sign::NotEqual => return Ok(Test::IsNot(TypedValue::new(&self.value, self.is_number))),
            Sign::Less => f64::lt,
            Sign::AtMost => f64::le,
            Sign::Greater => f64::gt,
            Sign::AtLeast => f64::ge,
        };
        let Some(limit) = limit(&self.value) else {
            let (test, limit) = (self.to_string(), self.value.clone());
            return Err(ShapeError::LimitIsNoNumber { test, limit }.into());
        };
        Ok(Test::Order { holds, limit })
    }

    /// The test as it applies to a verdict, in which `Success` is `success` and `1.0` is `1`.
    pub fn test_of_outcome(&self) -> Result<Test> {
        Ok(match self.test()? {
            Test::Is(_) => Test::Is(TypedValue::of_outcome(&self.value)),
            Test::IsNot(_) => Test::IsNot(TypedValue::of_outcome(&self.value)),
            order => order,
        })
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&format!("{}{}{}", self.column, self.sign.symbol(), self.value)))
    }
}

/// A comma is a decimal mark, unless it could divide thousands, and then there is no answer.
fn limit(text: &str) -> Option<f64> {
    let text = text.trim().replace('\u{2212}', "-");
    let (digits, scale) = match text.strip_suffix('%') {
        Some(percentage) => (percentage.trim_end(), 100.0),
        None => (&text[..], 1.0),
    };
    if let Some((whole, fraction)) = digits.split_once(',')
        && fraction.len() == 3
        && whole.trim_start_matches(['+', '-']) != "0"
    {
        return None;
    }
    let number: f64 = digits.replace(',', ".").parse().ok()?;
    (!number.is_nan()).then_some(number / scale)
}

/// A comparison that is ready for rows.
#[derive(Clone)]
pub enum Test {
    Is(TypedValue),
    IsNot(TypedValue),
    Order { holds: fn(&f64, &f64) -> bool, limit: f64 },
}

impl Test {
    pub fn takes_numbers(&self) -> bool {
        matches!(self, Self::Order { .. })
    }

    /// `bytes` are the value's in its row. `number` reads that value as a number, as its table
    /// writes them, and is called only if the test takes one.
    #[inline]
    pub fn passes<E>(
        &self,
        bytes: &[u8],
        number: impl FnOnce() -> std::result::Result<f64, E>,
    ) -> std::result::Result<bool, E> {
        Ok(match self {
            Self::Is(value) => value.matches(bytes),
            Self::IsNot(value) => !value.matches(bytes),
            Self::Order { holds, limit } => holds(&number()?, limit),
        })
    }
}

/// Whether a value is known to fail every test, which it is not if a number is wanted and it is none.
pub fn fails_all(tests: &[Test], bytes: &[u8]) -> bool {
    let number = || Datum::decode(bytes).name().parse::<f64>();
    tests.iter().all(|test| test.passes(bytes, number) == Ok(false))
}

/// A value that the user typed, read in each way that a column may need.
#[derive(Clone)]
pub struct TypedValue {
    is_number: bool,
    ignores_case: bool,
    text: String,
    boolean: Option<bool>,
    integer: Option<i128>,
    number: Option<f64>,
    numbers: Option<Vec<f64>>,
}

impl TypedValue {
    pub fn new(text: &str, is_number: bool) -> Self {
        let text = clean(text.as_bytes());
        let boolean: Option<bool> = text.to_ascii_lowercase().parse().ok();
        Self {
            is_number,
            ignores_case: boolean.is_some(),
            boolean,
            integer: text.parse().ok(),
            number: text.parse().ok(),
            numbers: serde_json::from_str(&text).ok(),
            text,
        }
    }

    pub fn of_outcome(text: &str) -> Self {
        Self { ignores_case: true, ..Self::new(&text.to_lowercase(), true) }
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        if is_typed(bytes) {
            return self.matches_datum(Datum::decode(bytes));
        }
        let text = bytes.trim_ascii();
        text == self.text.as_bytes()
            || (self.ignores_case && text.eq_ignore_ascii_case(self.text.as_bytes()))
            || (!text.is_ascii() && self.is_named(&clean(text)))
            || (self.is_number && self.is_spelt_by(text))
    }

    fn is_named(&self, name: &str) -> bool {
        name == self.text || (self.ignores_case && name.to_lowercase() == self.text)
    }

    /// In JSON's grammar `1.0` is a number, and an id such as `007` is none.
    fn is_spelt_by(&self, text: &[u8]) -> bool {
        serde_json::from_slice(text).is_ok_and(|number| self.number == Some(number))
    }

    fn matches_datum(&self, datum: Datum) -> bool {
        // As floats, two long ids can be equal.
        if let (Some(own), Some(wanted)) = (datum.integer(), self.integer) {
            return own == wanted;
        }
        match datum {
            Datum::Bool(yes) => self.boolean == Some(yes),
            Datum::Numbers(numbers) => self.numbers == Some(numbers),
            Datum::Percentage(share) if let Some(points) = self.text.strip_suffix('%') => {
                points.trim_end().parse() == Ok(shifted(share, 2))
            }
            number => number.number() == self.number,
        }
    }
}
