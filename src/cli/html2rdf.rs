//! The flags of `html2rdf`.
