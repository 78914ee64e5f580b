//! Percentiles of B draws. The k-th smallest stands at the probability k / (B + 1), and
//! probabilities between two draws are interpolated.

use super::reference::Reference;

/// Of at least two values.
pub fn standard_deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / (count - 1.0)).sqrt()
}

/// The order statistic (B + 1) p of at least one value, or the extreme one. It reorders them.
pub fn quantile(values: &mut [f64], p: f64) -> f64 {
    let count = values.len() as f64;
    let place = ((count + 1.0) * p).clamp(1.0, count) - 1.0;
    let (_, &mut below, higher) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = higher.iter().copied().reduce(f64::min).unwrap_or(below);
    below + (above - below) * place.fract()
}

/// The error rate at which the central percentile interval first leaves out zero.
///
/// Draws cannot show a rate below 2 / (B + 1), which would leave nothing to a correction for
/// many tests. So a normal tail with the draws' deviation continues past the extreme draw.
pub fn percentile_p_value(values: &[f64]) -> f64 {
    let places = values.len() as f64 + 1.0;
    let tail = |sign: f64| {
        let mut behind = 0.0;
        let mut last_behind = f64::NEG_INFINITY;
        let mut first_ahead = f64::INFINITY;
        for value in values.iter().map(|value| sign * value) {
            if value <= 0.0 {
                behind += 1.0;
                last_behind = last_behind.max(value);
            } else {
                first_ahead = first_ahead.min(value);
            }
        }
        if behind > 0.0 {
            return 2.0 * (behind + last_behind / (last_behind - first_ahead)) / places;
        }
        let extreme = Reference::Normal.critical(1.0 - 2.0 / places);
        Reference::Normal.p_value(extreme + first_ahead / standard_deviation(values))
    };
    tail(1.0).min(tail(-1.0)).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 99 draws, 1 apart, from `first` up.
    fn draws(first: f64) -> Vec<f64> {
        (0..99).rev().map(|k| first + f64::from(k)).collect()
    }

    #[test]
    fn a_limit_at_zero_has_the_interval_s_error_rate() {
        // The lower 95% limit is the 2.5th of 99, and the upper one the 97.5th.
        assert!(quantile(&mut draws(-1.5), 0.025).abs() < 1e-12);
        assert!((percentile_p_value(&draws(-1.5)) - 0.05).abs() < 1e-12);
        assert!((percentile_p_value(&draws(-96.5)) - 0.05).abs() < 1e-12);
        assert_eq!(percentile_p_value(&draws(-49.0)), 1.0);
    }

    #[test]
    fn the_tail_continues_past_the_extreme_draw() {
        assert!((percentile_p_value(&draws(1e-9)) - 0.02).abs() < 1e-9);
        // One deviation further: 2 Φ(−2.326348 − 1), from SciPy.
        assert!((percentile_p_value(&draws(825f64.sqrt())) - 0.000_879_92).abs() < 1e-7);
    }
}
