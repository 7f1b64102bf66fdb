//! `soup2xml --files`: an output file beside each input.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Run;
use super::output::{Ending, Output};
use super::soup2xml::Flags;
use crate::input::{Pages, Source, Sources, UNREADABLE, without_compression};
use crate::report::Position;

/// Converts each input to its own file. Standard input goes to standard output.
pub fn convert_to_side_files(flags: &Flags, run: &mut Run) -> io::Result<()> {
    // All inputs are listed first, so that no output is mistaken for one or takes its name.
    let mut sources = Sources::new(&flags.pages.inputs);
    let sources: Vec<Source> = std::iter::from_fn(|| sources.next(&mut run.report)).collect();
    let mut taken: HashSet<_> = sources.iter().filter_map(|source| source.path.as_deref()).map(identity).collect();

    for source in sources {
        let mut report = run.report.fork();
        report.set_source(&source.name);
        let path = source.path.clone();
        match source.open(report.meter()) {
            Err(error) => report.note(&UNREADABLE, Position::Unknown, error),
            Ok(stream) => {
                let pages = Pages::of_stream(source, stream, flags.split_options(), &mut report);
                match path {
                    None => flags.convert(pages, &mut run.output, &mut report)?,
                    Some(_) if pages.is_refused() => {}
                    Some(path) => {
                        let mut output = Output::open(Some(&free_name(&path, &mut taken)))?;
                        let outcome = flags.convert(pages, &mut output, &mut report);
                        let ending = Ending::of(&outcome, &report);
                        outcome.and(output.close(ending))?;
                    }
                }
            }
        }
        run.report.absorb(report);
    }
    Ok(())
}

/// `a.xhtml` for `a.html` and `a.html.gz`, with as many `_` after it as make it free.
fn free_name(input: &Path, taken: &mut HashSet<PathBuf>) -> PathBuf {
    let mut name = without_compression(input).with_extension("xhtml");
    while taken.contains(&identity(&name.with_added_extension("partial"))) || !taken.insert(identity(&name)) {
        name.as_mut_os_string().push("_");
    }
    name
}

/// One spelling for all paths to a file, which need not exist.
fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(std::path::absolute(path).ok()?.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}
