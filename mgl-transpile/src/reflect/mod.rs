//! Reflection (GL 4.6 §7.3.1): decides what is active, gives it indices, locations and offsets, and checks it
//! against the limits. It runs before any lowering, so nothing that a lowering adds can show in a query.

mod attributes;
mod blocks;
mod counters;
mod entries;
mod facts;
mod feedback;
mod interface;
mod limits;
mod subroutines;
mod uniform_locations;
mod uniforms;

use mgl_ir::{Profile, Stage, Storage, VarId, Variable};
use mgl_state::program::{Reflection, ShaderStages};
use rustc_hash::FxHashMap;

pub use self::entries::{dimension, scalar_type};
pub use self::feedback::Capture;
pub use self::limits::stage_limits;
pub use self::subroutines::{subroutine_indices, subroutines_of};
pub use self::uniforms::default_block_layout;
use crate::LinkOptions;
use crate::link::{LinkedStage, Result, uniform_identity};

/// Where the reflection put a uniform or a block.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// In the default block: its first word, and the position of its first sampler or image among the units.
    Default { word: u32, unit: u32 },
    /// The index of the block, or of the first in an array.
    Block(u32),
    /// The index of an atomic counter's buffer.
    Counter(u32),
    /// The first location of a subroutine uniform.
    Subroutine(u32),
}

/// A uniform or a block, with its declaration in each stage.
struct Shared {
    variable: Variable,
    /// Each is a position in the list of stages, and the variable there.
    declarations: Vec<(usize, VarId)>,
}

impl Shared {
    /// The stages that may use one part of it, after `any` steps that may be any at all.
    fn users(&self, stages: &[LinkedStage], any: usize, path: &[u32]) -> ShaderStages {
        let used = self.declarations.iter().filter(|(stage, id)| stages[*stage].usage.touches(*id, any, path));
        used.map(|(stage, _)| stages[*stage].api_stage().bit()).collect()
    }

    fn place(&self, stages: &mut [LinkedStage], placement: Placement) {
        for &(stage, id) in &self.declarations {
            stages[stage].placements.insert(id, placement);
        }
    }
}

pub fn reflect(stages: &mut [LinkedStage], options: &LinkOptions) -> Result<(Reflection, Vec<Capture>)> {
    let limits = &options.context.limits;
    let mut reflection = Reflection {
        stages: stages.iter().map(|stage| stage.api_stage().bit()).collect(),
        separable: options.separable,
        spirv: stages.iter().any(|stage| stage.module.version.profile == Profile::Spirv),
        ..Reflection::default()
    };
    let (shared, listing) = (shared_declarations(stages), &mut entries::Listing::default());
    uniforms::reflect(&shared, stages, limits, listing, &mut reflection)?;
    counters::reflect(&shared, stages, limits, listing, &mut reflection)?;
    blocks::reflect(&shared, stages, limits, listing, &mut reflection)?;
    for stage in stages.iter_mut() {
        reflection.subroutines[stage.module.stage as usize] = subroutines::reflect(stage, limits, listing)?;
        match stage.module.stage {
            Stage::Vertex => attributes::assign_inputs(stage, options, &mut reflection)?,
            Stage::Fragment => attributes::assign_outputs(stage, options, &mut reflection)?,
            _ => {}
        }
    }
    if let (Some(first), Some(last)) = (stages.first(), stages.last()) {
        reflection.inputs = interface::reflect(first, Storage::Input);
        reflection.outputs = interface::reflect(last, Storage::Output);
    }
    let last_before_raster = stages.iter().rfind(|stage| stage.module.stage < Stage::Fragment);
    let captures = feedback::reflect(last_before_raster.map(|stage| &stage.module), options, &mut reflection.feedback)?;
    facts::reflect(stages, &mut reflection);
    limits::check(stages, &reflection, limits)?;
    if reflection.spirv {
        erase_names(&mut reflection);
    }
    Ok((reflection, captures))
}

/// The program's uniforms and blocks, in the order of their first declaration.
fn shared_declarations(stages: &[LinkedStage]) -> Vec<Shared> {
    let (mut shared, mut positions) = (Vec::new(), FxHashMap::default());
    for (index, LinkedStage { module, .. }) in stages.iter().enumerate() {
        for (id, variable) in module.globals_in(Storage::Uniform).chain(module.globals_in(Storage::Buffer)) {
            let position = *positions.entry(uniform_identity(module, id)).or_insert_with(|| {
                shared.push(Shared { variable: variable.clone(), declarations: Vec::new() });
                shared.len() - 1
            });
            shared[position].declarations.push((index, id));
        }
    }
    shared
}

/// `GL_ARB_gl_spirv`: a SPIR-V program's resources have no names.
fn erase_names(reflection: &mut Reflection) {
    reflection.uniforms.iter_mut().for_each(|uniform| uniform.name.clear());
    reflection.buffer_variables.iter_mut().for_each(|variable| variable.name.clear());
    reflection.feedback.varyings.iter_mut().for_each(|varying| varying.name.clear());
    reflection.inputs.iter_mut().chain(&mut reflection.outputs).for_each(|variable| variable.name.clear());
    reflection.uniform_blocks.iter_mut().chain(&mut reflection.storage_blocks).for_each(|block| block.name.clear());
}
