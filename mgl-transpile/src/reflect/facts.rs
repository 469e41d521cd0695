//! The stages' layouts, and the flags that tell draws what a program is sensitive to.

use mgl_ir::visit::for_each_statement;
use mgl_ir::{
    AtomicOp, BuiltIn, Flags, Module, Primitive, ScalarKind, Spacing, Stage, StatementKind, Storage, Winding,
};
use mgl_state::program::{
    GeometryInput, GeometryLayout, GeometryOutput, ProgramFlags, Reflection, TessDomain, TessLayout, TessSpacing,
    UniformStorage,
};

use crate::link::{LinkedStage, distance_count};
use crate::varying::leaves;

pub fn reflect(stages: &[LinkedStage], reflection: &mut Reflection) {
    let last_before_raster = stages.iter().map(|stage| stage.module.stage).rfind(|&stage| stage < Stage::Fragment);
    for linked in stages {
        let module = &linked.module;
        reflect_layout(module, reflection);
        reflection.flags |= code_flags(module);
        for (id, input) in linked.active(Storage::Input) {
            reflection.flags |=
                input.qualifiers.builtin.map_or(ProgramFlags::empty(), |b| input_flags(module.stage, b));
            for leaf in leaves(module.stage, input).iter().filter(|_| module.stage == Stage::Fragment) {
                reflection.flags.set_if(ProgramFlags::PER_SAMPLE, leaf.qualifiers.flags.contains(Flags::SAMPLE));
                let is_varying = leaf.qualifiers.builtin.is_none() || leaf.qualifiers.interpolation.is_some();
                reflection.flags.set_if(ProgramFlags::FLAT_INPUTS, leaf.is_flat() && is_varying);
                if leaf.qualifiers.builtin == Some(BuiltIn::TexCoord) && linked.usage.touches(id, 0, &leaf.path) {
                    reflection.tex_coords_read |= 1u32.checked_shl(leaf.path[0]).unwrap_or(0);
                }
            }
        }
        if Some(module.stage) == last_before_raster {
            reflection.clip_distances = distance_count(module, BuiltIn::ClipDistance);
        } else if module.stage != Stage::Fragment {
            continue;
        }
        for (_, output) in linked.active(Storage::Output) {
            reflection.flags |= output.qualifiers.builtin.map_or(ProgramFlags::empty(), output_flags);
            reflection.flags.set_if(ProgramFlags::DUAL_SOURCE, output.qualifiers.index == Some(1));
        }
    }
    let mut builtins = reflection.uniforms.iter().filter(|uniform| uniform.builtin);
    let has_legacy_uniforms = builtins.any(|uniform| !matches!(uniform.storage, UniformStorage::Hidden));
    reflection.flags.set_if(ProgramFlags::BUILTIN_UNIFORMS, has_legacy_uniforms);
}

trait SetIf {
    fn set_if(&mut self, flag: Self, condition: bool);
}

impl SetIf for ProgramFlags {
    fn set_if(&mut self, flag: Self, condition: bool) {
        if condition {
            *self |= flag;
        }
    }
}

fn input_flags(stage: Stage, builtin: BuiltIn) -> ProgramFlags {
    match builtin {
        BuiltIn::Color | BuiltIn::SecondaryColor if stage == Stage::Fragment => ProgramFlags::READS_LEGACY_COLORS,
        BuiltIn::FogFragCoord => ProgramFlags::READS_FOG_COORD,
        BuiltIn::PointCoord => ProgramFlags::READS_POINT_COORD,
        BuiltIn::FrontFacing => ProgramFlags::READS_FRONT_FACING,
        BuiltIn::SampleId | BuiltIn::SamplePosition => ProgramFlags::PER_SAMPLE,
        BuiltIn::VertexId => ProgramFlags::READS_VERTEX_ID,
        BuiltIn::PrimitiveId => ProgramFlags::READS_PRIMITIVE_ID,
        _ => ProgramFlags::empty(),
    }
}

fn output_flags(builtin: BuiltIn) -> ProgramFlags {
    match builtin {
        BuiltIn::PointSize => ProgramFlags::WRITES_POINT_SIZE,
        BuiltIn::Layer => ProgramFlags::WRITES_LAYER,
        BuiltIn::ViewportIndex => ProgramFlags::WRITES_VIEWPORT_INDEX,
        BuiltIn::FrontColor | BuiltIn::BackColor | BuiltIn::FrontSecondaryColor | BuiltIn::BackSecondaryColor => {
            ProgramFlags::WRITES_LEGACY_COLORS
        }
        BuiltIn::FragColor => ProgramFlags::WRITES_FRAG_COLOR,
        BuiltIn::FragDepth => ProgramFlags::WRITES_FRAG_DEPTH,
        BuiltIn::SampleMask => ProgramFlags::WRITES_SAMPLE_MASK,
        _ => ProgramFlags::empty(),
    }
}

fn code_flags(module: &Module) -> ProgramFlags {
    let mut flags = ProgramFlags::empty();
    for body in module.bodies() {
        for_each_statement(body, &mut |statement| match &statement.kind {
            StatementKind::EmitVertex { stream: 1.. } => flags |= ProgramFlags::USES_STREAMS,
            StatementKind::Atomic { op: AtomicOp::Load, .. } => {}
            StatementKind::Atomic { .. } | StatementKind::ImageStore { .. } => flags |= ProgramFlags::SIDE_EFFECTS,
            other => {
                let stores = module.written_variables(other).any(|id| module[id].storage == Storage::Buffer);
                flags.set_if(ProgramFlags::SIDE_EFFECTS, stores);
            }
        });
    }
    let is_double = |expr| module.ty(expr).kind() == Some(ScalarKind::Double);
    let doubles = module.expressions.ids().any(is_double) && module.used_expressions().into_iter().any(is_double);
    flags.set_if(ProgramFlags::USES_DOUBLES, doubles);
    flags.set_if(ProgramFlags::EARLY_FRAGMENT_TESTS, module.layout.early_fragment_tests);
    flags
}

fn reflect_layout(module: &Module, reflection: &mut Reflection) {
    let layout = &module.layout;
    match module.stage {
        Stage::TessControl => reflection.patch_vertices = layout.patch_vertices,
        Stage::TessEvaluation => {
            let domain = match layout.input_primitive {
                Some(Primitive::Quads) => TessDomain::Quads,
                Some(Primitive::Isolines) => TessDomain::Isolines,
                _ => TessDomain::Triangles,
            };
            let spacing = match layout.spacing {
                Some(Spacing::FractionalEven) => TessSpacing::FractionalEven,
                Some(Spacing::FractionalOdd) => TessSpacing::FractionalOdd,
                _ => TessSpacing::Equal,
            };
            let clockwise = layout.winding == Some(Winding::Clockwise);
            reflection.tessellation = Some(TessLayout { domain, spacing, clockwise, point_mode: layout.point_mode });
        }
        Stage::Geometry => {
            let input = match layout.input_primitive {
                Some(Primitive::Points) => GeometryInput::Points,
                Some(Primitive::Lines) => GeometryInput::Lines,
                Some(Primitive::LinesAdjacency) => GeometryInput::LinesAdjacency,
                Some(Primitive::TrianglesAdjacency) => GeometryInput::TrianglesAdjacency,
                _ => GeometryInput::Triangles,
            };
            let output = match layout.output_primitive {
                Some(Primitive::Points) => GeometryOutput::Points,
                Some(Primitive::LineStrip) => GeometryOutput::LineStrip,
                _ => GeometryOutput::TriangleStrip,
            };
            let (max_vertices, invocations) = (layout.max_vertices.unwrap_or(0), layout.invocations.unwrap_or(1));
            reflection.geometry = Some(GeometryLayout { input, output, max_vertices, invocations });
        }
        Stage::Compute => reflection.work_group_size = layout.local_size,
        Stage::Vertex | Stage::Fragment => {}
    }
}
