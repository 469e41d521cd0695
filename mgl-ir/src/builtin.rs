//! Built-in inputs and outputs.
//!
//! Each is a variable of its own under its GLSL name, except those of `gl_in[]` and `gl_out[]`, which are members of
//! those block arrays. Built-in uniforms (`gl_DepthRange`, `gl_NumSamples`, `gl_ModelViewMatrix`) are ordinary
//! uniforms whose names start with `gl_`, and built-in constants are folded away.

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
