//! The flags of `mf2rdf`.
