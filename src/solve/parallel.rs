//! Sharing a pass over the cells between threads, with the same rounding on any number of them.

use std::sync::Mutex;

use rayon::prelude::*;

use super::vectors::add_scaled;

/// Work below this many steps is not worth sharing between threads.
pub const PARALLEL_WORK: usize = 50_000;

/// Cells at a time, few enough to stay in the nearest cache.
pub const RUN: usize = 512;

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

/// `0..len`, in pieces that are worth a thread's while if the whole takes so much `work`.
pub fn shared_out(len: usize, work: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..len).into_par_iter().with_min_len(1 + len * (PARALLEL_WORK / 2) / work.max(1))
}

/// `f` of each index, on several threads when there are many.
pub fn map_cells<T: Send>(len: usize, f: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    shared_out(len, len).map(f).collect()
}

/// `vec![value; len]`. The first write to each page of memory is slow, so threads share them.
pub fn filled<T: Copy + Send + Sync>(value: T, len: usize) -> Vec<T> {
    map_cells(len, |_| value)
}

/// Gives `fill` the cells' values in runs, each with the number of its first cell.
pub fn in_runs(values: &mut [f64], fill: impl Fn(usize, &mut [f64]) + Sync) {
    let runs = values.par_chunks_mut(RUN).with_min_len(PARALLEL_WORK / 8 / RUN);
    runs.enumerate().for_each(|(run, values)| fill(run * RUN, values));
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
