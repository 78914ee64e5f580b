//! Checks of a fit, counts of games and simulated arenas, as tables.
