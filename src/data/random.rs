//! Seeded random streams that are the same on every machine.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use wide::u64x8;

use crate::vectorised::vectorised;

pub type RandomStream = Xoshiro256PlusPlus;

/// Stream number `index` of `seed`. The seed is scrambled first, so that neighbouring seeds
/// share no streams.
pub fn stream(seed: u64, index: usize) -> RandomStream {
    let scrambled = SplitMix64::seed_from_u64(seed).next_u64();
    RandomStream::seed_from_u64(SplitMix64::seed_from_u64(scrambled ^ index as u64).next_u64())
}

/// Fills each row with the next number of each of eight streams.
///
/// This is the crate's own generator, written out in vectors because that takes 0.6 ns for a number
/// in place of 1.3, and a bootstrap needs a hundred million.
pub fn fill_in_step(streams: &mut [RandomStream; 8], rows: &mut [[u64; 8]]) {
    let states = streams.each_ref().map(RandomStream::state);
    let part = |k: usize| states.map(|state| u64::from_le_bytes(state.as_chunks().0[k]));
    let [mut a, mut b, mut c, mut d] = [0, 1, 2, 3].map(part).map(u64x8::from_array);
    let parts = vectorised(
        #[inline(always)]
        move || {
            for row in rows {
                *row = (rotated(a + d, 23) + a).to_array();
                let shifted = b << 17_u32;
                c ^= a;
                d ^= b;
                b ^= c;
                a ^= d;
                c ^= shifted;
                d = rotated(d, 45);
            }
            [a, b, c, d]
        },
    );
    for (lane, stream) in streams.iter_mut().enumerate() {
        let mut state = [0; 32];
        state.copy_from_slice(parts.map(|part| part.to_array()[lane].to_le_bytes()).as_flattened());
        *stream = RandomStream::from_seed(state);
    }
}

#[inline(always)]
fn rotated(words: u64x8, bits: u32) -> u64x8 {
    words << bits | words >> (64 - bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_in_step_give_the_numbers_that_each_gives_alone_and_go_on_from_there() {
        let mut together = std::array::from_fn(|lane| stream(7, lane));
        let mut alone = together.clone();
        let mut rows = [[0; 8]; 5];
        fill_in_step(&mut together, &mut rows);
        assert_eq!(rows, [(); 5].map(|()| alone.each_mut().map(|stream| stream.next_u64())));
        assert_eq!(together, alone);
    }
}
