//! The `arenafit` command.

#[cfg(target_os = "linux")]
mod allocator;

#[cfg(target_os = "linux")]
use allocator::Allocator;
#[cfg(not(target_os = "linux"))]
use mimalloc::MiMalloc as Allocator;

/// A large fit allocates vectors of several megabytes at every step, many of them aligned, and the
/// system's allocator leaves gaps between them.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn main() -> std::process::ExitCode {
    arenafit::run_command(std::env::args_os().collect()).into()
}
