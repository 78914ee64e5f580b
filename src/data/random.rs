//! Seeded random streams that are the same on every machine.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub type RandomStream = Xoshiro256PlusPlus;

/// Stream number `index` of `seed`. The seed is scrambled first, so that neighbouring seeds
/// share no streams.
pub fn stream(seed: u64, index: usize) -> RandomStream {
    let scrambled = SplitMix64::seed_from_u64(seed).next_u64();
    RandomStream::seed_from_u64(SplitMix64::seed_from_u64(scrambled ^ index as u64).next_u64())
}
