//! Choosing the processor's vector instructions as the program runs.

/// Runs `work`, compiled for the widest vectors of this machine. Mark it `#[inline(always)]`.
///
/// A closure that is handed straight to `dispatch` may be called through a shim, which is not
/// inlined and so has only the oldest instructions. Asking for `FnOnce` prevents that.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
