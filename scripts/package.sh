#!/usr/bin/env bash
# Builds the wheel, the source package and the crate into a folder, which is dist/ unless named.
# It needs Rust, and maturin from PyPI.
set -euo pipefail
out="$(mkdir -p "${1:-dist}" && cd "${1:-dist}" && pwd)"
cd "$(dirname "$0")/.."

maturin build --release --locked --out "$out"
maturin sdist --out "$out"
# This has pip unpack the source package and ask for its metadata, which compiles nothing.
pip install --quiet --dry-run --no-deps "$out"/arenafit-*.tar.gz
# Checking the crate would compile all the code once more.
cargo package --locked --no-verify --allow-dirty --package arenafit --target-dir "$out/cargo"
mv "$out"/cargo/package/*.crate "$out"
rm -r "$out/cargo"
ls -l "$out"
