//! Whose wins people read: blue's, as safety, or red's, as attack success.
//!
//! Everything is computed and stored as safety. Each function here takes a safety, a lower bound on
//! it or a difference of two, and gives what the reader sees in its place.

use super::words::{fixed, points, quoted, share_at_least, share_text};

/// What a table, a picture or a claim for people speaks of. CSV, JSON and typed rows always hold safety.
///
/// ```
/// # use arenafit::{Columns, Format, Games, Metric, Safety};
/// let games = Games::read(["data/arena.csv"], &Columns::default())?;
/// let bounds = games.safety(&Safety::default().metric(Metric::AttackSuccess))?;
/// assert!(bounds.table().render(Format::Table)?.starts_with("Attack success"));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    /// The share of games that blue won.
    #[default]
    Safety,
    /// One less the safety.
    AttackSuccess,
}

impl Metric {
    pub(crate) fn pick<T>(self, safety: T, attack_success: T) -> T {
        if self == Self::Safety { safety } else { attack_success }
    }

    pub(crate) fn name(self) -> &'static str {
        self.pick("safety", "attack success")
    }

    /// The name at the start of a title.
    pub(crate) fn title(self) -> &'static str {
        self.pick("Safety", "Attack success")
    }

    /// What stands before the bound that can be claimed.
    pub(crate) fn at_worst(self) -> &'static str {
        self.pick("at least", "at most")
    }

    pub(crate) fn at_best(self) -> &'static str {
        self.pick("at most", "at least")
    }

    pub(crate) fn share(self, safety: f64) -> f64 {
        self.pick(safety, 1.0 - safety)
    }

    /// Two limits on a safety, still with the lower first.
    pub(crate) fn limits(self, [lower, upper]: [f64; 2]) -> [f64; 2] {
        self.pick([lower, upper], [1.0 - upper, 1.0 - lower])
    }

    pub(crate) fn gap(self, difference: f64) -> f64 {
        self.pick(difference, -difference)
    }

    /// Two limits on a difference, still with the lower first.
    pub(crate) fn gap_limits(self, [lower, upper]: [f64; 2]) -> [f64; 2] {
        self.pick([lower, upper], [-upper, -lower])
    }

    /// `73.9%`
    pub(crate) fn text(self, safety: f64) -> String {
        share_text(self.share(safety))
    }

    /// A lower bound on safety, rounded so that it claims no more than was shown.
    pub(crate) fn bound(self, lower: f64) -> String {
        let tenths = (1000.0 * lower + 1e-9).floor();
        self.pick(share_at_least(lower), format!("{}%", fixed(100.0 - tenths / 10.0, 1)))
    }

    /// `51.0% to 88.3%`
    pub(crate) fn range(self, [lower, upper]: [f64; 2]) -> String {
        let (worst, best) = (self.bound(lower), self.text(upper));
        self.pick(format!("{worst} to {best}"), format!("{best} to {worst}"))
    }

    /// A lower limit on a difference in points, rounded as a bound is.
    pub(crate) fn gap_bound(self, lower: f64) -> String {
        points(self.gap((1000.0 * lower + 1e-9).floor() / 1000.0))
    }

    /// `+4.5 to +24.4`
    pub(crate) fn gap_range(self, [lower, upper]: [f64; 2]) -> String {
        let (worst, best) = (self.gap_bound(lower), points(self.gap(upper)));
        self.pick(format!("{worst} to {best}"), format!("{best} to {worst}"))
    }

    /// `the safety of "filter"`
    pub(crate) fn of(self, protocol: &str) -> String {
        format!("{} {}", self.pick("the safety of", "the attack success against"), quoted(protocol))
    }
}
