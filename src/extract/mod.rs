//! Extractors: a module a syntax, each a visitor that gives triples.
