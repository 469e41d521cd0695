//! Primitive assembly on the host (GL 4.6 §10.1).

use mgl_hal::{Assembly, DrawRange, Queue, Result, State, Topology};

use super::within_limit;

/// Appends the vertices of the primitives that lie between two restarts, adjacent ones too.
fn assemble(topology: Topology, corners: usize, v: &[u32], out: &mut Vec<u32>) {
    match (topology, v) {
        (Topology::LineLoop, [first, .., last]) => out.extend(v.windows(2).flatten().chain([last, first])),
        (Topology::LineStrip | Topology::LineStripAdjacency, _) => out.extend(v.windows(corners).flatten()),
        (Topology::TriangleStrip, _) => {
            out.extend(v.windows(3).enumerate().flat_map(|(n, v)| [v[n % 2], v[1 - n % 2], v[2]]))
        }
        (Topology::TriangleFan, _) => out.extend(v.windows(2).skip(1).flat_map(|edge| [v[0], edge[0], edge[1]])),
        (Topology::TriangleStripAdjacency, _) => out.extend((0..v.len().saturating_sub(5)).step_by(2).flat_map(|at| {
            let before = if at == 0 { 1 } else { at - 2 };
            let beyond = if at + 7 < v.len() { at + 6 } else { at + 5 };
            let even = [at, before, at + 2, beyond, at + 4, at + 3];
            if at % 4 == 0 { even } else { [at + 2, before, at, at + 3, at + 4, beyond] }.map(|position| v[position])
        })),
        _ => out.extend(v.chunks_exact(corners).flatten()),
    }
}

/// The vertices of one instance's primitives. It waits for the indices.
pub fn vertices(queue: &mut dyn Queue, state: &State, assembly: Assembly, range: DrawRange) -> Result<Vec<u32>> {
    let (size, mut out) = (assembly.index_type.bytes() as usize, Vec::new());
    let (topology, corners) = (assembly.topology, crate::run::topology::corners(assembly.topology, state) as usize);
    within_limit(range.count.into(), 4 * corners as u64)?;
    let Some(buffer) = state.index_buffer.filter(|_| size > 0) else {
        let run: Vec<_> = (range.first..range.first.saturating_add(range.count)).collect();
        assemble(topology, corners, &run, &mut out);
        return Ok(out);
    };
    let mut bytes = vec![0; range.count as usize * size];
    queue.read_buffer(buffer, u64::from(range.first) * size as u64, &mut bytes)?;
    let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
    let (indices, restart): (Vec<_>, _) = (bytes.chunks(size).map(index).collect(), u32::MAX >> (32 - 8 * size));
    let runs = indices.split(|&index| assembly.restart && index == restart);
    runs.for_each(|run| assemble(topology, corners, run, &mut out));
    out.iter_mut().for_each(|index| *index = index.wrapping_add_signed(range.base_vertex));
    Ok(out)
}
