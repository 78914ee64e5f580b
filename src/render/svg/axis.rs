//! A straight map from values to pixels.

/// `low` lies at the pixel `start`, and `high` at `end`.
#[derive(Clone, Copy)]
pub struct PlotAxis {
    pub low: f64,
    pub high: f64,
    pub start: f64,
    pub end: f64,
}

pub struct Tick {
    pub value: f64,
    pub pixel: f64,
    pub text: String,
}

impl PlotAxis {
    /// It has no pixels until it is [`placed`](Self::placed).
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high, start: 0.0, end: 0.0 }
    }

    /// Spans the values, with a small margin.
    pub fn over(values: impl Iterator<Item = f64>) -> Self {
        let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let margin = if high > low { (high - low) * 0.03 } else { 1.0 };
        Self::new(low - margin, high + margin)
    }

    pub fn placed(self, start: f64, end: f64) -> Self {
        Self { start, end, ..self }
    }

    pub fn place(self, value: f64) -> f64 {
        self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)
    }

    pub fn middle(self) -> f64 {
        (self.start + self.end) / 2.0
    }

    /// Round values that have room for their text, at least `least_step` apart.
    pub fn ticks(self, least_step: f64) -> Vec<Tick> {
        let is_upright = self.start > self.end;
        let spacing = if is_upright { 26.0 } else { 42.0 };
        let most = ((self.end - self.start).abs() / spacing).clamp(3.0, 7.0);
        let rough = ((self.high - self.low) / most).max(least_step);
        let power = 10f64.powf(rough.log10().floor());
        let steps = [power, 2.0 * power, 5.0 * power];
        let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power);
        let decimals = (-step.log10().floor()).clamp(0.0, 12.0) as usize;
        // Adding zero turns −0 into 0.
        let values = (0..8).map(|k| ((self.low / step).ceil() + f64::from(k)) * step + 0.0);
        let tick = |value: f64| Tick {
            value,
            pixel: self.place(value),
            text: format!("{value:.decimals$}"),
        };
        values.take_while(|&value| value <= self.high + 1e-9 * step).map(tick).collect()
    }
}
