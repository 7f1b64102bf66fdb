//! Merging and smushing RDF graphs.
