//! Tells glibc's allocator when to keep freed memory and when to return it.

#![allow(unsafe_code)]

/// Smaller pages stay well within the bound anyway, and are faster with blocks that are kept.
const LARGE_PAGE: usize = 6 << 20;

/// Keeps the memory of queued pages, which would be returned and faulted in again for 6% of the time.
pub(super) fn prepare_for_queue() {
    set_thresholds(LARGE_PAGE, 16 << 20);
}

/// From a large page on, gives each large block a mapping of its own, which is returned when it is freed.
/// In the heap, growing vectors leave holes, which measured up to 13 MiB at the peak.
pub(super) fn prepare_for_page(size: usize) {
    if size > LARGE_PAGE {
        set_thresholds(1 << 20, 2 << 20);
    }
}

/// Blocks from `mapped` bytes on get a mapping, and the heap keeps up to `kept` free bytes.
#[allow(unused_variables, reason = "other allocators have no such settings")]
fn set_thresholds(mapped: usize, kept: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;

        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        unsafe extern "C" {
            /// Takes any integers; a setting that it refuses is merely not made.
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_MMAP_THRESHOLD, mapped as c_int);
        mallopt(M_TRIM_THRESHOLD, kept as c_int);
    }
}
