//! The example Makefile job.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::Scratch;
use crate::{crawl, in_project, with_tools};

#[test]
fn it_resumes_after_a_kill() {
    let scratch = Scratch::new();
    for number in 0..4 {
        scratch.file(&format!("crawl/{number}.warc.gz"), crawl(number * 100..(number + 1) * 100));
    }
    let make = |out: &str| {
        let mut make = with_tools(Command::new("make"));
        make.args(["-j2", "CRAWL=crawl", &format!("OUT={out}"), "-f"]).arg(in_project("examples/batch/Makefile"));
        make.current_dir(scratch.root()).process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    assert!(make("calm").wait().unwrap().success());

    for step in ["parts/2.nq.zst.partial", "all.nq.zst.partial"] {
        let mut job = make("killed");
        while !Path::new(&scratch.path(&format!("killed/{step}"))).exists() {
            assert!(job.try_wait().unwrap().is_none(), "the job ended before {step} was seen");
            std::thread::yield_now();
        }
        kill_process_group(Pid::from_child(&job), Signal::KILL).unwrap();
        job.wait().unwrap();
    }
    assert!(make("killed").wait().unwrap().success());

    let result = |out: &str, file: &str| fs::read(scratch.path(&format!("{out}/{file}"))).unwrap();
    assert!(result("killed", "all.nq.zst") == result("calm", "all.nq.zst"));
    assert!(String::from_utf8(result("killed", "types.tsv")).unwrap().contains("<http://schema.org/Product>\t800\n"));
}
