//! The flags of `ntmerge`.
