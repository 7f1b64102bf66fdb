//! From command-line arguments to streams: files, folders, URLs and standard input.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use url::Url;

use super::{Download, Served, Stream};
use crate::report::{Class, Kind, Meter, Position, Report};
use crate::web::{self, Accept, Fetcher, Policy, Request};

/// An input that is missing, cannot be opened or fails midway.
pub static UNREADABLE: Kind = Kind::new(Class::Loss, "unreadable-input");
/// An input that the user named and that this tool does not read.
pub static WRONG_KIND: Kind = Kind::new(Class::Loss, "wrong-kind-of-input");
/// A file in a folder that this tool does not read.
pub static OTHER_FILE: Kind = Kind::new(Class::Skip, "other-file");

/// One file or URL, or standard input.
#[derive(Clone, Debug)]
pub struct Source {
    /// What reports call it.
    pub name: Arc<str>,
    /// `None` is a URL or standard input.
    pub path: Option<PathBuf>,
    /// Its path inside the folder that the user named, if it was found in one.
    pub in_folder: Option<PathBuf>,
    remote: Option<Box<Remote>>,
}

#[derive(Clone, Debug)]
struct Remote {
    /// `None` if the document was fetched by somebody else.
    request: Option<(Fetcher, Request)>,
    /// Set on opening.
    answer: OnceLock<Served>,
}

impl Source {
    fn file(path: PathBuf, in_folder: Option<PathBuf>) -> Self {
        Self { name: path.to_string_lossy().into(), path: Some(path), in_folder, remote: None }
    }

    /// Standard input, which is named `-`.
    pub fn standard_input() -> Self {
        Self { name: "-".into(), path: None, in_folder: None, remote: None }
    }

    fn remote(url: &Url, remote: Remote) -> Self {
        Self { name: web::public_form(url).as_str().into(), path: None, in_folder: None, remote: Some(remote.into()) }
    }

    /// A document that has been fetched.
    pub(super) fn served(served: Served) -> Self {
        Self::remote(&served.url.clone(), Remote { request: None, answer: served.into() })
    }

    /// What an argument names. It is a URL if it starts with `http://`, `https://` or `file://`.
    fn of_argument(argument: &Path, fetcher: &Fetcher) -> Self {
        let url = argument.to_str().filter(|text| text.contains("://")).and_then(|text| Url::parse(text).ok());
        match url {
            Some(url) if web::is_web_url(&url) => {
                fetcher.name(&url);
                let request = Some((fetcher.clone(), Request::named(url.clone(), Accept::Rdf)));
                Self::remote(&url, Remote { request, answer: OnceLock::new() })
            }
            Some(url) if url.scheme() == "file" => Self::file(url.to_file_path().unwrap_or(argument.into()), None),
            _ if argument.as_os_str() == "-" => Self::standard_input(),
            _ => Self::file(argument.into(), None),
        }
    }

    /// The URL that the user named, if this is one.
    pub(crate) fn requested(&self) -> Option<&Url> {
        Some(&self.remote.as_ref()?.request.as_ref()?.1.url)
    }

    /// What the server said, if this is a URL that has been opened.
    pub(crate) fn answer(&self) -> Option<&Served> {
        self.remote.as_ref()?.answer.get()
    }

    /// Opens the input and undoes its compression.
    pub fn open(&self, meter: &Meter) -> io::Result<Stream> {
        let meter = meter.clone();
        if let Some(Remote { request: Some((fetcher, request)), answer }) = self.remote.as_deref() {
            let download = Download::new(fetcher.get(request.clone())?)?;
            answer.get_or_init(|| download.served.clone());
            return Stream::decompressed_for(fetcher.options().policy, Metered { reader: download, meter });
        }
        match &self.path {
            // What a failed download leaves is too short to be recognised, and would pass for an empty page.
            Some(path)
                if is_compressed(path) && fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() < 4) =>
            {
                Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the compressed file is empty or cut off"))
            }
            Some(path) => Stream::decompressed(Metered { reader: File::open(path)?, meter }),
            None => Stream::decompressed(Metered { reader: io::stdin(), meter }),
        }
    }

    /// The extension in lower case, without that of compression; empty if there is none.
    /// That of a URL stands for its media type.
    pub(crate) fn extension(&self) -> String {
        let served = || self.answer().map(Served::extension);
        self.path.as_deref().map(format_extension).or_else(served).unwrap_or_default()
    }

    /// The address of this input: `base`, or its path under `base` if it is in a folder,
    /// or else its `file:` URL. Standard input has none but `base`, and a URL has its final one.
    pub fn address(&self, base: Option<&str>) -> Option<String> {
        self.answer().map(Served::address).or_else(|| super::valid_address(&self.url(base)?))
    }

    fn url(&self, base: Option<&str>) -> Option<String> {
        match (base, &self.in_folder) {
            (Some(base), None) => Some(base.to_owned()),
            (Some(base), Some(inner)) => {
                let inner = Url::from_file_path(Path::new("/").join(inner)).ok()?;
                Some(format!("{}{}", base.trim_end_matches('/'), inner.path()))
            }
            (None, _) => {
                let url = Url::from_file_path(std::path::absolute(self.path.as_ref()?).ok()?).ok()?;
                // Parsing takes out `..` segments.
                Url::parse(url.as_str()).ok().map(String::from)
            }
        }
    }

    /// Reports that this input is `what` (such as "an xz archive") and not the `wanted` kind.
    pub(crate) fn refuse(&self, what: &str, wanted: &str, report: &mut Report) {
        let kind = if self.in_folder.is_some() { &OTHER_FILE } else { &WRONG_KIND };
        report.note(kind, Position::Unknown, format_args!("this is {what}, not {wanted}"));
    }
}

/// The extension that names a file's format: `nq` for `a.NQ.gz`.
pub(crate) fn format_extension(path: &Path) -> String {
    last_extension(&without_compression(path))
}

/// `a.nq` for `a.nq.gz`.
pub(crate) fn without_compression(path: &Path) -> PathBuf {
    if is_compressed(path) { path.with_extension("") } else { path.to_owned() }
}

fn is_compressed(path: &Path) -> bool {
    matches!(&*last_extension(path), "gz" | "zst" | "zstd")
}

fn last_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

struct Metered<R> {
    reader: R,
    meter: Meter,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.reader.read(out).inspect(|&count| self.meter.add(count))
    }
}

/// The inputs that some arguments name. Folders are walked in the byte order of their paths.
///
/// Memory grows with the entries of the folders on one path, not with the whole tree.
pub struct Sources {
    /// What is still to come, last first.
    pending: Vec<Source>,
    several: bool,
    policy: Policy,
}

impl Sources {
    /// No argument means standard input, as does `-`. URLs go to the [installed](Fetcher::installed) fetcher.
    pub fn new(arguments: &[PathBuf]) -> Self {
        Self::with_fetcher(arguments, Fetcher::installed())
    }

    /// Like [`Self::new`], with this fetcher. If it serves strangers, nothing but URLs is read.
    pub fn with_fetcher(arguments: &[PathBuf], fetcher: &Fetcher) -> Self {
        let mut pending: Vec<_> = arguments.iter().rev().map(|path| Source::of_argument(path, fetcher)).collect();
        if pending.is_empty() {
            pending.push(Source::standard_input());
        }
        let policy = fetcher.options().policy;
        let is_folder = || policy == Policy::User && pending[0].path.as_deref().is_some_and(Path::is_dir);
        let several = pending.len() > 1 || is_folder();
        Self { pending, several, policy }
    }

    /// Asks servers for this kind of document. By default they are asked for RDF, or else a page.
    pub(crate) fn accepting(mut self, accept: Accept) -> Self {
        let requests = self.pending.iter_mut().filter_map(|source| source.remote.as_mut()?.request.as_mut());
        requests.for_each(|(_, request)| request.accept = accept);
        self
    }

    /// Whether there are several arguments or a folder, however many files that comes to.
    pub(crate) fn are_several(&self) -> bool {
        self.several
    }

    /// The next input, which also becomes the source of the report's notes.
    pub fn next(&mut self, report: &mut Report) -> Option<Source> {
        loop {
            let source = self.pending.pop()?;
            report.set_source(&source.name);
            if self.policy == Policy::Service && source.remote.is_none() {
                report.note(&UNREADABLE, Position::Unknown, "refused: only http and https URLs are read");
                continue;
            }
            let Some(path) = &source.path else { return Some(source) };
            match fs::metadata(path) {
                Err(_) if source.name.contains("://") => {
                    report.note(&UNREADABLE, Position::Unknown, "neither a file nor a valid http, https or file URL");
                }
                Err(error) => report.note(&UNREADABLE, Position::Unknown, error),
                // It may be the very file that this run is writing.
                Ok(_) if source.in_folder.is_some() && path.extension() == Some("partial".as_ref()) => {
                    report.note(&OTHER_FILE, Position::Unknown, "the unfinished output of a tool");
                }
                Ok(metadata) if metadata.is_file() => return Some(source),
                // Links to folders can form a loop, and opening a stray FIFO would hang.
                Ok(metadata) if source.in_folder.is_some() && (!metadata.is_dir() || path.is_symlink()) => {
                    report.note(&OTHER_FILE, Position::Unknown, "not a regular file or folder");
                }
                Ok(metadata) if !metadata.is_dir() => return Some(source),
                Ok(_) => {
                    if let Err(error) = self.enter(path, source.in_folder.as_deref().unwrap_or(Path::new(""))) {
                        report.note(&UNREADABLE, Position::Unknown, error);
                    }
                }
            }
        }
    }

    /// The next input that opens. Those that do not are reported.
    pub fn open_next(&mut self, report: &mut Report) -> Option<(Source, Stream)> {
        loop {
            let source = self.next(report)?;
            match source.open(report.meter()) {
                Ok(stream) => return Some((source, stream)),
                Err(error) => report.note(&UNREADABLE, Position::Unknown, error),
            }
        }
    }

    fn enter(&mut self, folder: &Path, inner: &Path) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            entries.push((entry.file_name(), entry.file_type()?.is_dir()));
        }
        // A folder sorts as its name and a slash, so that whole paths come in byte order.
        fn key(name: &OsStr, is_folder: bool) -> impl Iterator<Item = u8> {
            name.as_encoded_bytes().iter().copied().chain(is_folder.then_some(b'/'))
        }
        entries.sort_unstable_by(|a, b| key(&b.0, b.1).cmp(key(&a.0, a.1)));
        self.pending.extend(entries.iter().map(|(name, _)| Source::file(folder.join(name), Some(inner.join(name)))));
        Ok(())
    }
}
