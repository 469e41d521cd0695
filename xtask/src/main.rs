//! `cargo xtask`: the commands that build, test and measure mgl.

use clap::Parser;
use std::process::ExitCode;
use xtask::{api, bench, compare, conformance, cross, dependents, dist, features, generate, memcheck, run, setup};

/// Builds, tests and measures mgl.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Run(run::RunArgs),
    Test(run::TestArgs),
    Setup(setup::Args),
    Dist(dist::Args),
    Apk(cross::apk::Args),
    TestArm(cross::arm::Args),
    TestDependents(dependents::Args),
    Memcheck(memcheck::Args),
    Conformance(conformance::Args),
    Compare(compare::Args),
    Bench(bench::Args),
    Generate(generate::Args),
    /// Rewrites the listings of the public Rust API and of the C symbols.
    Api(dist::Generating),
    /// Rewrites the table of features by device profile.
    Features(dist::Generating),
}

fn main() -> ExitCode {
    let done = |()| ExitCode::SUCCESS;
    let outcome = match Task::parse() {
        Task::Run(args) => run::run(&args),
        Task::Test(args) => run::test(&args).map(done),
        Task::Setup(args) => setup::main(&args).map(done),
        Task::Dist(args) => dist::main(&args).map(done),
        Task::Conformance(args) => conformance::main(&args).map(done),
        Task::Apk(args) => cross::apk::main(&args).map(done),
        Task::TestArm(args) => cross::arm::main(&args).map(done),
        Task::TestDependents(args) => dependents::main(&args).map(done),
        Task::Memcheck(args) => memcheck::main(&args).map(done),
        Task::Features(args) => features::main(&args).map(done),
        Task::Api(args) => api::main(&args).map(done),
        Task::Compare(args) => compare::main(&args).map(done),
        Task::Bench(args) => bench::main(&args).map(done),
        Task::Generate(args) => generate::main(&args).map(done),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
