//! Each system's constants in one table, from which its flags and its saved settings follow.

use std::collections::BTreeMap;
use std::sync::Once;

use crate::ledger::Ledger;
use crate::message::topics::online::OnlineError;
use crate::message::{Result, require};

pub use crate::message::topics::online::listed;

/// Values by flag name. Most constants have one number, and some a list.
pub type ConstantValues = BTreeMap<String, Vec<f64>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It changes ratings, so a state cannot be resumed with another value.
    Rates,
    Shows,
    Pairs,
}

#[derive(Clone, Copy)]
pub enum AllowedRange {
    Any,
    Positive,
    NotNegative,
    Whole(u32),
    Share,
}

impl AllowedRange {
    fn contains(self, value: f64) -> bool {
        let inside = match self {
            Self::Any => true,
            Self::Positive => value >= 1e-9,
            Self::NotNegative => value >= 0.0,
            Self::Whole(least) => value >= f64::from(least) && value.fract() == 0.0,
            Self::Share => (0.0..=1.0).contains(&value),
        };
        inside && value.abs() <= 1e9
    }

    fn describe(self) -> String {
        match self {
            Self::Any => "between -1e9 and 1e9".to_owned(),
            Self::Positive => "above 0".to_owned(),
            Self::NotNegative => "0 or more".to_owned(),
            Self::Whole(least) => format!("a whole number from {least}"),
            Self::Share => "between 0 and 1".to_owned(),
        }
    }
}

pub struct Constant {
    /// With its two hyphens.
    pub flag: &'static str,
    pub default: &'static [f64],
    pub effect: Effect,
    pub range: AllowedRange,
    pub help: &'static str,
}

/// The key in [`ConstantValues`] of a constant's flag.
fn setting_name(flag: &str) -> &str {
    flag.trim_start_matches('-')
}

impl Constant {
    pub fn name(&self) -> &'static str {
        setting_name(self.flag)
    }

    fn check(&self, values: &[f64]) -> Result<()> {
        let in_range = values.iter().all(|&value| self.range.contains(value));
        require(in_range, self.flag, listed(values), &self.range.describe())?;
        let open_ended = self.name() == "farming" && !values.is_empty();
        require(
            open_ended || values.len() == self.default.len(),
            self.flag,
            listed(values),
            &format!("as many numbers as in {}", listed(self.default)),
        )
    }

    fn check_unchanged(&self, before: &[f64], values: &[f64]) -> Result<()> {
        if before == values {
            return Ok(());
        }
        let (before, asked) = (before.to_vec(), values.to_vec());
        Err(OnlineError::ConstantChanged { name: self.name(), before, asked }.into())
    }
}

/// Every constant's value: as asked, else as saved, else its default.
pub fn merge_settings(
    table: &[Constant],
    asked: &ConstantValues,
    saved: &ConstantValues,
    ledger: &Ledger,
) -> Result<ConstantValues> {
    let known: Vec<&str> = table.iter().map(Constant::name).collect();
    if let Some(name) = asked.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(OnlineError::NoSuchConstant { name: name.clone(), known }.into());
    }
    let mut settings = ConstantValues::new();
    for constant in table {
        let before = saved.get(constant.name());
        let values = asked.get(constant.name()).or(before).map_or(constant.default, Vec::as_slice);
        constant.check(values)?;
        if let Some(before) = before
            && constant.effect == Effect::Rates
        {
            ledger.mark(constant.flag);
            constant.check_unchanged(before, values)?;
        }
        settings.insert(constant.name().to_owned(), values.to_vec());
    }
    Ok(settings)
}

pub trait FromList {
    fn from_list(values: &[f64]) -> Self;
}

impl FromList for f64 {
    fn from_list(values: &[f64]) -> Self {
        values[0]
    }
}

impl FromList for usize {
    fn from_list(values: &[f64]) -> Self {
        values[0] as usize
    }
}

impl FromList for bool {
    fn from_list(values: &[f64]) -> Self {
        values[0] != 0.0
    }
}

impl FromList for Vec<f64> {
    fn from_list(values: &[f64]) -> Self {
        values.to_vec()
    }
}

/// A constant's value, which marks its flag in the ledger when it is first read.
///
/// A rule reads all of its constants whenever it is applied, so that whether a flag counts as
/// used follows from what was asked, and not from the branch that one game took.
pub struct Tracked<T> {
    value: T,
    flag: &'static str,
    ledger: Ledger,
    marked: Once,
}

impl<T: FromList> Tracked<T> {
    pub fn new(
        flag: &'static str,
        default: &[f64],
        settings: &ConstantValues,
        ledger: &Ledger,
    ) -> Self {
        let values = settings.get(setting_name(flag)).map_or(default, Vec::as_slice);
        Self { value: T::from_list(values), flag, ledger: ledger.clone(), marked: Once::new() }
    }

    #[inline]
    fn read(&self) -> &T {
        self.marked.call_once(|| self.ledger.mark(self.flag));
        &self.value
    }
}

impl<T: FromList + Copy> Tracked<T> {
    #[inline]
    pub fn get(&self) -> T {
        *self.read()
    }

    pub fn get_if(&self, is_used: bool) -> T {
        if is_used { self.get() } else { self.peek() }
    }

    /// The value for a check or a message, which is no use of it.
    pub fn peek(&self) -> T {
        self.value
    }
}

impl Tracked<Vec<f64>> {
    pub fn list(&self) -> &[f64] {
        self.read()
    }
}

/// Declares `Rules`, with a field for each constant, and the table `CONSTANTS`.
macro_rules! constants {
    ($(
        $field:ident $flag:literal: $kind:ty = $default:expr,
        $effect:ident, $range:expr, $help:literal;
    )*) => {
        pub struct Rules {
            $(pub $field: $crate::online::constants::Tracked<$kind>),*
        }

        pub const CONSTANTS: &[$crate::online::constants::Constant] = {
            use $crate::online::constants::{Constant, Effect, AllowedRange::*};
            &[$(Constant {
                flag: $flag,
                default: &$default,
                effect: Effect::$effect,
                range: $range,
                help: $help,
            }),*]
        };

        impl Rules {
            /// A constant that the settings lack has its default.
            pub fn new(
                settings: &$crate::online::constants::ConstantValues,
                ledger: &$crate::ledger::Ledger,
            ) -> Self {
                use $crate::online::constants::Tracked;
                Self { $($field: Tracked::new($flag, &$default, settings, ledger)),* }
            }
        }
    };
}
pub(super) use constants;
