//! The flags of `erdf`.
