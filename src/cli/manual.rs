//! Man pages and shell completions, made from a tool's flag definitions.

use std::io::{self, Write};

use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::roff::{Roff, bold, roman};

const EXIT_STATUS: [(&str, &str); 3] = [
    ("0", "All input was read, however messy its pages; or the reader closed the pipe."),
    ("1", "Some input was lost and the rest was processed; or --strict or --check found faults."),
    ("2", "Wrong usage, a bad query, a query past its budget, or output that could not be written."),
];

/// Writes the man page (`man`) or the completions for a shell.
pub(super) fn generate(mut command: Command, what: &str, out: &mut dyn Write) -> io::Result<()> {
    if what == "man" {
        return write_man_page(command, out);
    }
    let shell = Shell::from_str(what, true).map_err(|_| io::Error::other("--generate takes man, bash, zsh or fish"))?;
    let name = command.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    out.write_all(&script)
}

fn write_man_page(command: Command, out: &mut dyn Write) -> io::Result<()> {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let source = format!("soupline {}", env!("CARGO_PKG_VERSION"));
    let title = command.get_name().to_uppercase();
    let man = clap_mangen::Man::new(command).title(title).source(source).manual("Soupline Manual");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;

    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in examples.lines().skip(1).map(|line| line.strip_prefix("  ").unwrap_or(line)) {
        roff.text([if line.starts_with('#') { roman(line) } else { bold(line) }]);
    }
    roff.control("fi", []).control("SH", ["EXIT STATUS"]);
    for (status, meaning) in EXIT_STATUS {
        roff.control("TP", []).text([bold(status)]).text([roman(meaning)]);
    }
    roff.control("SH", ["SEE ALSO"]).text([bold("soupline"), roman("(7)")]);
    roff.to_writer(&mut page)?;

    // Each section is rendered with the same preamble; once is enough.
    let preamble = Roff::new().render();
    write!(out, "{preamble}{}", String::from_utf8_lossy(&page).replace(&preamble, ""))
}
