//! Measures mgl beside its peers: Zink on the same Vulkan driver, and the GLES that the GLES backend runs on.
//!
//! Speeds on a shared machine drift, so only ratios mean anything. Each row is measured on mgl and at once on the
//! peer, in an order that alternates, and the table gives the median of those ratios with their range.

mod instructions;
mod report;
mod shader_pack;
mod translation;
mod workloads;

use crate::dist::{self, Backend};
use crate::setup;
use crate::stack::{Mesa, Stack};
use crate::xvfb::Xvfb;
use anyhow::Result;
use report::Table;
use std::path::PathBuf;
use workloads::{Row, Workload};

/// Measures mgl beside Zink and native GLES.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
    /// What to measure [default: all]
    workloads: Vec<Workload>,
    /// Measure only this backend
    #[arg(long)]
    backend: Option<Backend>,
    /// Measure these device profiles, each beside mgl with no mask
    #[arg(long, value_delimiter = ',')]
    profile: Vec<String>,
    /// Measure only these rows: numbers for drawoverhead, names for the others
    #[arg(long, value_delimiter = ',')]
    rows: Vec<String>,
    /// Use a compatibility context
    #[arg(long)]
    compat: bool,
    /// How many cores each program may use
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    cores: Vec<std::num::NonZeroU32>,
    /// How many times each row is measured
    #[arg(long, default_value = "3")]
    rounds: std::num::NonZeroU32,
    /// Count instructions with callgrind instead of timing; only for `draws` and `legacy`
    #[arg(long)]
    instructions: bool,
    /// A conda-forge prefix that holds mesalib [default: one is installed in target/mesa with micromamba]
    #[arg(long, value_name = "DIR")]
    mesa: Option<PathBuf>,
    /// Use the system's Vulkan driver, not that Mesa's lavapipe
    #[arg(long)]
    gpu: bool,
}

/// mgl on one backend, and what it is measured against.
struct Pair<'a> {
    ours: Stack<'a>,
    peer: Stack<'a>,
    lavapipe: Option<&'a Mesa>,
    xvfb: Option<&'a Xvfb>,
}

impl Pair<'_> {
    fn launcher(&self, stack: Stack) -> std::process::Command {
        let mut command = stack.launcher();
        if let Some(mesa) = self.lavapipe {
            mesa.select_lavapipe(&mut command);
        }
        command.envs(self.xvfb.map(|xvfb| ("DISPLAY", xvfb.display())));
        command
    }
}

pub fn main(args: &Args) -> Result<()> {
    setup::for_measuring()?;
    setup::install(&["glmark2-es2-x11", "valgrind"])?;
    let dist = args.build.resolve()?;
    let backends: Vec<_> = Backend::ALL.into_iter().filter(|it| args.backend.is_none_or(|only| only == *it)).collect();
    let mesa = backends.contains(&Backend::Vk).then(|| Mesa::find(args.mesa.as_deref())).transpose()?;
    let has_desktop = args.gpu && std::env::var_os("DISPLAY").is_some();
    let xvfb = (!has_desktop).then(Xvfb::start).transpose()?;
    let workloads = if args.workloads.is_empty() { clap::ValueEnum::value_variants() } else { &args.workloads[..] };

    if workloads.contains(&Workload::Translation) && !args.instructions && args.profile.is_empty() {
        translation::time(&dist)?;
    }
    let mut profiles: Vec<_> = args.profile.iter().map(|name| Some(name.as_str())).collect();
    profiles.extend(args.profile.is_empty().then_some(None));

    for (backend, profile) in
        backends.iter().flat_map(|&backend| profiles.iter().map(move |&profile| (backend, profile)))
    {
        let mesa = mesa.as_ref().filter(|_| backend == Backend::Vk);
        let peer = match profile {
            Some(_) => Stack::Mgl { dist: &dist, backend, profile: None },
            None => mesa.map_or(Stack::Native, Stack::Zink),
        };
        let ours = Stack::Mgl { dist: &dist, backend, profile };
        let pair = Pair { ours, peer, lavapipe: mesa.filter(|_| !args.gpu), xvfb: xvfb.as_ref() };
        for workload in workloads {
            if args.instructions {
                workload.has_steps().then(|| instructions::count(&pair, *workload, args)).transpose()?;
                continue;
            }
            let rows = workload.rows(&pair, args)?;
            for cores in args.cores.iter().filter(|_| !rows.is_empty()) {
                time(&pair, *workload, &rows, cores.get(), args)?;
            }
        }
    }
    Ok(())
}

fn time(pair: &Pair, workload: Workload, rows: &[Row], cores: u32, args: &Args) -> Result<()> {
    let mut table = Table::start(&format!("{workload:?}, {cores} core(s)"), &pair.ours.name(), &pair.peer.name());
    for row in rows {
        let measure = |stack| {
            let mut command = pair.launcher(stack);
            command.args(["taskset", "--cpu-list", &format!("0-{}", cores - 1)]);
            workload.measure(command, stack, row, args.compat)
        };
        let rounds = (0..args.rounds.get()).map(|round| match round % 2 {
            0 => Ok((measure(pair.ours)?, measure(pair.peer)?)),
            _ => measure(pair.peer).and_then(|peer| Ok((measure(pair.ours)?, peer))),
        });
        table.add(&rounds.collect::<Result<Vec<_>>>()?);
    }
    table.finish();
    Ok(())
}
