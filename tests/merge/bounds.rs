//! Memory, long lines and full disks.

use std::fs;
use std::process::Command;

use crate::support::{self, Scratch, run_measured};
use crate::{ntmerge, random_lines};

const MARGIN_MIB: u64 = 32;

#[test]
fn input_far_above_the_budget_stays_within_it() {
    let filler = "x".repeat(4000);
    let measured = run_measured("ntmerge", &["--memory", "4M"], |input| {
        for number in 0..16_000_u64 {
            writeln!(
                input,
                "<http://e/{:020}> <http://e/p> \"{filler}\" .",
                number.wrapping_mul(0x9E37_79B9_7F4A_7C15)
            )
            .unwrap();
        }
    });
    assert_eq!((measured.status, measured.output_bytes), (0, 16_000 * 4050), "{}", measured.stderr);
    assert!(measured.peak_mib < 4 + MARGIN_MIB, "{} MiB", measured.peak_mib);
}

#[test]
fn a_line_passes_up_to_a_quarter_of_the_budget_and_is_refused_by_name_above() {
    let value = "a. ".repeat(700_000);
    let lines = format!("<x:a> <http://e/p> \"1\" .\n<x:b> <http://e/p> \"{value}\" .\n<x:c> <http://e/p> \"3\" .\n");
    for format in ["nt", "ttl", "rdfxml"] {
        let input = ntmerge(&["--to", format], &lines).ok();
        for mode in ["-j2", "--sorted", "--no-sort", "--smush"] {
            assert!(ntmerge(&[mode, "--memory", "9M"], &input).ok() == lines, "{format} {mode}");
        }
        let outcome = ntmerge(&["--memory", "4M"], &input);
        assert!(outcome.status == 1 && outcome.stderr.contains("1 line-limit"), "{}", outcome.stderr);
        assert_eq!(outcome.text(), "<x:a> <http://e/p> \"1\" .\n<x:c> <http://e/p> \"3\" .\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_stops_all_threads_of_the_last_merge() {
    let lines = random_lines(6, 60_000);
    for memory in ["4M", "256M"] {
        let outcome = ntmerge(&["-j3", "--memory", memory, "-o", "/dev/full"], &lines);
        assert!(outcome.status == 2 && outcome.stderr.contains("No space left"), "{}", outcome.stderr);
    }
}

#[test]
fn a_full_disk_leaves_nothing_behind() {
    let (scratch, lines) = (Scratch::new(), random_lines(5, 20_000));
    for (memory, message) in [("100K", "cannot use a temporary file"), ("256M", "cannot write the output")] {
        let mut shell = Command::new("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"]).arg(support::binaries().join("ntmerge"));
        shell.args(["--memory", memory, "-o", &scratch.path("out.nt")]).env("TMPDIR", scratch.root());
        let outcome = support::run_command(&mut shell, lines.as_bytes());
        assert!(outcome.status == 2 && outcome.stderr.contains(message), "{}", outcome.stderr);
        assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 0);
    }
}

#[test]
fn sorted_turtle_that_expands_hugely_stays_within_the_budget() {
    let (prefix, count) = (format!("x:{}", "a".repeat(10_000)), 8000);
    let objects: Vec<_> = (0..count).map(|number| format!(":{number:04}")).collect();
    let turtle = format!("@prefix : <{prefix}> .\n<x:s> <x:p> {} .\n", objects.join(","));
    let measured = run_measured("ntmerge", &["--sorted"], |input| input.write_all(turtle.as_bytes()).unwrap());
    let line = format!("<x:s> <x:p> <{prefix}0000> .\n");
    assert_eq!((measured.status, measured.output_bytes), (0, count * line.len() as u64), "{}", measured.stderr);
    assert!(measured.peak_mib < MARGIN_MIB, "{} MiB", measured.peak_mib);

    let late = format!("@prefix : <{prefix}> .\n<x:s> <x:p> {} .\n<x:a> <x:p> 1 .", objects[..300].join(","));
    assert!(ntmerge(&["--sorted"], late).stderr.contains("-:3: the input is not sorted"));
}
