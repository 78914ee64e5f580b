//! Sharing a pass over the cells between threads, with the same rounding on any number of them.

use std::sync::Mutex;

use rayon::prelude::*;

use super::vectors::add_scaled;

/// Work below this many steps is not worth sharing between threads.
pub const PARALLEL_WORK: usize = 50_000;

/// Sums what `fill` adds to a zeroed vector of `size` over the parts of `0..len`. The parts
/// depend on the problem alone, so rounding is the same on any number of threads.
pub fn sum_in_parts(
    len: usize,
    work: usize,
    size: usize,
    fill: impl Fn(std::ops::Range<usize>, &mut [f64]) + Sync,
) -> Vec<f64> {
    let parts = if work > PARALLEL_WORK.max(4 * size) && size <= 1 << 21 { 4 } else { 1 };
    let part = |i: usize| {
        let mut sum = vec![0.0; size];
        fill(len * i / parts..len * (i + 1) / parts, &mut sum);
        sum
    };
    if parts == 1 {
        return part(0);
    }
    let mut sums: Vec<Vec<f64>> = (0..parts).into_par_iter().map(part).collect();
    let mut total = sums.swap_remove(0);
    for sum in &sums {
        add_scaled(&mut total, 1.0, sum);
    }
    total
}

/// `f` of each index, on several threads when there are many.
pub fn map_cells<T: Clone + Default + Send>(
    len: usize,
    f: impl Fn(usize) -> T + Sync + Send,
) -> Vec<T> {
    if len > PARALLEL_WORK {
        let mut values = vec![T::default(); len];
        values.par_chunks_mut(4096).enumerate().for_each(|(part, values)| {
            for (value, i) in values.iter_mut().zip(part * 4096..) {
                *value = f(i);
            }
        });
        values
    } else {
        (0..len).map(f).collect()
    }
}

/// Shares tasks between this thread and new ones. A thread of the pool would take up other work
/// while it waited, and that work may itself be waiting for this result.
pub fn on_own_threads<T: Send>(tasks: Vec<T>, threads: usize, work: impl Fn(T) + Sync) {
    let helpers = threads.min(tasks.len()).saturating_sub(1);
    let tasks = Mutex::new(tasks.into_iter());
    let next = || tasks.lock().ok()?.next();
    let worker = || std::iter::from_fn(next).for_each(&work);
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // Without a helper, this thread does its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, worker));
        }
        worker();
    });
}
