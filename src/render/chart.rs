//! What a picture of a result shows, with nothing of how it is drawn.

use std::mem::discriminant;

use crate::message::Metric;
use crate::message::words::fixed;

#[derive(Clone, Debug)]
pub enum Chart {
    /// Each mark has an interval for each of the series.
    Intervals {
        panels: Vec<Panel>,
        measure: Measure,
        series: Vec<String>,
    },
    Grid(Grid),
    Calibration {
        /// The predicted share, the actual share and the games.
        points: Vec<[f64; 3]>,
        /// What the shares are of.
        measure: &'static str,
    },
    Lines {
        lines: Vec<(String, Vec<(f64, f64)>)>,
        axis: String,
    },
    /// Safety against usefulness.
    Frontier {
        title: String,
        points: Vec<TradeOff>,
        metric: Metric,
    },
    /// Safety against the audit budget.
    Bands {
        title: String,
        lines: Vec<SafetyLine>,
        metric: Metric,
    },
    /// Safety against the attacker's tries.
    Tries {
        title: String,
        lines: Vec<SafetyLine>,
        /// Where to draw a level line to measure against.
        reference: Option<f64>,
        metric: Metric,
    },
    /// The panels of one picture. None of them is several itself.
    Several(Vec<Chart>),
}

impl Chart {
    /// With one interval for each mark, which then needs no name in a key.
    pub fn intervals(panels: Vec<Panel>, measure: Measure) -> Self {
        Self::Intervals { panels, measure, series: vec![String::new()] }
    }

    pub fn parts(&self) -> &[Self] {
        if let Self::Several(charts) = self { charts } else { std::slice::from_ref(self) }
    }

    pub fn has_forecast(&self) -> bool {
        let Self::Tries { lines, .. } = self else { return false };
        lines.iter().flat_map(|line| &line.points).any(|point| point.forecast.is_some())
    }

    /// Without the titles of its panels, but for those that tell panels of one kind apart.
    pub fn untitled(&self) -> Self {
        let mut parts = self.parts().to_vec();
        for part in &mut parts {
            let is_alike = |other: &&Self| discriminant(*other) == discriminant(part);
            let alike = self.parts().iter().filter(is_alike).count();
            match part {
                _ if alike > 1 => {}
                Self::Intervals { panels, .. } if panels.len() == 1 => panels[0].title.clear(),
                Self::Frontier { title, .. }
                | Self::Bands { title, .. }
                | Self::Tries { title, .. } => title.clear(),
                _ => {}
            }
        }
        Self::Several(parts)
    }
}

/// A share in percent, between its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Bounded {
    pub value: f64,
    pub bounds: [f64; 2],
}

#[derive(Clone, Debug)]
pub struct TradeOff {
    pub label: String,
    pub usefulness: Bounded,
    pub safety: Bounded,
    pub on_frontier: bool,
}

#[derive(Clone, Debug)]
pub struct SafetyLine {
    pub label: String,
    /// From left to right.
    pub points: Vec<SafetyPoint>,
}

/// Its shares are in percent.
#[derive(Clone, Copy, Debug)]
pub struct SafetyPoint {
    /// The budget in percent, or the tries.
    pub along: f64,
    pub safety: Option<f64>,
    pub bounds: [f64; 2],
    pub forecast: Option<[f64; 2]>,
}

/// What an axis of intervals measures.
#[derive(Clone, Copy, Debug)]
pub enum Measure {
    Elo,
    EloGap,
    Rank,
    Safety(Metric),
    Points(Metric),
    UsefulnessGap,
}

impl Measure {
    pub fn name(self) -> &'static str {
        match self {
            Self::Elo => "Elo",
            Self::EloGap => "difference in Elo",
            Self::Rank => "rank",
            Self::UsefulnessGap => "points of usefulness",
            Self::Safety(metric) => metric.pick("safety (%)", "attack success (%)"),
            Self::Points(metric) => metric.pick("points of safety", "points of attack success"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Panel {
    pub title: String,
    /// Where to draw a line to measure against.
    pub reference: Option<f64>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub label: String,
    pub estimate: f64,
    pub intervals: Vec<Option<(f64, f64)>>,
    /// The figures, to stand beside the mark.
    pub caption: String,
}

impl Mark {
    /// With the caption `12 (3 to 21)`.
    pub fn new(label: String, estimate: f64, limits: Option<(f64, f64)>, decimals: usize) -> Self {
        let mut caption = fixed(estimate, decimals);
        if let Some((lower, upper)) = limits {
            caption += &format!(" ({} to {})", fixed(lower, decimals), fixed(upper, decimals));
        }
        Self { label, estimate, intervals: vec![limits], caption }
    }
}

/// Values are listed row by row.
#[derive(Clone, Debug)]
pub struct Grid {
    pub rows: (String, Vec<String>),
    pub columns: (String, Vec<String>),
    pub layers: Vec<Layer>,
    pub games: Vec<f64>,
    pub misfit: Vec<bool>,
    /// What hovering over a square says.
    pub details: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// What `--show` calls it.
    pub key: &'static str,
    pub title: String,
    pub unit: GridUnit,
    /// Whether the squares that misfit are outlined in it.
    pub marks_misfits: bool,
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GridUnit {
    Games,
    Percent,
    /// Differences of safety, coloured about zero.
    Points,
}
