//! Numbers that change one at a time, with those near their median kept in order. A median then
//! costs no pass over them, until it has drifted out of that window.

#[derive(Default)]
pub struct Ordered {
    by_member: Vec<f64>,
    /// The least and the greatest number of the window, once there is one.
    ends: Option<[f64; 2]>,
    /// How many numbers equal each end. Newcomers tie, and can be most of them.
    at_ends: [usize; 2],
    /// In order, the numbers between those ends.
    window: Vec<f64>,
    below: usize,
}

impl Ordered {
    pub fn new(by_member: Vec<f64>) -> Self {
        Self { by_member, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.by_member.len()
    }

    /// Changes a member's number, or adds the next member.
    pub fn set(&mut self, member: usize, value: f64) {
        let old = self.by_member.get(member).copied();
        match old {
            Some(_) => self.by_member[member] = value,
            None => self.by_member.push(value),
        }
        let Some([low, high]) = self.ends else { return };
        match old {
            None => {}
            Some(old) if old > high => {}
            Some(old) if old < low => self.below -= 1,
            Some(old) if old == low || old == high => self.at_ends[usize::from(old > low)] -= 1,
            Some(old) => {
                self.window.remove(self.window.partition_point(|&other| other <= old) - 1);
            }
        }
        if value < low {
            self.below += 1;
        } else if value == low || value == high {
            self.at_ends[usize::from(value > low)] += 1;
        } else if value < high {
            self.window.insert(self.window.partition_point(|&other| other <= value), value);
        }
    }

    /// The number at this rank, if it is in the window or at one of its ends.
    fn at(&self, rank: usize) -> Option<f64> {
        let [low, high] = self.ends?;
        let rank = rank.checked_sub(self.below)?;
        let Some(place) = rank.checked_sub(self.at_ends[0]) else { return Some(low) };
        let is_high = place < self.window.len() + self.at_ends[1];
        self.window.get(place).copied().or(is_high.then_some(high))
    }

    /// How many numbers a new window has on either side of the median.
    fn reach(&self) -> usize {
        2 + self.len().isqrt() / 2
    }

    fn centre_window(&mut self) {
        let reach = self.reach();
        let mut all = self.by_member.clone();
        let ranks =
            [(self.len() / 2).saturating_sub(reach), (self.len() / 2 + reach).min(self.len() - 1)];
        let [low, high] = ranks.map(|rank| *all.select_nth_unstable_by(rank, f64::total_cmp).1);
        self.below = all.iter().filter(|&&value| value < low).count();
        let equal_to = |end: f64| all.iter().filter(|&&value| value == end).count();
        self.at_ends = [equal_to(low), if high > low { equal_to(high) } else { 0 }];
        all.retain(|&value| low < value && value < high);
        all.sort_unstable_by(f64::total_cmp);
        self.window = all;
        self.ends = Some([low, high]);
    }

    /// The median of all the other members, of whom there must be one.
    pub fn median_without(&mut self, member: usize) -> f64 {
        let others = self.len() - 1;
        let ranks = [(others - 1) / 2, others / 2];
        let is_crowded = self.window.len() > 4 * self.reach();
        if is_crowded || self.at(ranks[0]).is_none() || self.at(ranks[1] + 1).is_none() {
            self.centre_window();
        }
        let at = |rank: usize| self.at(rank).unwrap_or_default();
        let [lower, upper] =
            ranks.map(|rank| at(rank + usize::from(self.by_member[member] <= at(rank))));
        if ranks[0] == ranks[1] { lower } else { (lower + upper) / 2.0 }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::data::random::stream;

    #[test]
    fn the_median_is_that_of_a_fresh_sort_after_every_change() {
        let mut random = stream(1, 0);
        let mut values = vec![3.0, 1.0];
        let mut ordered = Ordered::new(values.clone());
        for step in 0..2000 {
            let member = random.random_range(0..=values.len());
            values.resize(values.len().max(member + 1), 0.0);
            values[member] = f64::from(random.random_range(0..40) + step / 20);
            ordered.set(member, values[member]);
            let left_out = random.random_range(0..values.len());
            let mut others = values.clone();
            others.remove(left_out);
            others.sort_by(f64::total_cmp);
            let middle = (others[(others.len() - 1) / 2] + others[others.len() / 2]) / 2.0;
            assert_eq!(ordered.median_without(left_out), middle);
        }
    }
}
