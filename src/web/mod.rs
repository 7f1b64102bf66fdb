//! Fetching, with its guard, cache and robots rules.
