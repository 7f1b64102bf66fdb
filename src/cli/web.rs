//! The flags for fetching.
