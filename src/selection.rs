//! The syntaxes that `-e` picks from, and their extractors.
