//! Numbering units, each of which has a name in every cluster column.

use hashbrown::HashMap;

/// Units are numbered as they are met.
#[derive(Default)]
pub struct UnitNumbers {
    /// With one column, which is usual, each name's number or else `u32::MAX`.
    of_one: Vec<u32>,
    of_several: HashMap<Vec<u32>, u32>,
    /// Each unit's names.
    pub names: Vec<Vec<u32>>,
}

impl UnitNumbers {
    #[inline(always)]
    pub fn number(&mut self, names: &[u32]) -> u32 {
        let number = match *names {
            [] => return 0,
            [name] => {
                if name as usize >= self.of_one.len() {
                    self.of_one.resize(name as usize + 1, u32::MAX);
                }
                &mut self.of_one[name as usize]
            }
            _ => self.of_several.entry_ref(names).or_insert(u32::MAX),
        };
        if *number == u32::MAX {
            *number = self.names.len() as u32;
            self.names.push(names.to_vec());
        }
        *number
    }
}
