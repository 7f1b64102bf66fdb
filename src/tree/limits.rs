//! The limits that keep a tree's memory and time bounded.

use crate::report::{Class, Kind};

/// The bytes of input in one window.
pub const WINDOW: usize = 9 << 20;
/// How deep elements nest. Deeper ones become siblings.
pub const DEPTH: usize = 2048;
/// The bytes in a name. A longer one is cut.
pub const NAME: usize = 2048;
/// The attributes of one element. Further ones are dropped.
pub const ATTRIBUTES: usize = 250_000;
/// The bytes in one tag, comment or other token that is not text.
pub const TOKEN: usize = 8 << 20;

/// Whether a page may grow to `produced` bytes by entities or repeated elements after `consumed` bytes of input.
pub(crate) fn allows_expansion(produced: u64, consumed: u64) -> bool {
    produced <= (4 << 20) + 8 * consumed
}

pub(crate) static DEPTH_LIMIT: Kind = Kind::new(Class::Limit, "depth-limit");
pub(crate) static NAME_LIMIT: Kind = Kind::new(Class::Limit, "name-limit");
pub(crate) static ATTRIBUTE_LIMIT: Kind = Kind::new(Class::Limit, "attribute-limit");
pub(crate) static TOKEN_LIMIT: Kind = Kind::new(Class::Limit, "token-limit");
/// An edit or a reference reached outside the window.
pub static WINDOW_LIMIT: Kind = Kind::new(Class::Limit, "window-limit");
