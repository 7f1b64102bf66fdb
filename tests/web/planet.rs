//! The job in examples/planet.

use std::process::Command;

use crate::assert_holds;
use crate::support::{Scratch, binaries, run_command};

#[test]
#[ignore = "needs make and Python"]
fn the_makefile_draws_who_knows_whom() {
    let scratch = Scratch::new();
    let path = format!("{}:{}", binaries().display(), std::env::var("PATH").unwrap());
    let mut make = Command::new("make");
    make.env_clear().env("PATH", path).current_dir(env!("CARGO_MANIFEST_DIR"));
    run_command(make.args(["-C", "examples/planet", &format!("OUT={}", scratch.path("out"))]), b"").ok();
    let drawing = std::fs::read_to_string(scratch.path("out/knows.dot")).unwrap();
    assert_eq!(drawing.matches("foaf:knows").count(), 9);
    assert_holds(&drawing, "Hana Example");
}
