//! Keeps glibc's allocator from holding on to memory.
//!
//! Once a large block is freed, glibc serves blocks of that size from its heap, where growing
//! vectors leave holes. On a large page full of data that measured up to 13 MiB at the peak.

#![allow(unsafe_code)]

/// Smaller pages stay well within the bound anyway, and are faster with blocks that are kept.
const LARGE_PAGE: usize = 6 << 20;

/// From a large page on, gives each large block a mapping of its own, which is returned when it is freed.
pub(super) fn prepare_for_page(size: usize) {
    if size > LARGE_PAGE {
        return_large_blocks();
    }
}

fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;

        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        unsafe extern "C" {
            /// Takes any integers; a setting that it refuses is merely not made.
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_MMAP_THRESHOLD, 1 << 20);
        mallopt(M_TRIM_THRESHOLD, 2 << 20);
    }
}
