//! Shader stages, and the layout that a linked stage declares.

use crate::gl_enum;
use serde::{Deserialize, Serialize};

gl_enum! {
    /// A programmable stage, in pipeline order.
    #[derive(Serialize, Deserialize)]
    pub enum ShaderStage {
        Vertex = VERTEX_SHADER,
        TessControl = TESS_CONTROL_SHADER,
        TessEvaluation = TESS_EVALUATION_SHADER,
        Geometry = GEOMETRY_SHADER,
        Fragment = FRAGMENT_SHADER,
        Compute = COMPUTE_SHADER,
    }
}

bitflags::bitflags! {
    /// A set of stages, with the values of `GL_*_SHADER_BIT`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct ShaderStages: u32 {
        /// The vertex stage.
        const VERTEX = 1;
        /// The fragment stage.
        const FRAGMENT = 2;
        /// The geometry stage.
        const GEOMETRY = 4;
        /// The tessellation control stage.
        const TESS_CONTROL = 8;
        /// The tessellation evaluation stage.
        const TESS_EVALUATION = 16;
        /// The compute stage.
        const COMPUTE = 32;
    }
}

impl ShaderStage {
    /// How many stages there are.
    #[doc(hidden)]
    pub const COUNT: usize = 6;

    /// The set that holds only this stage.
    pub const fn bit(self) -> ShaderStages {
        match self {
            Self::Vertex => ShaderStages::VERTEX,
            Self::TessControl => ShaderStages::TESS_CONTROL,
            Self::TessEvaluation => ShaderStages::TESS_EVALUATION,
            Self::Geometry => ShaderStages::GEOMETRY,
            Self::Fragment => ShaderStages::FRAGMENT,
            Self::Compute => ShaderStages::COMPUTE,
        }
    }

    /// The stage's name in a sentence.
    pub const fn name(self) -> &'static str {
        ["vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"][self.index()]
    }
}

impl ShaderStages {
    /// Whether the stage is in the set.
    pub const fn has(self, stage: ShaderStage) -> bool {
        self.contains(stage.bit())
    }

    /// The stages of the set, in pipeline order.
    pub fn stages(self) -> impl DoubleEndedIterator<Item = ShaderStage> {
        ShaderStage::ALL.iter().copied().filter(move |&stage| self.has(stage))
    }
}

gl_enum! {
    /// The primitives that a geometry shader takes.
    #[derive(Serialize, Deserialize)]
    pub enum GeometryInput {
        Points = POINTS,
        Lines = LINES,
        LinesAdjacency = LINES_ADJACENCY,
        Triangles = TRIANGLES,
        TrianglesAdjacency = TRIANGLES_ADJACENCY,
    }
}

gl_enum! {
    /// The primitives that a geometry shader emits.
    #[derive(Serialize, Deserialize)]
    pub enum GeometryOutput {
        Points = POINTS,
        LineStrip = LINE_STRIP,
        TriangleStrip = TRIANGLE_STRIP,
    }
}

/// The layout of a linked geometry stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GeometryLayout {
    /// The primitives taken.
    pub input: GeometryInput,
    /// The primitives emitted.
    pub output: GeometryOutput,
    /// `max_vertices`.
    pub max_vertices: u32,
    /// `invocations`.
    pub invocations: u32,
}

gl_enum! {
    /// The domain that the tessellator divides.
    #[derive(Serialize, Deserialize)]
    pub enum TessDomain {
        Triangles = TRIANGLES,
        Quads = QUADS,
        Isolines = ISOLINES,
    }
}

gl_enum! {
    /// How the tessellator spaces the segments of an edge.
    #[derive(Serialize, Deserialize)]
    pub enum TessSpacing {
        Equal = EQUAL,
        FractionalEven = FRACTIONAL_EVEN,
        FractionalOdd = FRACTIONAL_ODD,
    }
}

/// The layout of a linked tessellation evaluation stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TessLayout {
    /// The domain.
    pub domain: TessDomain,
    /// The spacing.
    pub spacing: TessSpacing,
    /// Whether triangles wind clockwise.
    pub clockwise: bool,
    /// `point_mode`.
    pub point_mode: bool,
}

/// The subroutines of one stage (GL 4.6 §7.10).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subroutines {
    /// The active subroutine functions.
    pub functions: Vec<Subroutine>,
    /// The active subroutine uniforms.
    pub uniforms: Vec<SubroutineUniform>,
    /// `GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS`: the highest location plus one.
    pub location_count: u32,
}

/// A function that a subroutine uniform can select.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subroutine {
    /// Its name.
    pub name: String,
    /// Its index, which `layout(index)` may have chosen.
    pub index: u32,
}

/// A subroutine uniform, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubroutineUniform {
    /// Its name; that of an array ends in `[0]`.
    pub name: String,
    /// The location of element 0; the others follow.
    pub location: u32,
    /// The number of elements; 1 unless it is an array.
    pub array_size: u32,
    /// The indices of the functions that it can select.
    pub compatible: Vec<u32>,
}
