//! Numbers that change one at a time, with those near their median kept in order. A median then
//! costs no pass over them, until it has drifted out of that window.

#[derive(Default)]
pub struct Ordered {
    by_member: Vec<f64>,
    /// The least and the greatest number of the window, once there is one.
    ends: Option<[f64; 2]>,
    /// In order, the numbers within those ends.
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
        if let Some(old) = old {
            self.below -= usize::from(old < low);
            if (low..=high).contains(&old) {
                self.window.remove(self.window.partition_point(|&other| other <= old) - 1);
            }
        }
        self.below += usize::from(value < low);
        if (low..=high).contains(&value) {
            self.window.insert(self.window.partition_point(|&other| other <= value), value);
        }
    }

    fn centre_window(&mut self) {
        let reach = 2 + self.len().isqrt();
        let mut all = self.by_member.clone();
        let ranks =
            [(self.len() / 2).saturating_sub(reach), (self.len() / 2 + reach).min(self.len() - 1)];
        let [low, high] = ranks.map(|rank| *all.select_nth_unstable_by(rank, f64::total_cmp).1);
        self.below = all.iter().filter(|&&value| value < low).count();
        all.retain(|value| (low..=high).contains(value));
        all.sort_unstable_by(f64::total_cmp);
        self.window = all;
        self.ends = Some([low, high]);
    }

    /// The median of all the other members, of whom there must be one.
    pub fn median_without(&mut self, member: usize) -> f64 {
        let others = self.len() - 1;
        let ranks = [(others - 1) / 2, others / 2];
        if ranks[0] < self.below || ranks[1] + 1 >= self.below + self.window.len() {
            self.centre_window();
        }
        let at = |rank: usize| self.window[rank - self.below];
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
