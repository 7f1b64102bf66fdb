//! The one external sorter, shared by merge and query.
