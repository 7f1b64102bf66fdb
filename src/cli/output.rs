//! Where data goes: standard output, or a file that gets its name only once it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use flate2::write::GzEncoder;

use crate::report::Report;
use crate::sync::lock;

const BUFFER: usize = 64 << 10;

/// How a run ended, as far as its output file is concerned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The file gets its name.
    Whole,
    /// The work stays in `FILE.partial`.
    Partial,
    /// Nothing stays.
    Abandoned,
}

impl Ending {
    pub(super) fn of(outcome: &io::Result<()>, report: &Report) -> Self {
        match outcome {
            Err(_) => Self::Abandoned,
            Ok(()) if report.has_failed() => Self::Partial,
            Ok(()) => Self::Whole,
        }
    }
}

/// A writer that must be told when nothing more comes.
trait Finish: Write + Send {
    fn finish(&mut self) -> io::Result<()>;
}

impl Finish for File {
    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Finish for GzEncoder<File> {
    fn finish(&mut self) -> io::Result<()> {
        self.try_finish()
    }
}

impl Finish for zstd::Encoder<'static, File> {
    fn finish(&mut self) -> io::Result<()> {
        self.do_finish()
    }
}

/// The output of a run. Clones share one buffer, and each `write` takes a lock.
#[derive(Clone)]
pub struct Output {
    writer: Arc<Mutex<BufWriter<Box<dyn Finish>>>>,
    /// The file being written and the name that it will get.
    rename: Option<(PathBuf, PathBuf)>,
    is_terminal: bool,
    /// Lets a flush tell that the reader has left, even if nothing is buffered.
    has_no_reader: Arc<AtomicBool>,
}

impl Output {
    pub(super) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            let file = standard_output()?;
            widen_pipe(&file);
            return Ok(Self::new(file.is_terminal(), Box::new(file), None));
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        // Devices and pipes cannot be renamed into place, and a link should stay a link.
        let is_device = path.starts_with("/dev/fd")
            || path == Path::new("/dev/stdout")
            || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
        let rename = (!is_device).then(|| {
            let target =
                if path.is_symlink() { fs::canonicalize(path).unwrap_or_else(|_| path.into()) } else { path.into() };
            let mut partial = target.clone().into_os_string();
            partial.push(".partial");
            (PathBuf::from(partial), target)
        });
        let file = create(rename.as_ref().map_or(path, |(partial, _)| partial))?;
        if let Some(replaced) = rename.as_ref().and_then(|(_, target)| fs::metadata(target).ok()) {
            // Some file systems have no modes. The owner must be able to write a partial file again.
            let _ = file.set_permissions(fs::Permissions::from_mode(replaced.mode() & 0o777 | 0o200));
        }
        let writer: Box<dyn Finish> = match &*extension {
            "gz" => Box::new(GzEncoder::new(file, flate2::Compression::default())),
            "zst" | "zstd" => {
                let mut encoder = zstd::Encoder::new(file, 0)?;
                encoder.include_checksum(true)?;
                Box::new(encoder)
            }
            _ => Box::new(file),
        };
        Ok(Self::new(false, writer, rename))
    }

    fn new(is_terminal: bool, writer: Box<dyn Finish>, rename: Option<(PathBuf, PathBuf)>) -> Self {
        Self {
            writer: Arc::new(Mutex::new(BufWriter::with_capacity(BUFFER, writer))),
            rename,
            is_terminal,
            has_no_reader: Arc::default(),
        }
    }

    /// Whether a person is watching.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub(super) fn partial_path(&self) -> Option<&Path> {
        self.rename.as_ref().map(|(partial, _)| partial.as_path())
    }

    pub(super) fn close(&self, ending: Ending) -> io::Result<()> {
        let mut writer = self.lock();
        let written = writer.flush().and_then(|()| writer.get_mut().finish()).map_err(describe);
        let Some((partial, target)) = &self.rename else { return written };
        let outcome = written.and_then(|()| if ending == Ending::Whole { fs::rename(partial, target) } else { Ok(()) });
        if outcome.is_err() || ending == Ending::Abandoned {
            // The first error is the one to report.
            let _ = fs::remove_file(partial);
        }
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, BufWriter<Box<dyn Finish>>> {
        lock(&self.writer)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write_all(bytes).map(|()| bytes.len()).map_err(|error| {
            self.has_no_reader.fetch_or(error.kind() == io::ErrorKind::BrokenPipe, Ordering::Relaxed);
            describe(error)
        })
    }

    /// A file has no reader yet, and a flush would change its compressed bytes.
    fn flush(&mut self) -> io::Result<()> {
        if self.has_no_reader.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        if self.rename.is_some() { Ok(()) } else { self.lock().flush().map_err(describe) }
    }
}

/// `Stdout` would search all that we write for line ends.
fn standard_output() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Creates a file, with its name in any error. `-` is standard output.
pub(super) fn create(path: &Path) -> io::Result<File> {
    if path.as_os_str() == "-" {
        return standard_output();
    }
    File::create(path)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
}

/// Refuses a file for notes or rejects that is one of the `inputs`, which writing it would destroy.
pub(super) fn protect_inputs(side_output: Option<&Path>, inputs: &[PathBuf]) -> io::Result<()> {
    let identity =
        |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    match side_output.and_then(|path| Some((path, identity(path)?))) {
        Some((path, file)) if inputs.iter().any(|input| identity(input) == Some(file)) => {
            Err(io::Error::other(format!("{} is an input, and is not overwritten", path.display())))
        }
        _ => Ok(()),
    }
}

fn describe(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write the output: {error}"))
}

/// With the default 64 KiB, the stages of a pipeline spend their time waking each other.
pub(super) fn widen_pipe(file: impl AsFd) {
    // This fails, harmlessly, on anything but a pipe.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    #[cfg(not(target_os = "linux"))]
    let _ = file;
}
