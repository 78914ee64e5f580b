//! Games as rows: the wins and losses that inputs amount to, and simulated arenas.
