//! A shader: its variables, functions and stage-wide declarations.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Arena, Block, Builder, BuiltIn, Constant, Expr, ExprId, ExprKind, Flags, Id, Qualifiers, Scalar, Type};

/// A front end refuses a shader whose [`Module::operations`] exceed this, which bounds the memory of every later step.
pub const MAX_OPERATIONS: usize = 300_000;

/// An identifier.
pub type Name = Arc<str>;
pub type VarId = Id<Variable>;
pub type FunctionId = Id<Function>;

/// A position in the source, as a log gives it. All zero for generated code; for SPIR-V, `line` counts words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The source string's number.
    pub source: u32,
    pub line: u32,
    pub column: u32,
}

/// A shader stage, in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Vertex, Self::TessControl, Self::TessEvaluation, Self::Geometry, Self::Fragment, Self::Compute];

    /// The stage as a log names it.
    pub fn name(self) -> &'static str {
        ["vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"][self as usize]
    }
}

/// The language that a module was written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    #[default]
    Core,
    Compatibility,
    Es,
    /// SPIR-V or WGSL, where names mean nothing and interfaces match by location.
    Spirv,
}

/// What `#version` said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// Such as 330.
    pub number: u32,
    pub profile: Profile,
}

/// Which way a parameter is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// In the one function that mentions it, for the whole of that function. It has no declaration statement.
    Local,
    Parameter(Direction),
    /// A global of one invocation.
    Private,
    Input,
    Output,
    /// A default-block uniform, an opaque or subroutine uniform, or a uniform block.
    Uniform,
    /// A storage block.
    Buffer,
    Shared,
}

impl Storage {
    /// Neither a local nor a parameter.
    pub fn is_global(self) -> bool {
        !matches!(self, Self::Local | Self::Parameter(_))
    }
}

/// A global, local or parameter. An interface block is one variable, of a block type or an array of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Need not be unique. Empty for a temporary, and for a block without an instance name.
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    /// The first value of a uniform or a private global. Other initialisers are in [`Module::initializers`].
    pub initializer: Option<Constant>,
    /// The highest constant index used on its outermost array dimension.
    pub max_index: Option<u32>,
    /// The same for a block's members, as (member, index).
    pub member_max_index: Vec<(u32, u32)>,
    /// Whether the source reads it anywhere, even in code that never runs.
    pub statically_read: bool,
    /// Whether the source writes it anywhere, even in code that never runs.
    pub statically_written: bool,
    /// Whether the source redeclared this built-in, alone or within `gl_PerVertex`.
    pub redeclared: bool,
    pub span: Span,
}

impl Variable {
    /// A variable without qualifiers or initialiser.
    pub fn new(name: impl Into<Name>, ty: Type, storage: Storage) -> Self {
        Self {
            name: name.into(),
            ty,
            storage,
            qualifiers: Qualifiers::default(),
            initializer: None,
            max_index: None,
            member_max_index: Vec::new(),
            statically_read: false,
            statically_written: false,
            redeclared: false,
            span: Span::default(),
        }
    }

    /// Whether a private or local variable that has no initialiser holds zero before any store.
    ///
    /// Shaders that were only ever run on desktop drivers count on that, so a user's variable does, unless it is an
    /// array, for which that would be slow.
    pub fn starts_at_zero(&self) -> bool {
        matches!(self.storage, Storage::Local | Storage::Private)
            && self.initializer.is_none()
            && !self.qualifiers.flags.contains(Flags::INITIALIZED)
            && !self.name.is_empty()
            && !self.ty.contains(&|ty| ty.is_array() || ty.is_opaque())
    }

    /// What a private or local variable holds before any store.
    pub fn first_value(&self) -> Option<Constant> {
        match self.storage {
            _ if self.starts_at_zero() => Some(Constant::splat(&self.ty, 0.0)),
            Storage::Local | Storage::Private => self.initializer.clone(),
            _ => None,
        }
    }

    /// The same variable with qualifiers.
    pub fn with(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers, ..self }
    }
}

/// What `subroutine(a, b)` says of a function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subroutine {
    pub types: Vec<Name>,
    pub index: Option<u32>,
}

/// A `subroutine` type declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct SubroutineType {
    pub name: Name,
    pub parameters: Vec<(Direction, Type)>,
    pub result: Type,
}

/// One overload of a function.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<VarId>,
    pub result: Type,
    /// `None` for a prototype that another shader object may define, and for a function that a pass removed.
    pub body: Option<Block>,
    /// Whether the result is `precise`.
    pub precise: bool,
    pub subroutine: Option<Subroutine>,
    pub span: Span,
}

impl Function {
    /// A defined function that is no subroutine.
    pub fn new(name: impl Into<Name>, parameters: Vec<VarId>, result: Type, body: Block) -> Self {
        let (name, span) = (name.into(), Span::default());
        Self { name, parameters, result, body: Some(body), precise: false, subroutine: None, span }
    }
}

/// A primitive in a geometry or tessellation layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    LineStrip,
    TriangleStrip,
    Quads,
    Isolines,
}

impl Primitive {
    /// The length of a geometry shader's input arrays.
    pub fn vertex_count(self) -> u32 {
        [1, 2, 4, 3, 6, 2, 3, 4, 2][self as usize]
    }

    /// The GLSL layout qualifier.
    pub fn name(self) -> &'static str {
        match self {
            Self::Points => "points",
            Self::Lines => "lines",
            Self::LinesAdjacency => "lines_adjacency",
            Self::Triangles => "triangles",
            Self::TrianglesAdjacency => "triangles_adjacency",
            Self::LineStrip => "line_strip",
            Self::TriangleStrip => "triangle_strip",
            Self::Quads => "quads",
            Self::Isolines => "isolines",
        }
    }
}

/// How the tessellator divides an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// The order of a tessellated triangle's vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Winding {
    Clockwise,
    CounterClockwise,
}

/// The promise that a redeclared `gl_FragDepth` makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthLayout {
    Any,
    Greater,
    Less,
    Unchanged,
}

/// The layout declarations of the whole stage. `None` means that this module does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StageLayout {
    /// A geometry shader's input, or a tessellation evaluation shader's domain.
    pub input_primitive: Option<Primitive>,
    pub output_primitive: Option<Primitive>,
    pub max_vertices: Option<u32>,
    pub invocations: Option<u32>,
    /// A tessellation control shader's `vertices`.
    pub patch_vertices: Option<u32>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub point_mode: bool,
    pub local_size: Option<[u32; 3]>,
    pub early_fragment_tests: bool,
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
    pub depth: Option<DepthLayout>,
    /// Every `xfb_stride` declared, as (buffer, stride).
    pub xfb_strides: Vec<(u32, u32)>,
    /// Whether any `xfb_*` qualifier appears.
    pub uses_xfb: bool,
    /// `#pragma STDGL invariant(all)`.
    pub invariant_all: bool,
}

/// One stage's shader. Index it with an [`ExprId`], a [`VarId`] or a [`FunctionId`].
#[derive(Clone, Debug)]
pub struct Module {
    pub stage: Stage,
    pub version: Version,
    /// The extensions that the source enabled, such as `GL_ARB_gpu_shader5`.
    pub extensions: Vec<Name>,
    pub layout: StageLayout,
    /// Every node ever made, used or not. A node's operands are older than it.
    pub expressions: Arena<Expr>,
    /// Every variable ever made, declared or not.
    pub variables: Arena<Variable>,
    /// The declared globals, in source order. Taking one off this list removes it.
    pub globals: Vec<VarId>,
    pub functions: Arena<Function>,
    /// `main`, if this module defines it.
    pub entry: Option<FunctionId>,
    /// What gives globals their non-constant first values. The linker moves it to the head of `main`.
    pub initializers: Block,
    pub subroutine_types: Vec<SubroutineType>,
    /// The node that mentions of each variable share. With the literals, those would be half of all nodes.
    mentions: Vec<Option<ExprId>>,
    literals: FxHashMap<Scalar, ExprId>,
}

impl Module {
    /// An empty GLSL 4.60 core shader.
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            version: Version { number: 460, profile: Profile::Core },
            extensions: Vec::new(),
            layout: StageLayout::default(),
            expressions: Arena::default(),
            variables: Arena::default(),
            globals: Vec::new(),
            functions: Arena::default(),
            entry: None,
            initializers: Block::new(),
            subroutine_types: Vec::new(),
            mentions: Vec::new(),
            literals: FxHashMap::default(),
        }
    }

    /// A measure of its size: a node counts once, and a variable, which takes more memory, four times.
    #[inline]
    pub fn operations(&self) -> usize {
        self.expressions.len() + 4 * self.variables.len()
    }

    /// The node for a variable's value or place.
    pub fn mention(&mut self, variable: VarId, span: Span) -> ExprId {
        let known = self.mentions.get(variable.index()).copied().flatten();
        known.filter(|&known| self[known].ty == self[variable].ty).unwrap_or_else(|| {
            let node = self.push_node(ExprKind::Variable(variable), self[variable].ty.clone(), span, false);
            self.mentions.resize(self.mentions.len().max(self.variables.len()), None);
            *self.mentions[variable.index()].insert(node)
        })
    }

    /// The node for a scalar constant.
    pub fn literal(&mut self, value: Scalar, span: Span) -> ExprId {
        self.literals.get(&value).copied().unwrap_or_else(|| {
            let node = self.push_node(ExprKind::Constant(value.into()), Type::Scalar(value.kind()), span, false);
            self.literals.insert(value, node);
            node
        })
    }

    /// The node for any expression. `constructed` is the type of a constructor; other nodes work out their own.
    #[inline]
    pub fn node(&mut self, kind: ExprKind, constructed: Type, span: Span, precise: bool) -> ExprId {
        match kind {
            ExprKind::Variable(variable) => self.mention(variable, span),
            _ => {
                let ty = self.infer(&kind).unwrap_or(constructed);
                self.push_node(kind, ty, span, precise)
            }
        }
    }

    fn push_node(&mut self, kind: ExprKind, ty: Type, span: Span, precise: bool) -> ExprId {
        let (mut below, mut size) = (0, 1u32);
        kind.for_each_operand(|&operand| {
            let operand = &self[operand];
            (below, size) = (below.max(operand.depth), size.saturating_add(operand.size));
        });
        self.expressions.push(Expr { kind, ty, span, depth: below + 1, size, precise })
    }

    /// Adds a variable, and declares it if it is global.
    pub fn add_variable(&mut self, variable: Variable) -> VarId {
        let is_global = variable.storage.is_global();
        let id = self.variables.push(variable);
        if is_global {
            self.globals.push(id);
        }
        id
    }

    /// Adds a function with this body, and makes it the entry point.
    pub fn define_main(&mut self, body: Block) {
        self.entry = Some(self.functions.push(Function::new("main", Vec::new(), Type::Void, body)));
    }

    /// Starts building expressions and statements. It costs nothing, so one for a single node is fine.
    #[inline]
    pub fn build(&mut self, span: Span) -> Builder<'_> {
        Builder::new(self, span)
    }

    /// The declared globals of one storage class.
    pub fn globals_in(&self, storage: Storage) -> impl Iterator<Item = (VarId, &Variable)> {
        self.globals.iter().map(|&id| (id, &self[id])).filter(move |(_, variable)| variable.storage == storage)
    }

    /// The declared variable that is a built-in input or output.
    pub fn find_builtin(&self, storage: Storage, builtin: BuiltIn) -> Option<VarId> {
        self.globals_in(storage).find(|(_, variable)| variable.qualifiers.builtin == Some(builtin)).map(|(id, _)| id)
    }

    /// An expression's type.
    #[inline]
    pub fn ty(&self, expr: ExprId) -> &Type {
        &self[expr].ty
    }

    /// The value of a `Constant` node.
    #[inline]
    pub fn as_constant(&self, expr: ExprId) -> Option<&Constant> {
        if let ExprKind::Constant(constant) = &self[expr].kind { Some(constant) } else { None }
    }

    /// The value of a `Constant` node that is one integer, as an index.
    pub fn as_index(&self, expr: ExprId) -> Option<u32> {
        self.as_constant(expr).and_then(Constant::as_index)
    }

    /// The variable that a place is part of; `None` if the expression is no place.
    #[inline]
    pub fn root(&self, mut place: ExprId) -> Option<VarId> {
        loop {
            match self[place].kind {
                ExprKind::Variable(variable) => return Some(variable),
                ref other => place = other.base()?,
            }
        }
    }

    /// The same, if that variable is a global.
    #[inline]
    pub fn global_root(&self, place: ExprId) -> Option<VarId> {
        self.root(place).filter(|&root| self[root].storage.is_global())
    }
}

impl Index<ExprId> for Module {
    type Output = Expr;
    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        &self.expressions[id]
    }
}

impl Index<VarId> for Module {
    type Output = Variable;
    #[inline]
    fn index(&self, id: VarId) -> &Variable {
        &self.variables[id]
    }
}

impl IndexMut<VarId> for Module {
    #[inline]
    fn index_mut(&mut self, id: VarId) -> &mut Variable {
        &mut self.variables[id]
    }
}

impl Index<FunctionId> for Module {
    type Output = Function;
    #[inline]
    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id]
    }
}

impl IndexMut<FunctionId> for Module {
    #[inline]
    fn index_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.functions[id]
    }
}
