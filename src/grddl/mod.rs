//! GRDDL: discovery and transformation.
