//! The flags of `scutter`.
