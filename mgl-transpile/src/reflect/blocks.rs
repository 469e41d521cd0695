//! Uniform blocks and storage blocks, and their members.
//!
//! A block whose layout an application may rely on (any but `packed`) is active with all its members even if no
//! stage uses it (GL 4.6 §7.6.2), but then it is referenced by no stage and counts against no limit.

use mgl_ir::layout::{Layout, Shape, round_up};
use mgl_ir::{Member, Packing, Storage, Type};
use mgl_state::program::{Block, BlockMember, BufferVariable, Reflection, Uniform, UniformStorage};

use super::entries::{Entry, Listing};
use super::{Placement, Shared};
use crate::Limits;
use crate::link::{LinkedStage, Result, require};
use crate::varying::interface_name;

pub fn reflect(
    shared: &[Shared],
    stages: &mut [LinkedStage],
    limits: &Limits,
    listing: &mut Listing,
    reflection: &mut Reflection,
) -> Result {
    for block in shared.iter().filter(|block| block.variable.ty.is_block()) {
        let variable = &block.variable;
        if variable.qualifiers.packing == Some(Packing::Packed) && block.users(stages, 0, &[]).is_empty() {
            continue;
        }
        let (name, layout) = (interface_name(variable), Layout::of_block(variable));
        let is_storage = variable.storage == Storage::Buffer;
        let (first, max_size, bindings) = match is_storage {
            true => (
                reflection.storage_blocks.len(),
                limits.max_shader_storage_block_size,
                limits.max_shader_storage_buffer_bindings,
            ),
            false => {
                (reflection.uniform_blocks.len(), limits.max_uniform_block_size, limits.max_uniform_buffer_bindings)
            }
        };
        let data_size =
            round_up(if reflection.spirv { extent(variable.ty.innermost(), &layout) } else { layout.size }, 16);
        require!(data_size <= max_size, "the block `{name}` has {data_size} bytes, and the limit is {max_size}");
        require!(variable.ty.flat_length() <= bindings, "the array of blocks `{name}` is too long");
        block.place(stages, Placement::Block(first as u32));

        let members = reflect_members(block, &layout, first as u32, stages, listing, reflection)?;
        let blocks = if is_storage { &mut reflection.storage_blocks } else { &mut reflection.uniform_blocks };
        // An array of a basic type stands for the block, so that each element of every dimension is an entry.
        let elements = listing.entries(name, &variable.ty.with_innermost(Type::array(Type::INT, 1)))?;
        listing.add(elements.len() as u64 * size_of_val(&members[..]) as u64)?;
        for (index, element) in elements.into_iter().enumerate() {
            let binding = variable.qualifiers.binding.map_or(0, |binding| binding.saturating_add(index as u32));
            let stages = block.users(stages, 0, &element.path);
            blocks.push(Block { name: element.name, binding, data_size, members: members.clone(), stages });
        }
    }
    Ok(())
}

/// Lists a block's members, and gives their indices.
fn reflect_members(
    block: &Shared,
    layout: &Layout,
    index: u32,
    stages: &[LinkedStage],
    listing: &mut Listing,
    reflection: &mut Reflection,
) -> Result<Vec<u32>> {
    let variable = &block.variable;
    let is_storage = variable.storage == Storage::Buffer;
    let prefix = if variable.name.is_empty() { "" } else { interface_name(variable) };
    let dimensions = crate::varying::dimensions(&variable.ty);
    let declared = variable.ty.innermost().members();

    // Of a storage block's arrays of aggregates, only the first element is listed.
    let shorten = |member: &Member| match member.ty.as_array() {
        Some(array) if is_storage && array.element.shape().is_none() => {
            Member { ty: Type::array(array.element.clone(), 1), ..member.clone() }
        }
        _ => member.clone(),
    };
    let listed = Type::structure("", declared.iter().map(shorten).collect());

    let mut members = Vec::new();
    for entry in listing.entries(prefix, &listed)? {
        let position = entry.locate(layout);
        let member = BlockMember {
            block: index,
            offset: position.offset,
            array_stride: position.array_stride,
            matrix_stride: position.matrix_stride,
            row_major: position.row_major,
        };
        let (name, data_type, array_size) = (entry.api_name(), entry.data_type(), entry.array_size());
        let stages = block.users(stages, dimensions, &entry.path[..1]);
        if is_storage {
            let (top_level_array_size, top_level_array_stride) = top_level_array(&entry, declared, layout);
            members.push(reflection.buffer_variables.len() as u32);
            let array_size = array_size.unwrap_or(1);
            let variable = BufferVariable {
                name,
                data_type,
                array_size,
                member,
                top_level_array_size,
                top_level_array_stride,
                stages,
            };
            reflection.buffer_variables.push(variable);
        } else {
            members.push(reflection.uniforms.len() as u32);
            let storage = UniformStorage::Block(member);
            reflection.uniforms.push(Uniform {
                name,
                data_type,
                array_size,
                location: None,
                storage,
                stages,
                builtin: false,
            });
        }
    }
    Ok(members)
}

/// The end of the last byte of a value, without the padding that explicit strides would put after it.
fn extent(ty: &Type, layout: &Layout) -> u32 {
    match (&layout.shape, ty.shape()) {
        (Shape::Array { stride, element }, _) => {
            (layout.size.saturating_sub(*stride)).saturating_add(extent(&ty.element().unwrap_or(Type::Void), element))
        }
        (&Shape::Matrix { stride, row_major }, Some((kind, columns, rows))) => layout
            .size
            .saturating_sub(stride)
            .saturating_add(kind.size() * u32::from(if row_major { columns } else { rows })),
        (Shape::Struct(members), _) => {
            let ends = members
                .iter()
                .zip(ty.members())
                .map(|((offset, layout), member)| offset.saturating_add(extent(&member.ty, layout)));
            ends.max().unwrap_or(0)
        }
        _ => layout.size,
    }
}

/// The size and stride of the block's member that holds an entry. An array of a basic type is no top-level array.
fn top_level_array(entry: &Entry, declared: &[Member], layout: &Layout) -> (u32, u32) {
    let member = entry.path[0] as usize;
    match layout.members()[member].1.shape {
        Shape::Array { stride, .. } if entry.path.len() > 1 => (declared[member].ty.part_count().unwrap_or(0), stride),
        _ => (1, 0),
    }
}
