//! Temporary files, which have no name and so vanish with the process, and a cap on their size.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

thread_local! {
    static QUOTA: RefCell<Option<Arc<Quota>>> = const { RefCell::new(None) };
}

struct Quota {
    limit: u64,
    used: AtomicU64,
}

/// Does `work`, for which the [`TempFile`]s that this thread makes may hold `limit` bytes at any one time.
pub(crate) fn with_quota<T>(limit: u64, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Arc<Quota>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            QUOTA.set(self.0.take());
        }
    }

    let _restore = Restore(QUOTA.replace(Some(Quota { limit, used: AtomicU64::new(0) }.into())));
    work()
}

/// A file in `TMPDIR`. Its errors say so.
pub(crate) struct TempFile {
    file: File,
    size: AtomicU64,
    quota: Option<Arc<Quota>>,
}

impl TempFile {
    pub(crate) fn new() -> io::Result<Self> {
        let file = tempfile::tempfile().map_err(describe)?;
        Ok(Self { file, size: AtomicU64::new(0), quota: QUOTA.with_borrow(Clone::clone) })
    }

    pub(crate) fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let end = offset + bytes.len() as u64;
        let growth = end.saturating_sub(self.size.fetch_max(end, Ordering::Relaxed));
        if let Some(Quota { limit, used }) = self.quota.as_deref()
            && used.fetch_add(growth, Ordering::Relaxed) + growth > *limit
        {
            let message = format!("spill-limit: the work needs more than {limit} bytes of temporary files");
            return Err(io::Error::new(io::ErrorKind::StorageFull, message));
        }
        self.file.write_all_at(bytes, offset).map_err(describe)
    }

    pub(crate) fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        self.file.read_exact_at(bytes, offset).map_err(describe)
    }
}

impl Write for TempFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let offset = self.stream_position()?;
        self.write_all_at(bytes, offset)?;
        self.seek(SeekFrom::Start(offset + bytes.len() as u64)).map(|_| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for TempFile {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.file.read(out).map_err(describe)
    }
}

impl Seek for TempFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position).map_err(describe)
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        if let Some(quota) = &self.quota {
            quota.used.fetch_sub(*self.size.get_mut(), Ordering::Relaxed);
        }
    }
}

/// Says that `error` is about a temporary file, and where those are.
pub(crate) fn describe(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let message = format!("cannot use a temporary file in {} (TMPDIR names the folder): {error}", folder.display());
    io::Error::new(error.kind(), message)
}
