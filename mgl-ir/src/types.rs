//! Types. They are values that are cheap to clone and compare by structure, so the linker needs no table to match them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Name, Qualifiers};

/// What one component holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ScalarKind {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl ScalarKind {
    /// `Float` or `Double`.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// `Int` or `Uint`.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    /// Bytes in a block.
    pub fn size(self) -> u32 {
        if self == Self::Double { 8 } else { 4 }
    }

    /// What GLSL puts before `vec`, `mat`, `sampler` and `image`.
    pub fn prefix(self) -> &'static str {
        ["b", "i", "u", "", "d"][self as usize]
    }
}

/// The shape of a texture or image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Rect,
    Buffer,
}

/// What a sampler or an image refers to. An image's format and access are [`Qualifiers`] of its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub dimension: Dimension,
    /// `Float`, `Int` or `Uint`.
    pub kind: ScalarKind,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
}

impl ImageType {
    /// Not arrayed, multisampled or shadow.
    pub const fn new(dimension: Dimension, kind: ScalarKind) -> Self {
        Self { dimension, kind, arrayed: false, multisampled: false, shadow: false }
    }

    /// Components of a position within one layer, and so of a gradient or an offset.
    pub fn position_components(self) -> u8 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rect => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// Components of a sampler's coordinate, with the layer.
    pub fn coordinate_components(self) -> u8 {
        self.position_components() + u8::from(self.arrayed)
    }

    /// Components of an image's coordinate, where a cube's layer and face are one.
    pub fn texel_components(self) -> u8 {
        self.coordinate_components().min(3)
    }

    /// Components of `textureSize` and `imageSize`.
    pub fn size_components(self) -> u8 {
        self.coordinate_components() - u8::from(self.dimension == Dimension::Cube)
    }

    fn write(self, f: &mut fmt::Formatter<'_>, class: &str) -> fmt::Result {
        let dimension = ["1D", "2D", "3D", "Cube", "2DRect", "Buffer"][self.dimension as usize];
        write!(f, "{}{class}{dimension}", self.kind.prefix())?;
        let suffixes = [(self.multisampled, "MS"), (self.arrayed, "Array"), (self.shadow, "Shadow")];
        suffixes.iter().filter(|(present, _)| *present).try_for_each(|(_, suffix)| f.write_str(suffix))
    }
}

/// An array's element and length.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    /// `None` until the linker sizes it, and for good at the end of a storage block.
    pub length: Option<u32>,
}

/// A member of a struct or an interface block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

/// Leaves out the qualifiers, which are most of the bytes and seldom all of the difference.
impl Hash for Member {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.ty).hash(state);
    }
}

impl Member {
    /// A member without qualifiers.
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        Self { name: name.into(), ty, qualifiers: Qualifiers::default() }
    }
}

/// A struct, or the contents of an interface block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// The struct's or the block's name; empty if it has none.
    pub name: Name,
    pub members: Vec<Member>,
    pub is_block: bool,
}

/// The type of a value. `Display` gives its GLSL spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(ScalarKind),
    /// Two to four components.
    Vector(ScalarKind, u8),
    Matrix {
        kind: ScalarKind,
        columns: u8,
        rows: u8,
    },
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
    Sampler(ImageType),
    Image(ImageType),
    AtomicCounter,
    /// The type of a subroutine uniform, by the name of its [`SubroutineType`](crate::SubroutineType).
    Subroutine(Name),
}

impl Type {
    pub const BOOL: Self = Self::Scalar(ScalarKind::Bool);
    pub const INT: Self = Self::Scalar(ScalarKind::Int);
    pub const UINT: Self = Self::Scalar(ScalarKind::Uint);
    pub const FLOAT: Self = Self::Scalar(ScalarKind::Float);
    pub const DOUBLE: Self = Self::Scalar(ScalarKind::Double);
    pub const VEC2: Self = Self::Vector(ScalarKind::Float, 2);
    pub const VEC3: Self = Self::Vector(ScalarKind::Float, 3);
    pub const VEC4: Self = Self::Vector(ScalarKind::Float, 4);

    /// A vector, or a scalar for one component.
    pub const fn vector(kind: ScalarKind, components: u8) -> Self {
        if components == 1 { Self::Scalar(kind) } else { Self::Vector(kind, components) }
    }

    /// A matrix; a vector for one column.
    pub const fn matrix(kind: ScalarKind, columns: u8, rows: u8) -> Self {
        if columns == 1 { Self::vector(kind, rows) } else { Self::Matrix { kind, columns, rows } }
    }

    /// An array; `None` leaves it unsized.
    pub fn array(element: Type, length: impl Into<Option<u32>>) -> Self {
        Self::Array(Arc::new(ArrayType { element, length: length.into() }))
    }

    /// A plain struct.
    pub fn structure(name: impl Into<Name>, members: Vec<Member>) -> Self {
        Self::Struct(Arc::new(StructType { name: name.into(), members, is_block: false }))
    }

    /// An interface block.
    pub fn block(name: impl Into<Name>, members: Vec<Member>) -> Self {
        Self::Struct(Arc::new(StructType { name: name.into(), members, is_block: true }))
    }

    /// Kind, columns and rows of a scalar (1 × 1), vector (1 × n) or matrix.
    #[inline]
    pub fn shape(&self) -> Option<(ScalarKind, u8, u8)> {
        match *self {
            Self::Scalar(kind) => Some((kind, 1, 1)),
            Self::Vector(kind, rows) => Some((kind, 1, rows)),
            Self::Matrix { kind, columns, rows } => Some((kind, columns, rows)),
            _ => None,
        }
    }

    /// The kind of a scalar, vector or matrix.
    #[inline]
    pub fn kind(&self) -> Option<ScalarKind> {
        self.shape().map(|(kind, ..)| kind)
    }

    /// A vector's components or a matrix's rows; 1 for anything else.
    #[inline]
    pub fn rows(&self) -> u8 {
        self.shape().map_or(1, |(_, _, rows)| rows)
    }

    /// A matrix's columns; 1 for anything else.
    #[inline]
    pub fn columns(&self) -> u8 {
        self.shape().map_or(1, |(_, columns, _)| columns)
    }

    /// The same scalar, vector or matrix shape with another kind.
    pub fn with_kind(&self, kind: ScalarKind) -> Self {
        Self::matrix(kind, self.columns(), self.rows())
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector(..))
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    /// A sampler, image, atomic counter or subroutine.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Sampler(_) | Self::Image(_) | Self::AtomicCounter | Self::Subroutine(_))
    }

    /// An interface block, or an array of them.
    pub fn is_block(&self) -> bool {
        self.innermost().as_struct().is_some_and(|structure| structure.is_block)
    }

    #[inline]
    pub fn as_array(&self) -> Option<&ArrayType> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    #[inline]
    pub fn as_struct(&self) -> Option<&StructType> {
        if let Self::Struct(structure) = self { Some(structure) } else { None }
    }

    /// What a sampler or an image refers to.
    pub fn as_image(&self) -> Option<ImageType> {
        if let Self::Sampler(image) | Self::Image(image) = self { Some(*image) } else { None }
    }

    /// A struct's members; none for any other type.
    #[inline]
    pub fn members(&self) -> &[Member] {
        self.as_struct().map_or(&[], |structure| &structure.members)
    }

    /// What indexing gives: an element, a column or a component.
    #[inline]
    pub fn element(&self) -> Option<Type> {
        match self {
            Self::Vector(kind, _) => Some(Self::Scalar(*kind)),
            Self::Matrix { kind, rows, .. } => Some(Self::Vector(*kind, *rows)),
            Self::Array(array) => Some(array.element.clone()),
            _ => None,
        }
    }

    /// How many components, columns, elements or members there are; `None` if unsized or not composite.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Self::Vector(_, count) | Self::Matrix { columns: count, .. } => Some(u32::from(*count)),
            Self::Array(array) => array.length,
            Self::Struct(structure) => Some(structure.members.len() as u32),
            _ => None,
        }
    }

    /// The type of one component, column, element or member.
    pub fn part(&self, index: u32) -> Option<Type> {
        self.element().or_else(|| self.members().get(index as usize).map(|member| member.ty.clone()))
    }

    /// The type inside all array dimensions.
    pub fn innermost(&self) -> &Type {
        self.as_array().map_or(self, |array| array.element.innermost())
    }

    /// The same array dimensions around another type.
    pub fn with_innermost(&self, inner: Type) -> Type {
        match self {
            Self::Array(array) => Self::array(array.element.with_innermost(inner), array.length),
            _ => inner,
        }
    }

    /// The product of all array dimensions, saturating; an unsized one counts as 1.
    pub fn flat_length(&self) -> u32 {
        self.as_array().map_or(1, |array| array.length.unwrap_or(1).saturating_mul(array.element.flat_length()))
    }

    /// How many scalars a value holds, saturating; an opaque value counts as 1.
    pub fn scalar_count(&self) -> u32 {
        match self {
            Self::Array(array) => array.length.unwrap_or(0).saturating_mul(array.element.scalar_count()),
            Self::Struct(_) => self.members().iter().fold(0, |sum, m| m.ty.scalar_count().saturating_add(sum)),
            _ => u32::from(self.columns() * self.rows()),
        }
    }

    /// The members at all levels, which is what a walk over the type visits.
    pub fn member_count(&self) -> usize {
        self.innermost().members().iter().map(|member| 1 + member.ty.member_count()).sum()
    }

    /// Whether this type, or an element or member at any depth, passes the test.
    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || self.as_array().is_some_and(|array| array.element.contains(test))
            || self.members().iter().any(|member| member.ty.contains(test))
    }

    /// Whether it is or holds an opaque type.
    pub fn contains_opaque(&self) -> bool {
        self.contains(&Type::is_opaque)
    }

    /// Whether it is or holds scalars of a kind.
    pub fn contains_kind(&self, kind: ScalarKind) -> bool {
        self.contains(&|ty| ty.kind() == Some(kind))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(kind) => f.write_str(["bool", "int", "uint", "float", "double"][*kind as usize]),
            Self::Vector(kind, rows) => write!(f, "{}vec{rows}", kind.prefix()),
            Self::Matrix { kind, columns, rows } if columns == rows => write!(f, "{}mat{rows}", kind.prefix()),
            Self::Matrix { kind, columns, rows } => write!(f, "{}mat{columns}x{rows}", kind.prefix()),
            Self::Array(_) => {
                write!(f, "{}", self.innermost())?;
                std::iter::successors(self.as_array(), |array| array.element.as_array()).try_for_each(|array| {
                    match array.length {
                        Some(length) => write!(f, "[{length}]"),
                        None => f.write_str("[]"),
                    }
                })
            }
            Self::Struct(structure) => f.write_str(&structure.name),
            Self::Sampler(image) => image.write(f, "sampler"),
            Self::Image(image) => image.write(f, "image"),
            Self::AtomicCounter => f.write_str("atomic_uint"),
            Self::Subroutine(name) => f.write_str(name),
        }
    }
}
