//! The flags of `sparql-lite`.
