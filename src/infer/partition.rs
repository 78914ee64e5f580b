//! Cells in parts, which are divided by one value after another.

pub struct CellPartition {
    /// Part by part. Within one, they keep their order.
    cells: Vec<u32>,
    /// Where each part starts, and where the last one ends.
    starts: Vec<u32>,
    /// A part with fewer cells is left out.
    smallest: usize,
}

impl CellPartition {
    /// One part, of those among so many cells that pass a test.
    pub fn new(count: usize, test: impl Fn(usize) -> bool, smallest: usize) -> Self {
        let mut cells = Vec::with_capacity(count);
        cells.extend((0..count as u32).filter(|&cell| test(cell as usize)));
        Self { starts: vec![0, cells.len() as u32], cells, smallest }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.array_windows().map(|&[start, end]| &self.cells[start as usize..end as usize])
    }

    /// Divides each part by a value, from the least.
    pub fn divide(&mut self, value: impl Fn(usize) -> u32) {
        let value = |cell: &u32| value(*cell as usize);
        let mut keys = Vec::new();
        let mut starts = Vec::with_capacity(self.cells.len() / self.smallest + 1);
        let mut kept = 0;
        for &[start, end] in self.starts.array_windows() {
            let part = &mut self.cells[start as usize..end as usize];
            if !part.is_sorted_by_key(value) {
                // Plain numbers sort several times as fast as anything that must be looked up.
                keys.extend(
                    part.iter().map(|cell| u64::from(value(cell)) << 32 | u64::from(*cell)),
                );
                keys.sort_unstable();
                for (cell, key) in part.iter_mut().zip(keys.drain(..)) {
                    *cell = key as u32;
                }
            }
            let mut first = start as usize;
            while first < end as usize {
                let rest = &self.cells[first..end as usize];
                let own = value(&rest[0]);
                let size = rest.iter().take_while(|cell| value(cell) == own).count();
                if size >= self.smallest {
                    self.cells.copy_within(first..first + size, kept);
                    starts.push(kept as u32);
                    kept += size;
                }
                first += size;
            }
        }
        starts.push(kept as u32);
        self.cells.truncate(kept);
        self.starts = starts;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_keep_their_order_and_small_ones_are_left_out() {
        let mut partition = CellPartition::new(10, |cell| cell != 2, 2);
        partition.divide(|cell| 1 - cell as u32 % 2);
        assert_eq!(Vec::from_iter(partition.iter()), [&[1, 3, 5, 7, 9][..], &[0, 4, 6, 8]]);
        partition.divide(|cell| cell as u32 % 3);
        assert_eq!(Vec::from_iter(partition.iter()), [[3, 9], [1, 7], [0, 6]]);
    }
}
