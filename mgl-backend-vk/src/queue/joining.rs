//! Joins a run of draws of one triangle each, or of two, into one list of indices.
//!
//! Text, particles and interfaces come as many such draws. A driver spends far more on starting each than the host does
//! on writing out its indices, and most phones have no multi-draw.

use bytemuck::Pod;
use mgl_hal::{DrawRange, IndexType};

/// The draws that are joined at a time, which bounds what one odd draw spoils.
pub const MOST_RANGES: usize = 512;
/// Fewer do not repay the two changes of index buffer.
const LEAST_RANGES: usize = 8;

/// How many indices the draws would become. `None` unless there are many, and one that stands for all is small.
pub fn joined_count(ranges: &[DrawRange]) -> Option<usize> {
    let count = ranges.get(LEAST_RANGES - 1)?.count;
    matches!(count, 3 | 6).then_some(ranges.len() * count as usize)
}

/// Fills `joined`, which has that length. `None` unless the draws are all of one size, and inside `source`.
pub fn join(ranges: &[DrawRange], ty: IndexType, source: &[u8], joined: &mut [u32]) -> Option<()> {
    match joined.len() == 3 * ranges.len() {
        true => join_sized::<3>(ranges, ty, source, joined),
        false => join_sized::<6>(ranges, ty, source, joined),
    }
}

fn join_sized<const N: usize>(ranges: &[DrawRange], ty: IndexType, source: &[u8], joined: &mut [u32]) -> Option<()> {
    let draws = joined.as_chunks_mut::<N>().0;
    match ty {
        IndexType::None => {
            fill(ranges, draws, |range| Some(std::array::from_fn(|at| range.first.wrapping_add(at as u32))))
        }
        IndexType::U8 => fill_from::<u8, N>(ranges, draws, source),
        IndexType::U16 => fill_from::<u16, N>(ranges, draws, source),
        IndexType::U32 => fill_from::<u32, N>(ranges, draws, source),
    }
}

fn fill_from<T: Pod + Into<u32>, const N: usize>(
    ranges: &[DrawRange],
    draws: &mut [[u32; N]],
    source: &[u8],
) -> Option<()> {
    let indices: &[T] = bytemuck::try_cast_slice(&source[..source.len() - source.len() % size_of::<T>()]).ok()?;
    fill(ranges, draws, move |range| {
        let own = indices.get(range.first as usize..(range.first as usize).checked_add(N)?)?;
        Some(std::array::from_fn(|at| own[at].into().wrapping_add_signed(range.base_vertex)))
    })
}

#[inline(never)]
fn fill<const N: usize>(
    ranges: &[DrawRange],
    draws: &mut [[u32; N]],
    indices: impl Fn(&DrawRange) -> Option<[u32; N]>,
) -> Option<()> {
    for (draw, range) in draws.iter_mut().zip(ranges) {
        *draw = indices(range).filter(|_| range.count as usize == N)?;
    }
    Some(())
}
