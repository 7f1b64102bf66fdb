//! The limits that keep the work on microformats linear, and its memory bounded.

use crate::report::{Class, Kind};

/// How deep items nest. Deeper ones are dropped, with all that is in them.
pub const ITEM_DEPTH: usize = 512;
/// How many includes lead from one to the next. Further ones are not followed.
pub const INCLUDE_DEPTH: usize = 16;
/// The properties that one element states. Further ones are dropped.
pub const PROPERTIES: usize = 64;
/// The bytes in the names and URLs that open items keep, to stand for them in other items' properties.
pub const KEPT_VALUES: usize = 8 << 20;
/// The bytes of JSON held for the open items, and again for a page's `rel` links. Further values are dropped.
pub const JSON: usize = 8 << 20;

pub(super) static ITEM_DEPTH_LIMIT: Kind = Kind::new(Class::Limit, "item-depth-limit");
pub(super) static INCLUDE_LIMIT: Kind = Kind::new(Class::Limit, "include-depth-limit");
pub(super) static PROPERTY_LIMIT: Kind = Kind::new(Class::Limit, "property-limit");
pub(super) static ITEM_SIZE_LIMIT: Kind = Kind::new(Class::Limit, "item-size-limit");
