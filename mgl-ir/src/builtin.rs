//! Built-in inputs and outputs.
//!
//! Each is a variable of its own under its GLSL name, except those of `gl_in[]` and `gl_out[]`, which are members of
//! those block arrays. Built-in uniforms (`gl_DepthRange`, `gl_NumSamples`, `gl_ModelViewMatrix`) are ordinary
//! uniforms whose names start with `gl_`, and built-in constants are folded away.

use crate::{ScalarKind, Stage, Type};

/// The meaning of a built-in input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BuiltIn {
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    /// Includes the base vertex, in GL as in Vulkan.
    VertexId,
    /// GL's, which starts at 0.
    InstanceId,
    /// Vulkan's, which starts at the base instance.
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawId,
    /// Also `gl_PrimitiveIDIn`, as a geometry shader's input.
    PrimitiveId,
    InvocationId,
    Layer,
    ViewportIndex,
    PatchVertices,
    TessLevelOuter,
    TessLevelInner,
    TessCoord,
    FragCoord,
    FrontFacing,
    PointCoord,
    SampleId,
    SamplePosition,
    /// Also `gl_SampleMaskIn`, as an input.
    SampleMask,
    HelperInvocation,
    FragDepth,
    FragStencilRef,
    NumWorkGroups,
    WorkGroupId,
    LocalInvocationId,
    GlobalInvocationId,
    LocalInvocationIndex,
    // The rest belong to the compatibility profile, and no writer accepts them.
    FragColor,
    FragData,
    Vertex,
    Normal,
    /// `gl_Color`: a vertex attribute, or a fragment input.
    Color,
    /// `gl_SecondaryColor`: a vertex attribute, or a fragment input.
    SecondaryColor,
    FogCoord,
    MultiTexCoord(u8),
    ClipVertex,
    FrontColor,
    BackColor,
    FrontSecondaryColor,
    BackSecondaryColor,
    TexCoord,
    FogFragCoord,
}

impl BuiltIn {
    /// The GLSL name, without a texture unit's number.
    pub fn name(self, stage: Stage, is_output: bool) -> &'static str {
        use BuiltIn::*;
        match self {
            Position => "gl_Position",
            PointSize => "gl_PointSize",
            ClipDistance => "gl_ClipDistance",
            CullDistance => "gl_CullDistance",
            VertexId => "gl_VertexID",
            InstanceId => "gl_InstanceID",
            PrimitiveId if stage == Stage::Geometry && !is_output => "gl_PrimitiveIDIn",
            PrimitiveId => "gl_PrimitiveID",
            InvocationId => "gl_InvocationID",
            Layer => "gl_Layer",
            ViewportIndex => "gl_ViewportIndex",
            PatchVertices => "gl_PatchVerticesIn",
            TessLevelOuter => "gl_TessLevelOuter",
            TessLevelInner => "gl_TessLevelInner",
            TessCoord => "gl_TessCoord",
            FragCoord => "gl_FragCoord",
            FrontFacing => "gl_FrontFacing",
            PointCoord => "gl_PointCoord",
            SampleId => "gl_SampleID",
            SamplePosition => "gl_SamplePosition",
            SampleMask if is_output => "gl_SampleMask",
            SampleMask => "gl_SampleMaskIn",
            HelperInvocation => "gl_HelperInvocation",
            FragDepth => "gl_FragDepth",
            NumWorkGroups => "gl_NumWorkGroups",
            WorkGroupId => "gl_WorkGroupID",
            LocalInvocationId => "gl_LocalInvocationID",
            GlobalInvocationId => "gl_GlobalInvocationID",
            LocalInvocationIndex => "gl_LocalInvocationIndex",
            InstanceIndex => "gl_InstanceIndex",
            BaseVertex => "gl_BaseVertex",
            BaseInstance => "gl_BaseInstance",
            FragColor => "gl_FragColor",
            FragData => "gl_FragData",
            Vertex => "gl_Vertex",
            Normal => "gl_Normal",
            Color => "gl_Color",
            SecondaryColor => "gl_SecondaryColor",
            FogCoord => "gl_FogCoord",
            ClipVertex => "gl_ClipVertex",
            FrontColor => "gl_FrontColor",
            BackColor => "gl_BackColor",
            FrontSecondaryColor => "gl_FrontSecondaryColor",
            BackSecondaryColor => "gl_BackSecondaryColor",
            TexCoord => "gl_TexCoord",
            FogFragCoord => "gl_FogFragCoord",
            DrawId => "gl_DrawID",
            FragStencilRef => "gl_FragStencilRefARB",
            MultiTexCoord(_) => "gl_MultiTexCoord",
        }
    }

    /// Whether a variable of a type may be this built-in of the core profile.
    pub fn can_have_type(self, ty: &Type) -> bool {
        use BuiltIn::*;
        match self {
            Position | FragCoord => *ty == Type::VEC4,
            PointSize | FragDepth => *ty == Type::FLOAT,
            ClipDistance | CullDistance => {
                ty.as_array().is_some_and(|array| array.element == Type::FLOAT && array.length.is_some())
            }
            TessLevelOuter => *ty == Type::array(Type::FLOAT, 4),
            TessLevelInner => *ty == Type::array(Type::FLOAT, 2),
            TessCoord => *ty == Type::VEC3,
            FrontFacing | HelperInvocation => *ty == Type::BOOL,
            PointCoord | SamplePosition => *ty == Type::VEC2,
            SampleMask => *ty == Type::array(Type::INT, 1),
            NumWorkGroups | WorkGroupId | LocalInvocationId | GlobalInvocationId => {
                *ty == Type::Vector(ScalarKind::Uint, 3)
            }
            LocalInvocationIndex => *ty == Type::UINT,
            _ => *ty == Type::INT,
        }
    }
}
