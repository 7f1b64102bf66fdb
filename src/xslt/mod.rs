//! XSLT 1.0, on libxslt in a worker process.
