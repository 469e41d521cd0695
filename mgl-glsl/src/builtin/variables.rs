//! The built-in inputs and outputs of each stage (GLSL 4.60 §7.1).

use mgl_ir::ScalarKind::Uint;
use mgl_ir::Storage::{Input, Output, Uniform};
use mgl_ir::{BuiltIn, Flags, Member, Qualifiers, Stage, Storage, Type, Variable};

use super::uniforms;
use crate::Limits;
use crate::dialect::*;

/// Which profiles have a built-in, besides what its gate says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profiles {
    All,
    /// The compatibility profile and GLSL ES 1.00; any other shader could have it if it asked.
    Deprecated,
    /// The compatibility profile: it stands for fixed-function state.
    FixedFunction,
}

pub struct Predefined {
    pub ty: Type,
    pub storage: Storage,
    pub builtin: Option<BuiltIn>,
    pub gate: Gate,
    pub profiles: Profiles,
}

impl Predefined {
    fn new(storage: Storage, builtin: BuiltIn, ty: Type, gate: Gate) -> Self {
        Self { ty, storage, builtin: Some(builtin), gate, profiles: Profiles::All }
    }

    fn fixed_function(storage: Storage, builtin: BuiltIn, ty: Type) -> Self {
        Self { profiles: Profiles::FixedFunction, ..Self::new(storage, builtin, ty, DESKTOP) }
    }

    fn uniform(ty: Type, gate: Gate, profiles: Profiles) -> Self {
        Self { ty, storage: Uniform, builtin: None, gate, profiles }
    }

    fn qualifiers(&self) -> Qualifiers {
        let per_patch = matches!(self.builtin, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        let flags = if per_patch { Flags::PATCH } else { Flags::empty() };
        Qualifiers { builtin: self.builtin, flags, ..Qualifiers::default() }
    }

    pub fn variable(&self, name: &str) -> Variable {
        Variable::new(name, self.ty.clone(), self.storage).with(self.qualifiers())
    }

    pub fn member(&self, name: &str) -> Member {
        Member { qualifiers: self.qualifiers(), ..Member::new(name, self.ty.clone()) }
    }
}

/// The members of `gl_PerVertex`, in order.
pub const PER_VERTEX: [&str; 11] = [
    "gl_Position",
    "gl_PointSize",
    "gl_ClipDistance",
    "gl_CullDistance",
    "gl_ClipVertex",
    "gl_FrontColor",
    "gl_BackColor",
    "gl_FrontSecondaryColor",
    "gl_BackSecondaryColor",
    "gl_TexCoord",
    "gl_FogFragCoord",
];

/// The members of `gl_PerFragment`.
pub const PER_FRAGMENT: [&str; 4] = ["gl_FogFragCoord", "gl_TexCoord", "gl_Color", "gl_SecondaryColor"];

const SAMPLE_SHADING: Gate = gate!(400, NEVER, ARB_sample_shading);
const DRAW_PARAMETERS: Gate = gate!(NEVER, NEVER, ARB_shader_draw_parameters);

/// The longest that a built-in array without a size may become.
pub fn longest(builtin: BuiltIn, limits: &Limits) -> Option<u32> {
    match builtin {
        BuiltIn::ClipDistance => Some(limits.max_clip_distances),
        BuiltIn::CullDistance => Some(limits.max_cull_distances),
        BuiltIn::TexCoord => Some(limits.max_texture_coords),
        _ => None,
    }
}

/// A member of `gl_PerVertex`.
pub fn per_vertex(name: &str, storage: Storage) -> Option<Predefined> {
    let core = |builtin, ty, gate| Predefined::new(storage, builtin, ty, gate);
    let fixed = |builtin, ty| Predefined::fixed_function(storage, builtin, ty);
    Some(match name {
        "gl_Position" => core(BuiltIn::Position, Type::VEC4, ALWAYS),
        "gl_PointSize" => core(BuiltIn::PointSize, Type::FLOAT, ALWAYS),
        "gl_ClipDistance" => core(BuiltIn::ClipDistance, Type::array(Type::FLOAT, None), gate!(130, NEVER)),
        "gl_CullDistance" => core(BuiltIn::CullDistance, Type::array(Type::FLOAT, None), CULL_DISTANCE),
        "gl_ClipVertex" => fixed(BuiltIn::ClipVertex, Type::VEC4),
        "gl_FrontColor" => fixed(BuiltIn::FrontColor, Type::VEC4),
        "gl_BackColor" => fixed(BuiltIn::BackColor, Type::VEC4),
        "gl_FrontSecondaryColor" => fixed(BuiltIn::FrontSecondaryColor, Type::VEC4),
        "gl_BackSecondaryColor" => fixed(BuiltIn::BackSecondaryColor, Type::VEC4),
        "gl_TexCoord" => fixed(BuiltIn::TexCoord, Type::array(Type::VEC4, None)),
        "gl_FogFragCoord" => fixed(BuiltIn::FogFragCoord, Type::FLOAT),
        _ => return None,
    })
}

/// A stage's built-in variable, other than the block arrays `gl_in` and `gl_out`.
pub fn named(name: &str, stage: Stage, limits: &Limits) -> Option<Predefined> {
    let own = match stage {
        Stage::Vertex => vertex(name),
        Stage::TessControl | Stage::TessEvaluation => tessellation(name, stage),
        Stage::Geometry => geometry(name),
        Stage::Fragment => fragment(name, limits),
        Stage::Compute => compute(name),
    };
    let feeds_rasterizer = matches!(stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry);
    own.or_else(|| vertex_output(name, stage).filter(|_| feeds_rasterizer)).or_else(|| match name {
        "gl_DepthRange" => {
            Some(Predefined::uniform(uniforms::structure("gl_DepthRangeParameters")?, ALWAYS, Profiles::All))
        }
        "gl_NumSamples" => Some(Predefined::uniform(Type::INT, SAMPLE_SHADING, Profiles::All)),
        _ => Some(Predefined::uniform(uniforms::fixed_function(name, limits)?, DESKTOP, Profiles::FixedFunction)),
    })
}

fn vertex_output(name: &str, stage: Stage) -> Option<Predefined> {
    let early = gate!(NEVER, NEVER, ARB_shader_viewport_layer_array);
    let gate = |in_geometry| if stage == Stage::Geometry { in_geometry } else { early };
    match name {
        "gl_Layer" => Some(Predefined::new(Output, BuiltIn::Layer, Type::INT, gate(GLSL_150))),
        "gl_ViewportIndex" => {
            let gate = gate(gate!(410, NEVER, ARB_viewport_array));
            Some(Predefined::new(Output, BuiltIn::ViewportIndex, Type::INT, gate))
        }
        _ => per_vertex(name, Output),
    }
}

fn integer_input(builtin: BuiltIn, gate: Gate) -> Predefined {
    Predefined::new(Input, builtin, Type::INT, gate)
}

fn vertex(name: &str) -> Option<Predefined> {
    let attribute = |builtin, ty| Predefined::fixed_function(Input, builtin, ty);
    Some(match name {
        "gl_VertexID" => integer_input(BuiltIn::VertexId, INTEGERS),
        "gl_InstanceID" => {
            integer_input(BuiltIn::InstanceId, gate!(140, 300, ARB_draw_instanced, EXT_draw_instanced, EXT_gpu_shader4))
        }
        "gl_InstanceIDARB" => integer_input(BuiltIn::InstanceId, gate!(NEVER, NEVER, ARB_draw_instanced)),
        "gl_InstanceIDEXT" => integer_input(BuiltIn::InstanceId, gate!(NEVER, NEVER, EXT_draw_instanced)),
        "gl_BaseVertex" => integer_input(BuiltIn::BaseVertex, gate!(460, NEVER)),
        "gl_BaseInstance" => integer_input(BuiltIn::BaseInstance, gate!(460, NEVER)),
        "gl_DrawID" => integer_input(BuiltIn::DrawId, gate!(460, NEVER)),
        "gl_BaseVertexARB" => integer_input(BuiltIn::BaseVertex, DRAW_PARAMETERS),
        "gl_BaseInstanceARB" => integer_input(BuiltIn::BaseInstance, DRAW_PARAMETERS),
        "gl_DrawIDARB" => integer_input(BuiltIn::DrawId, DRAW_PARAMETERS),
        "gl_Vertex" => attribute(BuiltIn::Vertex, Type::VEC4),
        "gl_Normal" => attribute(BuiltIn::Normal, Type::VEC3),
        "gl_Color" => attribute(BuiltIn::Color, Type::VEC4),
        "gl_SecondaryColor" => attribute(BuiltIn::SecondaryColor, Type::VEC4),
        "gl_FogCoord" => attribute(BuiltIn::FogCoord, Type::FLOAT),
        _ => match name.strip_prefix("gl_MultiTexCoord")?.as_bytes() {
            [unit @ b'0'..=b'7'] => attribute(BuiltIn::MultiTexCoord(unit - b'0'), Type::VEC4),
            _ => return None,
        },
    })
}

fn tessellation(name: &str, stage: Stage) -> Option<Predefined> {
    let is_control = stage == Stage::TessControl;
    let levels = |builtin, count| {
        Predefined::new(if is_control { Output } else { Input }, builtin, Type::array(Type::FLOAT, count), ALWAYS)
    };
    Some(match name {
        "gl_PatchVerticesIn" => integer_input(BuiltIn::PatchVertices, ALWAYS),
        "gl_PrimitiveID" => integer_input(BuiltIn::PrimitiveId, ALWAYS),
        "gl_InvocationID" if is_control => integer_input(BuiltIn::InvocationId, ALWAYS),
        "gl_TessCoord" if !is_control => Predefined::new(Input, BuiltIn::TessCoord, Type::VEC3, ALWAYS),
        "gl_TessLevelOuter" => levels(BuiltIn::TessLevelOuter, 4),
        "gl_TessLevelInner" => levels(BuiltIn::TessLevelInner, 2),
        _ => return None,
    })
}

fn geometry(name: &str) -> Option<Predefined> {
    Some(match name {
        "gl_PrimitiveIDIn" => integer_input(BuiltIn::PrimitiveId, ALWAYS),
        "gl_InvocationID" => integer_input(BuiltIn::InvocationId, GPU_SHADER_5),
        "gl_PrimitiveID" => Predefined::new(Output, BuiltIn::PrimitiveId, Type::INT, ALWAYS),
        _ => return None,
    })
}

fn fragment(name: &str, limits: &Limits) -> Option<Predefined> {
    let color =
        |builtin, ty| Predefined { profiles: Profiles::Deprecated, ..Predefined::new(Output, builtin, ty, ALWAYS) };
    let mask = || Type::array(Type::INT, limits.max_samples.div_ceil(32).max(1));
    let layer_and_viewport = gate!(430, NEVER, ARB_fragment_layer_viewport);
    Some(match name {
        "gl_FragCoord" => Predefined::new(Input, BuiltIn::FragCoord, Type::VEC4, ALWAYS),
        "gl_FrontFacing" => Predefined::new(Input, BuiltIn::FrontFacing, Type::BOOL, ALWAYS),
        "gl_PointCoord" => Predefined::new(Input, BuiltIn::PointCoord, Type::VEC2, ALWAYS),
        "gl_PrimitiveID" => integer_input(BuiltIn::PrimitiveId, gate!(150, NEVER, EXT_gpu_shader4)),
        "gl_Layer" => integer_input(BuiltIn::Layer, layer_and_viewport),
        "gl_ViewportIndex" => integer_input(BuiltIn::ViewportIndex, layer_and_viewport),
        "gl_SampleID" => integer_input(BuiltIn::SampleId, SAMPLE_SHADING),
        "gl_SamplePosition" => Predefined::new(Input, BuiltIn::SamplePosition, Type::VEC2, SAMPLE_SHADING),
        "gl_SampleMaskIn" => Predefined::new(Input, BuiltIn::SampleMask, mask(), GPU_SHADER_5),
        "gl_SampleMask" => Predefined::new(Output, BuiltIn::SampleMask, mask(), SAMPLE_SHADING),
        "gl_HelperInvocation" => {
            Predefined::new(Input, BuiltIn::HelperInvocation, Type::BOOL, gate!(450, 310, ARB_ES3_1_compatibility))
        }
        "gl_FragDepth" => Predefined::new(Output, BuiltIn::FragDepth, Type::FLOAT, gate!(110, 300)),
        "gl_FragColor" => color(BuiltIn::FragColor, Type::VEC4),
        "gl_FragData" => color(BuiltIn::FragData, Type::array(Type::VEC4, limits.max_draw_buffers)),
        "gl_Color" => Predefined::fixed_function(Input, BuiltIn::Color, Type::VEC4),
        "gl_SecondaryColor" => Predefined::fixed_function(Input, BuiltIn::SecondaryColor, Type::VEC4),
        "gl_ClipDistance" | "gl_CullDistance" | "gl_TexCoord" | "gl_FogFragCoord" => per_vertex(name, Input)?,
        _ => return None,
    })
}

fn compute(name: &str) -> Option<Predefined> {
    let (builtin, components) = match name {
        "gl_NumWorkGroups" => (BuiltIn::NumWorkGroups, 3),
        "gl_WorkGroupID" => (BuiltIn::WorkGroupId, 3),
        "gl_LocalInvocationID" => (BuiltIn::LocalInvocationId, 3),
        "gl_GlobalInvocationID" => (BuiltIn::GlobalInvocationId, 3),
        "gl_LocalInvocationIndex" => (BuiltIn::LocalInvocationIndex, 1),
        _ => return None,
    };
    Some(Predefined::new(Input, builtin, Type::vector(Uint, components), ALWAYS))
}
