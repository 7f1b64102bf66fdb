//! The flags of `soupfix`.
