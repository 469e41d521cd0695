//! The enumerants of the fixed-function state.

use crate::gl_enum;

gl_enum! {
    /// One or both faces of a polygon.
    pub enum Face { Front = FRONT, Back = BACK, FrontAndBack = FRONT_AND_BACK }
}

#[doc(hidden)]
impl Face {
    /// The faces that it names, where front is 0 and back is 1.
    pub const fn indices(self) -> std::ops::Range<usize> {
        match self {
            Self::Front => 0..1,
            Self::Back => 1..2,
            Self::FrontAndBack => 0..2,
        }
    }
}

gl_enum! {
    /// The winding of a polygon that faces front.
    pub enum Winding { Clockwise = CW, CounterClockwise = CCW }
}

gl_enum! {
    /// How polygons are rasterised.
    pub enum PolygonMode { Point = POINT, Line = LINE, Fill = FILL }
}

gl_enum! {
    /// The vertex that gives a primitive its flat values.
    pub enum ProvokingVertex { First = FIRST_VERTEX_CONVENTION, Last = LAST_VERTEX_CONVENTION }
}

gl_enum! {
    /// The corner where a coordinate system starts.
    pub enum Origin { LowerLeft = LOWER_LEFT, UpperLeft = UPPER_LEFT }
}

gl_enum! {
    /// The range of depth in normalised device coordinates.
    pub enum ClipDepth { NegativeOneToOne = NEGATIVE_ONE_TO_ONE, ZeroToOne = ZERO_TO_ONE }
}

gl_enum! {
    /// What happens to a stencil value.
    pub enum StencilOp {
        Keep = KEEP,
        Zero = ZERO,
        Replace = REPLACE,
        Increment = INCR,
        Decrement = DECR,
        Invert = INVERT,
        IncrementWrap = INCR_WRAP,
        DecrementWrap = DECR_WRAP,
    }
}

gl_enum! {
    /// A weight in blending.
    pub enum BlendFactor {
        Zero = ZERO,
        One = ONE,
        SrcColor = SRC_COLOR,
        OneMinusSrcColor = ONE_MINUS_SRC_COLOR,
        DstColor = DST_COLOR,
        OneMinusDstColor = ONE_MINUS_DST_COLOR,
        SrcAlpha = SRC_ALPHA,
        OneMinusSrcAlpha = ONE_MINUS_SRC_ALPHA,
        DstAlpha = DST_ALPHA,
        OneMinusDstAlpha = ONE_MINUS_DST_ALPHA,
        ConstantColor = CONSTANT_COLOR,
        OneMinusConstantColor = ONE_MINUS_CONSTANT_COLOR,
        ConstantAlpha = CONSTANT_ALPHA,
        OneMinusConstantAlpha = ONE_MINUS_CONSTANT_ALPHA,
        SrcAlphaSaturate = SRC_ALPHA_SATURATE,
        Src1Color = SRC1_COLOR,
        OneMinusSrc1Color = ONE_MINUS_SRC1_COLOR,
        Src1Alpha = SRC1_ALPHA,
        OneMinusSrc1Alpha = ONE_MINUS_SRC1_ALPHA,
    }
}

#[doc(hidden)]
impl BlendFactor {
    /// Whether it reads the fragment's second colour.
    pub const fn is_dual_source(self) -> bool {
        self.index() >= Self::Src1Color.index()
    }
}

gl_enum! {
    /// How weighted colours are combined.
    pub enum BlendEquation {
        Add = FUNC_ADD,
        Subtract = FUNC_SUBTRACT,
        ReverseSubtract = FUNC_REVERSE_SUBTRACT,
        Min = MIN,
        Max = MAX,
    }
}

gl_enum! {
    /// A bitwise operation on colour.
    pub enum LogicOp {
        Clear = CLEAR,
        And = AND,
        AndReverse = AND_REVERSE,
        Copy = COPY,
        AndInverted = AND_INVERTED,
        NoOp = NOOP,
        Xor = XOR,
        Or = OR,
        Nor = NOR,
        Equivalent = EQUIV,
        Invert = INVERT,
        OrReverse = OR_REVERSE,
        CopyInverted = COPY_INVERTED,
        OrInverted = OR_INVERTED,
        Nand = NAND,
        Set = SET,
    }
}

gl_enum! {
    /// What a hint is about. Those from `PerspectiveCorrection` on belong to the compatibility profile.
    pub enum HintTarget {
        LineSmooth = LINE_SMOOTH_HINT,
        PolygonSmooth = POLYGON_SMOOTH_HINT,
        TextureCompression = TEXTURE_COMPRESSION_HINT,
        FragmentShaderDerivative = FRAGMENT_SHADER_DERIVATIVE_HINT,
        PerspectiveCorrection = PERSPECTIVE_CORRECTION_HINT,
        PointSmooth = POINT_SMOOTH_HINT,
        Fog = FOG_HINT,
        GenerateMipmap = GENERATE_MIPMAP_HINT,
    }
}

#[doc(hidden)]
impl HintTarget {
    /// Whether only the compatibility profile has it.
    pub const fn is_legacy(self) -> bool {
        self.index() >= Self::PerspectiveCorrection.index()
    }
}

gl_enum! {
    /// A preference between speed and quality.
    pub enum HintMode { DontCare = DONT_CARE, Fastest = FASTEST, Nicest = NICEST }
}

gl_enum! {
    /// The colours that `glClampColor` is about. `Vertex` and `Fragment` belong to the compatibility profile.
    pub enum ClampTarget { Read = CLAMP_READ_COLOR, Vertex = CLAMP_VERTEX_COLOR, Fragment = CLAMP_FRAGMENT_COLOR }
}

gl_enum! {
    /// When colours are clamped to 0..1.
    pub enum ClampMode { Never = FALSE, Always = TRUE, FixedOnly = FIXED_ONLY }
}

#[doc(hidden)]
impl ClampMode {
    /// Whether colours are clamped for buffers that are, or are not, all fixed-point.
    pub fn applies(self, fixed_point: bool) -> bool {
        self == Self::Always || self == Self::FixedOnly && fixed_point
    }
}
