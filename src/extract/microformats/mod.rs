//! Microformats 1 and 2.
