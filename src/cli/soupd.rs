//! The flags of `soupd`.
