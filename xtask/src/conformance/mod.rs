//! Runs piglit's cases on mgl, against a list of expected failures.
//!
//! A skip is not a pass. An unexpected pass fails the run too, so that the list never hides a later regression.

mod cases;
pub mod outside;
pub mod piglit;

use crate::backend::Backend;
use crate::dist;
use crate::stack::{Mesa, Stack};
use crate::xvfb::Xvfb;
use crate::{host, setup};
use anyhow::{Result, ensure};
use cases::{Case, Table, Tier};
use piglit::{Outcome, Runner};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Runs piglit on mgl, and compares with the expected failures.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
    #[arg(long, default_value = "vk")]
    backend: Backend,
    /// Mask the device down to this profile
    #[arg(long)]
    profile: Option<String>,
    /// Name the driver that the environment selects, if it is not Debian's Mesa; it has its own expected failures
    #[arg(long, value_name = "NAME")]
    driver: Option<String>,
    /// Run on the lavapipe that the list's Zink ran on: from this conda-forge prefix, or else one that is installed
    #[arg(long, value_name = "DIR", conflicts_with = "driver")]
    mesa: Option<Option<PathBuf>>,
    /// Run only this tier; may be repeated
    #[arg(long)]
    tier: Vec<Tier>,
    /// Run only the cases whose names match this regular expression
    #[arg(long = "match", value_name = "REGEX")]
    pattern: Option<regex_lite::Regex>,
    /// Run only this many cases, the same ones each time
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    /// Draw another sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Run only the cases that did not pass in earlier runs with the same --out
    #[arg(long)]
    failed: bool,
    /// Fail a case on any message from the Vulkan validation layers, or any error from the host's GLES
    #[arg(long)]
    validate: bool,
    /// Compile in the forgiving GLSL dialect, which accepts some shaders that piglit wants refused, so
    /// that a plain failure is no surprise
    #[arg(long)]
    forgiving: bool,
    /// Print the output of each case that does not pass
    #[arg(long, short)]
    verbose: bool,
    /// Rewrite the expected failures to match this run; a new one gets its symptom, to be replaced by its cause
    #[arg(long)]
    record: bool,
    /// Run all of piglit's GLSL compiler cases, and leave out those that skip for want of an extension
    #[arg(long, conflicts_with_all = ["cases", "tier"])]
    glslparser: bool,
    /// Another list of cases
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// The folder for results.tsv and the output of failures [default: target/conformance/BACKEND[-PROFILE]]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many cases run at once [default: the number of cores]
    #[arg(long)]
    jobs: Option<std::num::NonZeroUsize>,
    /// Seconds that one case may take
    #[arg(long, default_value_t = 60)]
    timeout: u32,
}

pub fn main(args: &Args) -> Result<()> {
    let backend = args.backend.name();
    let driver = args.mesa.as_ref().map(|_| "mesa26").or(args.driver.as_deref());
    let label = [Some(backend), driver, args.profile.as_deref(), args.glslparser.then_some("glslparser")];
    let label = label.into_iter().flatten().collect::<Vec<_>>().join("-");
    let out = args.out.clone().unwrap_or_else(|| host::target_dir().join("conformance").join(&label));
    std::fs::create_dir_all(out.join("failures"))?;
    let mut results = Table::load(out.join("results.tsv"), "verdict")?;
    let list = |label: &str| Table::load(host::root().join(format!("conformance/expected/{label}.tsv")), "cause");
    let mut expected = list(&label)?;
    // What fails on the whole device may go either way under a profile or on another driver.
    let unmasked = if args.profile.is_some() || driver.is_some() { list(backend)?.rows } else { BTreeMap::new() };

    let mut cases = select(args, &results)?;
    setup::for_measuring()?;
    let dist = args.build.resolve()?;
    let stack = Stack::Mgl { dist: &dist, backend: args.backend, profile: args.profile.as_deref() };
    let mesa = args.mesa.as_ref().map(|prefix| Mesa::find(prefix.as_deref())).transpose()?;
    let runner = Runner { stack, mesa, xvfb: Xvfb::start()?, options: args };
    println!("{}", runner.renderer()?);

    let mut surprises = 0;
    run_all(&runner, &cases, |case, outcome| {
        if args.glslparser && outcome.verdict == "skip" {
            results.rows.remove(&case.name);
            return Ok(());
        }
        keep_output(&out, case, &outcome)?;
        let name = &case.name;
        let excused = unmasked.contains_key(name) || args.forgiving && outcome.verdict == "fail";
        if outcome.passed() == expected.rows.contains_key(name) && !excused {
            surprises += 1;
            if outcome.passed() {
                println!("{name}\tunexpected pass");
                expected.rows.remove(name);
            } else {
                println!("{name}\t{}", outcome.symptom());
                expected.rows.insert(name.clone(), outcome.symptom());
            }
        }
        if args.verbose && !outcome.passed() {
            println!("$ {}\n{}", case.command, outcome.output);
        }
        results.rows.insert(name.clone(), outcome.verdict);
        results.save()
    })?;
    cases.retain(|case| results.rows.contains_key(&case.name));
    summarise(&cases, &results);
    if !unmasked.is_empty() {
        cases.retain(|case| !unmasked.contains_key(&case.name));
        let kept = cases.iter().filter(|case| results.rows[&case.name] == "pass").count();
        println!("{:.1}% of the {} that pass unmasked", 100.0 * kept as f64 / cases.len() as f64, cases.len());
    }

    if args.record {
        return expected.save();
    }
    ensure!(surprises == 0, "{surprises} results differ from conformance/expected/{label}.tsv; see {}", out.display());
    Ok(())
}

fn select(args: &Args, earlier: &Table) -> Result<Vec<Case>> {
    let mut cases = match &args.cases {
        Some(list) => cases::load(list)?,
        None if args.glslparser => cases::glslparser()?,
        None => cases::load(&host::root().join("conformance/cases.tsv"))?,
    };
    cases.retain(|case| {
        (args.tier.is_empty() || args.tier.contains(&case.tier))
            && args.pattern.as_ref().is_none_or(|pattern| pattern.is_match(&case.name))
            && (!args.failed || earlier.rows.get(&case.name).is_some_and(|verdict| verdict != "pass"))
    });
    if let Some(count) = args.sample {
        cases::sample(&mut cases, count, args.seed);
    }
    ensure!(!cases.is_empty(), "no case matches");
    Ok(cases)
}

fn run_all(runner: &Runner, cases: &[Case], mut report: impl FnMut(&Case, Outcome) -> Result<()>) -> Result<()> {
    let jobs = runner.options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (sender, finished) = std::sync::mpsc::channel();
        for _ in 0..jobs.get() {
            let (sender, next) = (sender.clone(), &next);
            scope.spawn(move || {
                while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
                    if sender.send((case, runner.run(&case.command))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        finished.into_iter().try_for_each(|(case, outcome)| report(case, outcome?))
    })
}

fn keep_output(out: &Path, case: &Case, outcome: &Outcome) -> Result<()> {
    let name: String = case.name.replace([' ', '/'], "_").chars().take(240).collect();
    let path = out.join("failures").join(name + ".txt");
    if !outcome.passed() {
        host::write(&path, format!("$ {}\n{}\nverdict: {}\n", case.command, outcome.output, outcome.verdict))?;
    } else if path.exists() {
        std::fs::remove_file(path)?;
    }
    Ok(())
}

fn summarise(cases: &[Case], results: &Table) {
    let mut tiers = BTreeMap::<Tier, Vec<&Case>>::new();
    for case in cases {
        tiers.entry(case.tier).or_default().push(case);
    }
    for (tier, cases) in tiers {
        let mut verdicts = BTreeMap::<&str, usize>::new();
        for case in &cases {
            *verdicts.entry(&results.rows[&case.name]).or_default() += 1;
        }
        let percent = |count: usize| 100.0 * count as f64 / cases.len() as f64;
        let ours = percent(verdicts.get("pass").copied().unwrap_or(0));
        let zink = cases.iter().map(|case| case.zink_passes.map(usize::from)).sum::<Option<usize>>();
        let zink = zink
            .map_or(String::new(), |count| format!(" (Zink {:.1}%, {} failures)", percent(count), cases.len() - count));
        println!("{tier:?}: {ours:.1}% of {} pass{zink} {verdicts:?}", cases.len());
    }
}
