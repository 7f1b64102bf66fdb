//! Rules that find markup mistakes, and the fixes for them.
