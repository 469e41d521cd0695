//! Runs the tests of threads, lifetimes and injected faults under valgrind's memcheck.

use crate::backend::Backend;
use crate::c_programs::compile_program;
use crate::dist;
use crate::host::{self, Run};
use crate::setup;
use anyhow::{Context, Result, ensure};
use std::process::Command;

/// The packages whose unit tests inject faults. Those tests have "fault" in their paths.
const FAULT_PACKAGES: [&str; 3] = ["mgl-core", "mgl-backend-vk", "mgl-backend-gles"];

/// Runs the thread and fault tests under valgrind.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
    /// How many contexts come and go in the test for leaks
    #[arg(long, default_value_t = 1000)]
    contexts: u32,
    /// Run only the tests of lifetime.c, or the packages, whose names contain this
    #[arg(default_value = "")]
    filter: String,
}

/// Memcheck's command line. Any invalid access, or any block that nothing points to at the end, is a failure.
fn valgrind() -> Vec<String> {
    let suppressions = format!("--suppressions={}", host::root().join("xtask/programs/drivers.supp").display());
    let words = "valgrind --quiet --error-exitcode=99 --undef-value-errors=no --leak-check=full \
                 --show-leak-kinds=definite --errors-for-leak-kinds=definite --keep-debuginfo=yes --num-callers=30";
    words.split_whitespace().map(String::from).chain([suppressions]).collect()
}

pub fn main(args: &Args) -> Result<()> {
    setup::for_testing()?;
    let mut failures = Vec::new();
    let mut check = |name: String, command: &mut Command| {
        println!("{name}");
        failures.extend(command.env("MGL_CACHE_DIR", "").run().err().map(|_| name));
    };

    let program = compile_program("lifetime")?;
    let tests = Command::new(&program).capture()?;
    let tests: Vec<_> = tests.lines().filter(|test| test.contains(&args.filter)).collect();
    if !tests.is_empty() {
        let dist = args.build.resolve()?;
        for (test, backend) in tests.into_iter().flat_map(|test| Backend::ALL.map(|backend| (test, backend))) {
            let mut command = dist.run_on(backend, None);
            command.env("CONTEXTS", args.contexts.to_string()).args(valgrind()).arg(&program).arg(test);
            check(format!("{test} on {}", backend.name()), &mut command);
        }
    }

    let runner = format!("target.'cfg(all())'.runner = {}", serde_json::to_string(&valgrind()).context("a list")?);
    for package in FAULT_PACKAGES.into_iter().filter(|package| package.contains(&args.filter)) {
        let mut cargo = host::cargo();
        check(package.into(), cargo.args(["test", "--config", &runner, "--lib", "--package", package, "fault"]));
    }
    ensure!(failures.is_empty(), "memcheck failed in: {}", failures.join(", "));
    Ok(())
}
