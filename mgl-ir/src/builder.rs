//! Making expressions and statements.
//!
//! Every method takes `&self`, so calls nest as the formula does: `b.add(b.var(x), b.float(1.0))`. The builder works
//! out types and folds nothing. Statements collect in it until [`Builder::finish`].

use std::cell::{Cell, RefCell, RefMut};

use smallvec::SmallVec;

use crate::{
    BinaryOp, Block, BuiltIn, Callee, Constant, Expr, ExprId, ExprKind, FunctionId, Intrinsic, Module, Name,
    Qualifiers, Scalar, ScalarKind, Span, Statement, StatementKind, Storage, Swizzle, Texture, Type, UnaryOp, VarId,
    Variable,
};

/// Adds nodes to a module, and gathers a block of statements.
pub struct Builder<'m> {
    module: RefCell<&'m mut Module>,
    block: RefCell<Block>,
    span: Cell<Span>,
}

macro_rules! operators {
    ($($method:ident $op:ident)*) => {$(
        #[doc = concat!("[`BinaryOp::", stringify!($op), "`].")]
        pub fn $method(&self, left: ExprId, right: ExprId) -> ExprId {
            self.binary(BinaryOp::$op, left, right)
        }
    )*};
}

macro_rules! literals {
    ($($method:ident $variant:ident $rust:ty)*) => {$(
        #[doc = concat!("A `", stringify!($method), "` literal.")]
        pub fn $method(&self, value: $rust) -> ExprId {
            self.module().literal(Scalar::$variant(value), self.span.get())
        }
    )*};
}

impl<'m> Builder<'m> {
    #[inline]
    pub(crate) fn new(module: &'m mut Module, span: Span) -> Self {
        Self { module: RefCell::new(module), block: RefCell::default(), span: Cell::new(span) }
    }

    /// The module. Let go of it before the next call on the builder: take what you need in a `let` of its own.
    #[inline]
    pub fn module(&self) -> RefMut<'_, Module> {
        RefMut::map(self.module.borrow_mut(), |module| &mut **module)
    }

    /// Sets the position of what is made from now on.
    #[inline]
    pub fn at(&self, span: Span) -> &Self {
        self.span.set(span);
        self
    }

    /// The position of what is made now.
    #[inline]
    pub fn span(&self) -> Span {
        self.span.get()
    }

    /// An expression's type.
    #[inline]
    pub fn ty(&self, expr: ExprId) -> Type {
        self.module().ty(expr).clone()
    }

    /// A copy of what an expression computes.
    pub fn kind(&self, expr: ExprId) -> ExprKind {
        self.module()[expr].kind.clone()
    }

    /// Any node but a constructor.
    pub fn expr(&self, kind: ExprKind) -> ExprId {
        self.node(kind, Type::Void, false)
    }

    /// A node like `original` (its position, its precision, a constructor's type) that computes `kind`.
    pub fn remake(&self, original: ExprId, kind: ExprKind) -> ExprId {
        let Expr { span, precise, .. } = self.module()[original];
        self.at(span).node(kind, self.ty(original), precise)
    }

    fn node(&self, kind: ExprKind, constructed: Type, precise: bool) -> ExprId {
        self.module().node(kind, constructed, self.span.get(), precise)
    }

    pub fn constant(&self, constant: impl Into<Constant>) -> ExprId {
        self.expr(ExprKind::Constant(constant.into()))
    }

    literals! { bool Bool bool int Int i32 uint Uint u32 float Float f32 double Double f64 }

    /// A constant whose every component is `value`.
    pub fn splat(&self, ty: &Type, value: f64) -> ExprId {
        self.constant(Constant::splat(ty, value))
    }

    pub fn zero(&self, ty: &Type) -> ExprId {
        self.splat(ty, 0.0)
    }

    pub fn var(&self, variable: VarId) -> ExprId {
        self.module().mention(variable, self.span.get())
    }

    pub fn index(&self, base: ExprId, index: ExprId) -> ExprId {
        self.expr(ExprKind::Index(base, index))
    }

    pub fn member(&self, base: ExprId, member: u32) -> ExprId {
        self.expr(ExprKind::Member(base, member))
    }

    /// A component, column, element or member by its number. A scalar is its own part.
    pub fn part(&self, base: ExprId, index: u32) -> ExprId {
        match self.ty(base) {
            Type::Struct(_) => self.member(base, index),
            Type::Scalar(_) | Type::Vector(..) => self.swizzle(base, &[index as u8]),
            _ => self.index(base, self.int(index as i32)),
        }
    }

    /// All components, columns, elements or members.
    pub fn parts(&self, base: ExprId) -> Vec<ExprId> {
        (0..self.ty(base).part_count().unwrap_or(1)).map(|index| self.part(base, index)).collect()
    }

    /// Components of a vector or a scalar. A swizzle of a swizzle becomes one.
    pub fn swizzle(&self, base: ExprId, components: &[u8]) -> ExprId {
        let earlier =
            if let ExprKind::Swizzle(inner, first) = self.module()[base].kind { Some((inner, first)) } else { None };
        match (earlier, self.ty(base)) {
            (Some((inner, first)), _) => {
                let pick = |&index: &u8| first.components().get(usize::from(index)).copied().unwrap_or(0);
                self.swizzle(inner, &components.iter().map(pick).collect::<SmallVec<[u8; 4]>>())
            }
            (_, Type::Scalar(_)) if components.len() == 1 => base,
            (_, Type::Scalar(kind)) => self.construct(Type::vector(kind, components.len() as u8), &[base]),
            _ => self.expr(ExprKind::Swizzle(base, Swizzle::new(components))),
        }
    }

    /// The components `start..start + count`.
    pub fn slice(&self, base: ExprId, start: u8, count: u8) -> ExprId {
        if start == 0 && count == self.ty(base).rows() {
            return base;
        }
        self.swizzle(base, &(start..start + count).collect::<SmallVec<[u8; 4]>>())
    }

    pub fn unary(&self, op: UnaryOp, value: ExprId) -> ExprId {
        self.expr(ExprKind::Unary(op, value))
    }

    pub fn not(&self, value: ExprId) -> ExprId {
        self.unary(UnaryOp::Not, value)
    }

    pub fn neg(&self, value: ExprId) -> ExprId {
        self.unary(UnaryOp::Negate, value)
    }

    pub fn binary(&self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.expr(ExprKind::Binary(op, left, right))
    }

    operators! {
        add Add sub Subtract mul Multiply div Divide rem Remainder shl ShiftLeft shr ShiftRight
        bit_and BitAnd bit_or BitOr bit_xor BitXor and And or Or eq Equal ne NotEqual
        lt Less le LessEqual gt Greater ge GreaterEqual
    }

    /// `condition ? accept : reject`.
    pub fn conditional(&self, condition: ExprId, accept: ExprId, reject: ExprId) -> ExprId {
        self.expr(ExprKind::Conditional(condition, accept, reject))
    }

    pub fn construct(&self, ty: Type, operands: &[ExprId]) -> ExprId {
        self.node(ExprKind::Construct(SmallVec::from_slice(operands)), ty, false)
    }

    /// The same shape with another scalar kind; the value itself if it has that kind.
    pub fn convert(&self, value: ExprId, kind: ScalarKind) -> ExprId {
        let ty = self.ty(value);
        if ty.kind() == Some(kind) { value } else { self.construct(ty.with_kind(kind), &[value]) }
    }

    /// The same bits as another 32-bit kind. A bool is 0 or 1.
    pub fn reinterpret(&self, value: ExprId, kind: ScalarKind) -> ExprId {
        let intrinsic = match (self.ty(value).kind(), kind) {
            (Some(ScalarKind::Float), ScalarKind::Uint) => Intrinsic::FloatBitsToUint,
            (Some(ScalarKind::Float), ScalarKind::Int) => Intrinsic::FloatBitsToInt,
            (Some(ScalarKind::Uint), ScalarKind::Float) => Intrinsic::UintBitsToFloat,
            (Some(ScalarKind::Int), ScalarKind::Float) => Intrinsic::IntBitsToFloat,
            _ => return self.convert(value, kind),
        };
        self.intrinsic(intrinsic, &[value])
    }

    /// A built-in input or output, which is declared if it is not yet.
    pub fn builtin(&self, storage: Storage, builtin: BuiltIn, ty: Type) -> ExprId {
        let found = self.module().find_builtin(storage, builtin);
        self.var(found.unwrap_or_else(|| {
            let name = builtin.name(self.module().stage, storage == Storage::Output);
            let qualifiers = Qualifiers { builtin: Some(builtin), ..Qualifiers::default() };
            self.add_variable(Variable::new(name, ty, storage).with(qualifiers))
        }))
    }

    pub fn intrinsic(&self, intrinsic: Intrinsic, operands: &[ExprId]) -> ExprId {
        self.expr(ExprKind::Intrinsic(intrinsic, SmallVec::from_slice(operands)))
    }

    pub fn texture(&self, texture: Texture) -> ExprId {
        self.expr(ExprKind::Texture(Box::new(texture)))
    }

    /// Adds a variable, and declares it if it is global.
    pub fn add_variable(&self, variable: Variable) -> VarId {
        self.module().add_variable(variable)
    }

    /// A new local.
    pub fn local(&self, name: impl Into<Name>, ty: Type) -> VarId {
        self.add_variable(Variable { span: self.span.get(), ..Variable::new(name, ty, Storage::Local) })
    }

    /// Evaluates an expression now, and gives one that keeps that value.
    pub fn keep(&self, value: ExprId) -> ExprId {
        if self.module().as_constant(value).is_some() {
            return value;
        }
        self.keep_variable("", value)
    }

    /// A new local that starts with a value, as a place.
    pub fn keep_variable(&self, name: &str, value: ExprId) -> ExprId {
        let kept = self.var(self.local(name, self.ty(value)));
        self.store(kept, value);
        kept
    }

    /// Evaluates a place's indices now, and gives a place that stays where it is.
    pub fn pin(&self, place: ExprId) -> ExprId {
        let mut kind = self.kind(place);
        match &mut kind {
            ExprKind::Index(base, index) => (*base, *index) = (self.pin(*base), self.pin_index(*index)),
            ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => *base = self.pin(*base),
            // A choice of samplers cannot be copied, so it is kept as a place is.
            ExprKind::Conditional(condition, accept, reject) => {
                (*condition, *accept, *reject) = (self.keep(*condition), self.pin(*accept), self.pin(*reject));
            }
            _ => return place,
        }
        self.remake(place, kind)
    }

    fn pin_index(&self, index: ExprId) -> ExprId {
        // A control shader's outputs must be indexed by gl_InvocationID itself, and no input ever changes.
        let is_input =
            matches!(self.kind(index), ExprKind::Variable(id) if self.module()[id].storage == Storage::Input);
        if is_input { index } else { self.keep(index) }
    }

    #[inline]
    pub fn push(&self, kind: StatementKind) {
        self.block.borrow_mut().push(Statement { kind, span: self.span.get() });
    }

    pub(crate) fn reserve(&self, statements: usize) {
        self.block.borrow_mut().reserve(statements);
    }

    /// Appends finished statements.
    pub fn extend(&self, statements: impl IntoIterator<Item = Statement>) {
        let statements: Block = statements.into_iter().collect();
        self.block.borrow_mut().extend(statements);
    }

    pub fn store(&self, place: ExprId, value: ExprId) {
        self.push(StatementKind::Store { place, value });
    }

    /// Calls a function, and gives its result if it has one.
    pub fn call(&self, function: FunctionId, arguments: &[ExprId]) -> Option<ExprId> {
        let ty = self.module()[function].result.clone();
        let result = (ty != Type::Void).then(|| self.local("", ty));
        self.push(StatementKind::Call { callee: Callee::Function(function), arguments: arguments.into(), result });
        result.map(|result| self.var(result))
    }

    /// The statements that `fill` makes, as a block of their own.
    pub fn block(&self, fill: impl FnOnce()) -> Block {
        let outer = self.block.take();
        fill();
        self.block.replace(outer)
    }

    pub fn if_then(&self, condition: ExprId, accept: impl FnOnce()) {
        self.if_else(condition, accept, || {});
    }

    pub fn if_else(&self, condition: ExprId, accept: impl FnOnce(), reject: impl FnOnce()) {
        self.push(StatementKind::If { condition, accept: self.block(accept), reject: self.block(reject) });
    }

    /// `if (!condition) break;`
    pub fn break_unless(&self, condition: ExprId) {
        self.if_then(self.not(condition), || self.push(StatementKind::Break));
    }

    /// `for (int i = 0; i < count; i++) body(i)`, where `count` is an `int`.
    pub fn repeat(&self, count: ExprId, body: impl FnOnce(ExprId)) {
        let counter = self.keep_variable("i", self.int(0));
        let body = self.block(|| {
            self.break_unless(self.lt(counter, count));
            body(counter);
        });
        let continuing = self.block(|| self.store(counter, self.add(counter, self.int(1))));
        self.push(StatementKind::Loop { body, continuing });
    }

    /// The statements made.
    pub fn finish(self) -> Block {
        self.block.into_inner()
    }
}
