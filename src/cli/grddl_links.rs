//! The flags of `grddl-links`.
