//! Joins a run of small draws into one list of indices.
//!
//! Text, particles and interfaces come as many draws of a few triangles each. A driver spends far more on starting each
//! than the host does on writing out its indices, and most phones have no multi-draw.

use bytemuck::Pod;
use mgl_hal::{DrawRange, IndexType};

/// The draws that are joined at a time, which keeps their indices in the processor's cache.
pub const MOST_RANGES: usize = 512;
/// Fewer do not repay the two changes of index buffer.
const LEAST_RANGES: usize = 8;
/// A larger draw is worth its own command.
const MOST_TRIANGLES: usize = 12;

pub type Triangle = [u32; 3];

/// The triangles of the draws, in `room`. `None` unless there are many draws, and each is small, is whole triangles,
/// and has its indices inside `source`.
pub fn join<'a>(
    ranges: &[DrawRange],
    ty: IndexType,
    source: &[u8],
    room: &'a mut Vec<Triangle>,
) -> Option<&'a [Triangle]> {
    if ranges.len() < LEAST_RANGES {
        return None;
    }
    if room.len() < ranges.len() * MOST_TRIANGLES {
        room.resize(ranges.len() * MOST_TRIANGLES, Triangle::default());
    }
    let count = match ty {
        IndexType::None => fill(ranges, room, |_, at| Some([0, 1, 2].map(|corner| (at as u32).wrapping_add(corner)))),
        IndexType::U8 => fill_from::<u8>(ranges, room, source),
        IndexType::U16 => fill_from::<u16>(ranges, room, source),
        IndexType::U32 => fill_from::<u32>(ranges, room, source),
    };
    Some(&room[..count.filter(|&count| count != 0)?])
}

fn fill_from<T: Pod + Into<u32>>(ranges: &[DrawRange], room: &mut [Triangle], source: &[u8]) -> Option<usize> {
    let indices: &[T] = bytemuck::try_cast_slice(&source[..source.len() - source.len() % size_of::<T>()]).ok()?;
    let starts = indices.len().checked_sub(2)?;
    fill(ranges, room, |range, at| {
        let index = |corner: usize| indices[at as usize + corner].into().wrapping_add_signed(range.base_vertex);
        (at < starts as u64).then(|| [index(0), index(1), index(2)])
    })
}

/// Gives the count. `triangle` gives the one that starts at a vertex or an index.
#[inline(never)]
fn fill(
    ranges: &[DrawRange],
    room: &mut [Triangle],
    triangle: impl Fn(&DrawRange, u64) -> Option<Triangle>,
) -> Option<usize> {
    let (all, mut free) = (room.len(), room.iter_mut());
    for range in ranges {
        if range.count > 3 * MOST_TRIANGLES as u32 {
            return None;
        }
        let (mut at, mut left) = (u64::from(range.first), range.count);
        while left != 0 {
            left = left.checked_sub(3)?;
            *free.next()? = triangle(range, at)?;
            at += 3;
        }
    }
    Some(all - free.len())
}
