//! Counts instructions for each call with callgrind, which a software driver's own cost and a busy machine cannot blur.
//!
//! A row runs twice, with different counts, and the difference leaves out start-up.

use super::workloads::Workload;
use super::{Args, Pair};
use crate::host::{self, Run};
use crate::stack::Stack;
use anyhow::Result;

const STEPS: u64 = 2000;
/// Parts of the names of the libraries whose own instructions are counted.
const LAYERS: [&[&str]; 2] = [&["/libmgl.so", "/libgallium", "_dri.so"], &["/libmgl_backend"]];

pub fn count(pair: &Pair, workload: Workload, args: &Args) -> Result<()> {
    println!("\n### Instructions for each step of {workload:?}, {}\n", pair.ours.name());
    // Native GLES is one library with its rasteriser, so its count would mean nothing.
    let peer = Some(pair.peer).filter(|peer| !matches!(peer, Stack::Native));
    println!(
        "| Row | libmgl | Backend | Both | {} |\n|---|--:|--:|--:|--:|",
        peer.map_or("".into(), |peer| peer.name())
    );
    for row in workload.rows(pair, args)? {
        let cost = |stack| -> Result<[u64; 2]> {
            let [short, long] =
                [STEPS, 2 * STEPS].map(|steps| profile(pair, workload, stack, &row, args.compat, steps));
            let (short, long) = (short?, long?);
            Ok(LAYERS.map(|names| self_cost(&long, names).saturating_sub(self_cost(&short, names)) / STEPS))
        };
        let [front, backend] = cost(pair.ours)?;
        let peer = peer.map(cost).transpose()?.map_or(String::new(), |[front, backend]| (front + backend).to_string());
        println!("| {row} | {front} | {backend} | {} | {peer} |", front + backend);
    }
    Ok(())
}

fn profile(pair: &Pair, workload: Workload, stack: Stack, row: &String, compat: bool, steps: u64) -> Result<String> {
    let file = host::target_dir().join(format!("callgrind.{}.{row}", stack.name()));
    let mut command = pair.launcher(stack);
    command.args(["valgrind", "--tool=callgrind", "--compress-strings=no"]);
    command.arg(format!("--callgrind-out-file={}", file.display()));
    let output = workload.run_row(&mut command, stack, row, compat).arg(steps.to_string()).capture()?;
    stack.require_renderer(&output, "GL_RENDERER:")?;
    host::read(&file)
}

/// The instructions run in the libraries that have one of `names` in their paths, without what they call.
fn self_cost(profile: &str, names: &[&str]) -> u64 {
    let (mut total, mut is_counted) = (0, false);
    let mut lines = profile.lines();
    while let Some(line) = lines.next() {
        if let Some(path) = line.strip_prefix("ob=") {
            is_counted = names.iter().any(|name| path.contains(name));
        } else if line.starts_with("calls=") {
            // The next line is the callee's cost.
            lines.next();
        } else if is_counted && line.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first)) {
            total += line.split(' ').nth(1).and_then(|cost| cost.parse::<u64>().ok()).unwrap_or(0);
        }
    }
    total
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_librarys_cost_leaves_out_its_callees_and_other_libraries() {
        let profile =
            "ob=/a/libmgl.so\nfn=f\n0 5\ncob=/b/libc.so\ncalls=1 0\n0 900\n+2 7\nob=/b/libc.so\nfn=g\n0 900\n";
        assert_eq!(super::self_cost(profile, &["/libmgl.so"]), 12);
    }
}
