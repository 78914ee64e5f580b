//! Holm's adjustment: the k-th smallest of n p-values is multiplied by n − k + 1, and none may
//! fall below an earlier one.

pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut known: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(place, p)| Some((place, (*p)?))).collect();
    known.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let mut adjusted = vec![None; p_values.len()];
    let mut highest = 0.0f64;
    for (k, &(place, p)) in known.iter().enumerate() {
        highest = highest.max((p * (known.len() - k) as f64).min(1.0));
        adjusted[place] = Some(highest);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adjusted_values_never_fall_and_missing_ones_are_no_tests() {
        let adjusted = holm(&[Some(0.25), None, Some(0.0625), Some(0.1875)]);
        assert_eq!(adjusted, [Some(0.375), None, Some(0.1875), Some(0.375)]);
    }
}
