//! Asks the processor for memory ahead of its use.
//!
//! A merge reads from more places than the hardware can follow. Without this, the copy of each
//! record's first bytes from memory tops the profile.
#![allow(unsafe_code)]

/// Starts loading the cache line `offset` bytes from the start of `bytes`, which may lie past their end.
#[inline(always)]
pub(super) fn prefetch(bytes: &[u8], offset: usize) {
    let _address = bytes.as_ptr().wrapping_add(offset);
    // SAFETY: a prefetch is a hint. It reads nothing that the program sees, and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
