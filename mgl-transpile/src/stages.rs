//! The stages that a draw uses, which may come from several programs.

use mgl_ir::{BuiltIn, Flags, ScalarKind, Stage, Storage};
use mgl_state::program::{ProgramFlags, ShaderStage};

use crate::link::{LinkedStage, match_programs};
use crate::lower::Source;
use crate::lower::stage_io::system_values::reads_draw_values;
use crate::lower::stage_io::varyings::interpolates;
use crate::varying::{Leaf, attribute_leaves, leaves};
use crate::{KeyFlags, Lacks, LinkError, Linked, Sensitivity, Target};

/// The program that supplies each stage, by [`ShaderStage::index`]. A program that lacks its stage counts as none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stages<'a>(pub [Option<&'a Linked>; ShaderStage::COUNT]);

impl<'a> Stages<'a> {
    /// Every stage of one program.
    pub fn of(program: &'a Linked) -> Self {
        Self([Some(program); ShaderStage::COUNT])
    }

    /// The stages that run, in order: the compute stage only if there is no other.
    pub(crate) fn sources(&self) -> Vec<Source<'a>> {
        let mut sources: Vec<Source> = Vec::new();
        for (&stage, linked) in ShaderStage::ALL.iter().zip(self.0) {
            let Some((linked, own)) = linked.and_then(|linked| Some((linked, linked.stage(stage)?))) else { continue };
            let earlier = sources.iter().find(|source| std::ptr::eq(source.linked, linked));
            if stage != ShaderStage::Compute || sources.is_empty() {
                sources.push(Source { program: earlier.map_or(stage, |source| source.program), linked, stage: own });
            }
        }
        sources
    }
}

/// Checks that the interfaces between separable programs match, for `glValidateProgramPipeline`.
pub fn validate_interfaces(stages: &Stages) -> Result<(), LinkError> {
    let sources = stages.sources();
    let mut boundaries = sources.windows(2).filter(|pair| pair[0].program != pair[1].program);
    boundaries.try_for_each(|pair| match_programs(&pair[0].stage.module, &pair[1].stage.module))
}

fn observes_samples(fragment: &LinkedStage) -> bool {
    let interface = [Storage::Input, Storage::Output].into_iter().flat_map(|storage| fragment.active(storage));
    interface.flat_map(|(_, variable)| leaves(Stage::Fragment, variable)).any(|Leaf { qualifiers, .. }| {
        matches!(qualifiers.builtin, Some(BuiltIn::SampleId | BuiltIn::SamplePosition | BuiltIn::SampleMask))
            || qualifiers.flags.intersects(Flags::SAMPLE | Flags::CENTROID)
    }) || interpolates(&fragment.module)
}

/// What of a key can change the code of these stages.
pub fn sensitivity(stages: &Stages, target: &Target) -> Sensitivity {
    let sources = stages.sources();
    let find = |stage| sources.iter().find(|source| source.stage.module.stage == stage);
    let mut result = Sensitivity::default();
    if find(Stage::Compute).is_some() {
        return result;
    }
    let last = sources.iter().rfind(|source| source.stage.module.stage < Stage::Fragment);
    let flags_of =
        |source: Option<&Source>| source.map_or(ProgramFlags::empty(), |source| source.linked.reflection.flags);
    let (geometry, fragment) = (flags_of(last), flags_of(find(Stage::Fragment)));
    let tex_coords = find(Stage::Fragment).map_or(0, |source| source.linked.reflection.tex_coords_read);
    let conditional = [
        (KeyFlags::PROGRAM_POINT_SIZE, geometry.contains(ProgramFlags::WRITES_POINT_SIZE)),
        (KeyFlags::POINT_ORIGIN_LOWER_LEFT, fragment.contains(ProgramFlags::READS_POINT_COORD) || tex_coords != 0),
        (KeyFlags::CAPTURE, last.is_some_and(|source| !source.linked.captures.is_empty())),
        (KeyFlags::INTERPOLATE_AT_SAMPLES, !target.is_essl() || target.lacks(Lacks::SAMPLE_SHADING)),
        (KeyFlags::SINGLE_SAMPLED, find(Stage::Fragment).is_some_and(|source| observes_samples(source.stage))),
        (KeyFlags::LAYERED, geometry.contains(ProgramFlags::WRITES_LAYER)),
        (KeyFlags::FLAT_SHADING | KeyFlags::TWO_SIDED_COLOR, fragment.contains(ProgramFlags::READS_LEGACY_COLORS)),
        (KeyFlags::UNCLAMPED_VERTEX_COLOR, geometry.contains(ProgramFlags::WRITES_LEGACY_COLORS)),
        (
            KeyFlags::DRAW_VALUES_AS_INPUT,
            find(Stage::Vertex).is_some_and(|source| reads_draw_values(source.stage, target)),
        ),
    ];
    result.flags =
        KeyFlags::all() - conditional.into_iter().filter(|(_, matters)| !matters).map(|(flags, _)| flags).collect();
    result.coord_replace = tex_coords as u8;
    result.broadcasts_color = fragment.contains(ProgramFlags::WRITES_FRAG_COLOR);
    result.patch_vertices = find(Stage::TessEvaluation).is_some() && find(Stage::TessControl).is_none();
    if let Some(last) = last {
        let distances = last.stage.module.find_builtin(Storage::Output, BuiltIn::ClipDistance);
        let is_written = distances.is_some_and(|id| last.stage.usage.uses(id));
        let count = if is_written { last.linked.reflection.clip_distances.min(8) } else { 8 };
        result.clip_distances = ((1u32 << count) - 1) as u8;
        if target.lacks(Lacks::STREAMS) && geometry.contains(ProgramFlags::USES_STREAMS) {
            result.streams =
                last.linked.reflection.feedback.buffers.iter().fold(1, |mask, buffer| mask | 1 << (buffer.stream & 7));
        }
    }
    if let Some(vertex) = find(Stage::Vertex) {
        for leaf in vertex.stage.active(Storage::Input).flat_map(|(_, input)| attribute_leaves(input)) {
            let (bit, first) = (1 << (leaf.qualifiers.location.unwrap_or(0) & 31), leaf.qualifiers.component);
            let kind = leaf.ty.kind();
            result.attributes |= if kind == Some(ScalarKind::Float) { bit } else { 0 };
            let has_fourth = kind != Some(ScalarKind::Double) && first.unwrap_or(0) + leaf.words() == 4;
            result.fourth_components |= if has_fourth { bit } else { 0 };
        }
    }
    result
}
