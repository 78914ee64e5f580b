//! The `arenafit` command.

/// A large fit frees and allocates vectors of several megabytes at every step, many of them
/// aligned. The system's allocator faults their pages in again, and leaves gaps between them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    arenafit::run_command(std::env::args_os().collect()).into()
}
