//! The default block: its active uniforms, their words and units, and their first values.

use mgl_ir::layout::{Layout, Rules, round_up};
use mgl_ir::{Type, Variable};
use mgl_state::program::{Reflection, Uniform, UniformStorage};

use super::entries::{Entry, Listing, basic_count};
use super::uniform_locations::{Request, assign};
use super::{Placement, Shared};
use crate::Limits;
use crate::link::{LinkedStage, Result, require};

const MAX_PADDED_BYTES: u32 = 4096;
/// A longer table that nothing reads would only crowd the constants.
const MAX_UNREAD_LOCATIONS: u32 = 16;

pub fn reflect(
    shared: &[Shared],
    stages: &mut [LinkedStage],
    limits: &Limits,
    listing: &mut Listing,
    reflection: &mut Reflection,
) -> Result {
    let (mut requests, mut values_so_far) = (Vec::new(), 0);
    for uniform in shared.iter().filter(|uniform| is_in_default_block(&uniform.variable)) {
        let variable = &uniform.variable;
        let (name, count) = (&variable.name, basic_count(&variable.ty));
        let users = uniform.users(stages, 0, &[]);
        let builtin = name.starts_with("gl_");
        let first_uniform = reflection.uniforms.len();
        if !builtin {
            let explicit = variable.qualifiers.location;
            let uniforms = first_uniform..first_uniform;
            requests.push(Request { name: name.clone(), explicit, count, uniforms });
        }
        // Desktop drivers keep a uniform that has an initialiser, and programs look such a one up.
        let is_kept = variable.initializer.is_some() && !builtin && count <= MAX_UNREAD_LOCATIONS;
        if users.is_empty() && !is_kept {
            continue;
        }
        require!(count <= limits.max_uniform_locations, "the uniform `{name}` takes too many locations ({count})");
        // Locations are given last. Built-ins and some of SPIR-V's uniforms take none, so there is some room for them.
        values_so_far += count;
        require!(
            values_so_far <= 2 * limits.max_uniform_locations,
            "the program's uniforms exceed the limit of {} locations",
            limits.max_uniform_locations
        );

        let is_hidden = matches!(&**name, "gl_DepthRange" | "gl_NumSamples");
        let layout = default_block_layout(&variable.ty);
        let has_words = !is_hidden && variable.ty.contains(&|ty| ty.kind().is_some());
        let word = round_up(reflection.initial_words.len() as u32, layout.align / 4);
        let unit = reflection.initial_units.len() as u32;
        if has_words {
            reflection.initial_words.resize((word + layout.size / 4) as usize, 0);
        }
        if !is_hidden {
            uniform.place(stages, Placement::Default { word, unit });
        }

        let mut values = variable.initializer.iter().flat_map(|constant| constant.values.iter().map(|v| v.bits()));
        for entry in listing.entries(name, &variable.ty)? {
            let elements = entry.array_size().unwrap_or(1);
            let storage = if is_hidden {
                UniformStorage::Hidden
            } else if entry.data_type().has_unit() {
                let first = reflection.initial_units.len() as u32;
                let bound =
                    |index| variable.qualifiers.binding.map_or(0, |binding| binding.saturating_add(index - unit));
                reflection.initial_units.extend((first..first + elements).map(bound));
                UniformStorage::Units { first }
            } else {
                let position = entry.locate(&layout);
                let (array_stride, column_stride) = (position.array_stride / 4, position.matrix_stride / 4);
                let offset = word + position.offset / 4;
                initialize(
                    &entry,
                    &mut reflection.initial_words[offset as usize..],
                    array_stride,
                    column_stride,
                    &mut values,
                );
                UniformStorage::Words { offset, array_stride, column_stride }
            };
            // The compatibility layer fills every built-in that is listed, so only those in use are.
            let stages = if builtin { uniform.users(stages, 0, &entry.path) } else { users };
            if !stages.is_empty() || is_kept {
                let (name, data_type, array_size) = (entry.api_name(), entry.data_type(), entry.array_size());
                reflection.uniforms.push(Uniform {
                    name,
                    data_type,
                    array_size,
                    location: None,
                    storage,
                    stages,
                    builtin,
                });
            }
        }
        if let Some(request) = requests.last_mut().filter(|_| !builtin) {
            request.uniforms.end = reflection.uniforms.len();
        }
    }
    reflection.initial_words.resize(reflection.initial_words.len().next_multiple_of(4), 0);
    assign(&requests, limits.max_uniform_locations, reflection)
}

/// std140, whose arrays index cheaply, unless its padding would crowd a device's constants.
pub fn default_block_layout(ty: &Type) -> Layout {
    let padded = Layout::of(ty, Rules::Std140, false);
    if padded.size <= MAX_PADDED_BYTES { padded } else { Layout::of(ty, Rules::Std430, false) }
}

fn is_in_default_block(variable: &Variable) -> bool {
    !variable.ty.is_block() && !matches!(variable.ty.innermost(), Type::AtomicCounter | Type::Subroutine(_))
}

/// Writes the next of `values` to each component of an entry.
fn initialize(
    entry: &Entry,
    words: &mut [u32],
    array_stride: u32,
    column_stride: u32,
    values: &mut impl Iterator<Item = u64>,
) {
    let Some((kind, columns, rows)) = entry.ty.innermost().shape() else { return };
    let width = kind.size() / 4;
    for element in 0..entry.array_size().unwrap_or(1) {
        for column in 0..u32::from(columns) {
            for row in 0..u32::from(rows) {
                let Some(bits) = values.next() else { return };
                let start = (element * array_stride + column * column_stride + row * width) as usize;
                words[start..][..width as usize].copy_from_slice(&[bits as u32, (bits >> 32) as u32][..width as usize]);
            }
        }
    }
}
