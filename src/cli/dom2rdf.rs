//! The flags of `dom2rdf`.
