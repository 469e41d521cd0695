//! Atomic counters, and the buffers that hold them (GL 4.6 §7.7).

use mgl_ir::Type;
use mgl_ir::layout::{Layout, Rules};
use mgl_state::program::{Block, DataType, Reflection, Uniform, UniformStorage};

use super::entries::Listing;
use super::{Placement, Shared};
use crate::Limits;
use crate::link::{LinkedStage, Result, require};

pub fn reflect(
    shared: &[Shared],
    stages: &mut [LinkedStage],
    limits: &Limits,
    listing: &mut Listing,
    reflection: &mut Reflection,
) -> Result {
    let position = |counter: &Shared| {
        let qualifiers = &counter.variable.qualifiers;
        (qualifiers.binding.unwrap_or(0), qualifiers.offset.unwrap_or(0))
    };
    let mut counters: Vec<_> = shared.iter().filter(|s| *s.variable.ty.innermost() == Type::AtomicCounter).collect();
    counters.sort_by_key(|counter| position(counter));

    let mut previous_end = (0, 0);
    for counter in counters {
        let (name, ty, (binding, start)) = (&counter.variable.name, &counter.variable.ty, position(counter));
        let layout = Layout::of(ty, Rules::Std430, false);
        let end = start.saturating_add(layout.size);
        require!((binding, start) >= previous_end, "the atomic counter `{name}` overlaps another at offset {start}");
        previous_end = (binding, end);
        let users = counter.users(stages, 0, &[]);
        if users.is_empty() {
            continue;
        }
        require!(end <= limits.max_atomic_counter_buffer_size, "the atomic counter `{name}` lies past the size limit");

        let buffers = &mut reflection.atomic_counter_buffers;
        if buffers.last().is_none_or(|buffer| buffer.binding != binding) {
            buffers.push(Block { binding, ..Block::default() });
        }
        let index = buffers.len() - 1;
        let buffer = &mut buffers[index];
        buffer.data_size = end;
        buffer.stages |= users;
        counter.place(stages, Placement::Counter(index as u32));
        for entry in listing.entries(name, ty)? {
            buffer.members.push(reflection.uniforms.len() as u32);
            reflection.uniforms.push(Uniform {
                name: entry.api_name(),
                data_type: DataType::AtomicCounter,
                array_size: entry.array_size(),
                location: None,
                storage: UniformStorage::AtomicCounter {
                    buffer: index as u32,
                    offset: start + entry.locate(&layout).offset,
                },
                stages: users,
                builtin: false,
            });
        }
    }
    Ok(())
}
