//! SPARQL over streams.
