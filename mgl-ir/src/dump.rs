//! A module as text that reads like GLSL, for snapshots and `mgl shader`. Nothing parses it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    AtomicTarget, Callee, Constant, ExprId, ExprKind, Lod, Module, Name, Qualifiers, Scalar, StageLayout, Statement,
    StatementKind, Storage, Texture, Type, UnaryOp, VarId,
};

impl Module {
    /// The declared globals and the defined functions, as text.
    pub fn dump(&self) -> String {
        let (text, names, taken, numbers) = Default::default();
        let mut dump = Dump { module: self, text, names, taken, numbers };
        if self.layout != StageLayout::default() {
            dump.line(0, format!("layout({})", said(&self.layout, &StageLayout::default())));
        }
        for &global in &self.globals {
            let declaration = dump.declaration(global);
            dump.line(0, declaration);
        }
        dump.block(0, &self.initializers);
        for (_, function) in self.functions.iter() {
            let Some(body) = &function.body else { continue };
            let parameters: Vec<_> = function.parameters.iter().map(|&parameter| dump.declaration(parameter)).collect();
            dump.nested(0, format!("{} {}({})", function.result, function.name, parameters.join(", ")), body);
        }
        dump.text
    }
}

/// The fields of a struct that differ from their defaults.
fn said<T: std::fmt::Debug>(value: &T, default: &T) -> String {
    let fields = |value: &T| {
        let text = format!("{value:#?}").replace("\n        ", "").replace(",\n    )", ")").replace(",\n    ]", "]");
        let text = text.replace("[    ", "[").replace(",    ", ", ").replace(",]", "]");
        text.lines().skip(1).map(|line| line.trim().trim_end_matches(',').to_owned()).collect::<Vec<_>>()
    };
    let differing = fields(value).into_iter().zip(fields(default)).filter(|(field, default)| field != default);
    let plain = |field: String| match field.split_once("Some(").or(field.split_once("Flags(")) {
        Some((name, value)) => format!("{name}{}", value.strip_suffix(')').unwrap_or(value)),
        None => field,
    };
    differing.map(|(field, _)| plain(field)).collect::<Vec<_>>().join(", ")
}

fn typed(ty: &Type, name: &str, qualifiers: &Qualifiers) -> String {
    let mut text = ty.to_string();
    if ty.is_block() {
        let members = ty.innermost().members().iter().map(|member| typed(&member.ty, &member.name, &member.qualifiers));
        text += &format!(" {{ {} }}", members.collect::<Vec<_>>().join("; "));
    }
    match said(qualifiers, &Qualifiers::default()) {
        said if said.is_empty() => format!("{text} {name}"),
        said => format!("{text} {name} [{said}]"),
    }
}

fn constant(value: &Constant) -> String {
    match value.as_scalar() {
        Some(Scalar::Bool(value)) => value.to_string(),
        Some(Scalar::Int(value)) => value.to_string(),
        Some(Scalar::Uint(value)) => format!("{value}u"),
        Some(Scalar::Float(value)) => format!("{value:?}"),
        Some(Scalar::Double(value)) => format!("{value:?}lf"),
        None => format!("{}({})", value.ty, value.parts().map(|part| constant(&part)).collect::<Vec<_>>().join(", ")),
    }
}

struct Dump<'a> {
    module: &'a Module,
    text: String,
    names: FxHashMap<VarId, String>,
    taken: FxHashSet<String>,
    /// The suffixes that each name has not tried yet.
    numbers: FxHashMap<Name, std::ops::RangeFrom<u32>>,
}

impl Dump<'_> {
    fn line(&mut self, depth: usize, line: String) {
        self.text += &format!("{:indent$}{line}\n", "", indent = 2 * depth);
    }

    fn name(&mut self, id: VarId) -> String {
        let name = &self.module[id].name;
        let numbers = self.numbers.entry(name.clone()).or_insert(u32::from(name.is_empty())..);
        let spell = |number| if number == 0 { name.to_string() } else { format!("{name}_{number}") };
        let fresh = || numbers.map(spell).find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        self.names.entry(id).or_insert_with(fresh).clone()
    }

    fn declaration(&mut self, id: VarId) -> String {
        let variable = &self.module[id];
        let storage = match variable.storage {
            Storage::Parameter(direction) => format!("{direction:?}"),
            storage => format!("{storage:?}"),
        };
        let value = variable.initializer.as_ref().map_or(String::new(), |value| format!(" = {}", constant(value)));
        format!("{} {}{value}", storage.to_lowercase(), typed(&variable.ty, &self.name(id), &variable.qualifiers))
    }

    fn nested(&mut self, depth: usize, head: String, block: &[Statement]) {
        self.line(depth, head + ":");
        self.block(depth + 1, block);
    }

    fn block(&mut self, depth: usize, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(depth, &statement.kind));
    }

    fn statement(&mut self, depth: usize, statement: &StatementKind) {
        let result = statement.result().map_or(String::new(), |result| self.name(result) + " = ");
        let operands: Vec<_> = statement.operands().into_iter().map(|operand| self.expression(operand)).collect();
        let list = operands.join(", ");
        let line = match statement {
            StatementKind::Store { .. } => operands.join(" = "),
            StatementKind::Call { callee: Callee::Function(id), .. } => format!("{}({list})", self.module[*id].name),
            StatementKind::Call { .. } => format!("subroutine({list})"),
            StatementKind::Atomic { op, target: AtomicTarget::Place(_), .. } => format!("atomic{op:?}({list})"),
            StatementKind::Atomic { op, .. } => format!("imageAtomic{op:?}({list})"),
            StatementKind::ImageStore { .. } => format!("imageStore({list})"),
            StatementKind::Return(_) => format!("return {list}").trim_end().to_owned(),
            StatementKind::If { accept, reject, .. } => {
                return self.pair(depth, format!("if {list}"), accept, "else", reject);
            }
            StatementKind::Loop { body, continuing } => {
                return self.pair(depth, "loop".into(), body, "continuing", continuing);
            }
            StatementKind::Switch { cases, .. } => {
                self.line(depth, format!("switch {list}:"));
                for case in cases {
                    let labels = case.labels.iter().map(|label| format!("case {}", *label as i32));
                    let labels: Vec<_> = labels.chain(case.is_default.then(|| "default".into())).collect();
                    self.nested(depth + 1, labels.join(", "), &case.body);
                }
                return;
            }
            other => format!("{other:?}").to_lowercase(),
        };
        self.line(depth, result + &line);
    }

    fn pair(&mut self, depth: usize, head: String, first: &[Statement], joint: &str, second: &[Statement]) {
        self.nested(depth, head, first);
        if !second.is_empty() {
            self.nested(depth, joint.into(), second);
        }
    }

    fn expression(&mut self, id: ExprId) -> String {
        let expr = &self.module[id];
        let operands: Vec<_> = expr.kind.operands().into_iter().map(|operand| self.expression(operand)).collect();
        let call = |name: &str| format!("{name}({})", operands.join(", "));
        let text = match &expr.kind {
            ExprKind::Constant(value) => constant(value),
            ExprKind::Variable(variable) => self.name(*variable),
            ExprKind::Index(..) => format!("{}[{}]", operands[0], operands[1]),
            ExprKind::Member(base, index) => {
                let member = self.module.ty(*base).members().get(*index as usize);
                format!("{}.{}", operands[0], member.map_or("?", |member| &member.name))
            }
            ExprKind::Swizzle(_, swizzle) => format!("{}.{swizzle}", operands[0]),
            ExprKind::Unary(UnaryOp::Negate, _) => format!("-{}", operands[0]),
            ExprKind::Unary(UnaryOp::Not, _) => format!("!{}", operands[0]),
            ExprKind::Unary(UnaryOp::Complement, _) => format!("~{}", operands[0]),
            ExprKind::Binary(op, ..) => match op.vector_function().filter(|_| expr.ty.is_vector()) {
                Some(function) => call(function),
                None => format!("({} {} {})", operands[0], op.symbol(), operands[1]),
            },
            ExprKind::Conditional(..) => format!("({} ? {} : {})", operands[0], operands[1], operands[2]),
            ExprKind::Construct(_) => call(&expr.ty.to_string()),
            ExprKind::Intrinsic(intrinsic, _) => call(intrinsic.name()),
            ExprKind::ArrayLength(_) => format!("{}.length()", operands[0]),
            ExprKind::Texture(texture) => call(&texture_name(texture)),
            ExprKind::ImageLoad(_) => call("imageLoad"),
            ExprKind::ImageSize(_) => call("imageSize"),
            ExprKind::ImageSamples(_) => call("imageSamples"),
        };
        if expr.precise { format!("precise {text}") } else { text }
    }
}

/// Names the operation, and then the optional operands in their order.
fn texture_name(texture: &Texture) -> String {
    let parts = [
        (texture.projector.is_some(), "Proj"),
        (texture.compare.is_some(), "Compare"),
        (matches!(texture.lod, Lod::Bias(_)), "Bias"),
        (matches!(texture.lod, Lod::Level(_)), "Lod"),
        (matches!(texture.lod, Lod::Gradient(..)), "Grad"),
        (texture.offset.is_some(), "Offset"),
    ];
    parts.iter().filter(|(present, _)| *present).fold(format!("texture{:?}", texture.op), |name, (_, part)| name + part)
}
