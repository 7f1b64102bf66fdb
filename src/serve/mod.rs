//! The filters as a web service.
