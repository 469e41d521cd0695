//! Identifiers. A suffix makes each unique, and keeps it clear of every keyword and built-in, present or future.

use mgl_ir::{BuiltIn, FunctionId, Stage, Storage, VarId};

use crate::Writer;
use crate::extensions::Feature;

const LONGEST_STEM: usize = 48;

/// Appends a user's name, made harmless and followed by `_`, a tag and a number.
pub(crate) fn push_decorated(text: &mut String, name: &str, tag: &str, number: u64) {
    let start = text.len();
    for byte in name.bytes().take(LONGEST_STEM).chain([b'_']) {
        if byte.is_ascii_alphanumeric() {
            text.push(byte.into());
        } else if text.len() > start && !text.ends_with('_') {
            text.push('_');
        }
    }
    match text.as_bytes()[start..] {
        [] => text.push_str("t_"),
        [b'0'..=b'9', ..] | [b'g', b'l', b'_', ..] | [b'G', b'L', b'_', ..] | [b'm', b'g', b'l', b'_', ..] => {
            text.insert(start, 't');
        }
        _ => {}
    }
    text.push_str(tag);
    push_number(text, number);
}

/// The same, as a string of its own.
pub(crate) fn decorate(name: &str, tag: &str, number: u64) -> String {
    let mut text = String::with_capacity(name.len().min(LONGEST_STEM) + 8);
    push_decorated(&mut text, name, tag, number);
    text
}

/// Appends decimal digits, several times faster than `write!`.
pub(crate) fn push_number(text: &mut String, number: u64) {
    if number >= 10 {
        push_number(text, number / 10);
    }
    text.push((b'0' + (number % 10) as u8).into());
}

/// Whether the linker chose this name for others to find.
pub(crate) fn is_verbatim(name: &str) -> bool {
    name.starts_with("mgl_") && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl Writer<'_> {
    pub(crate) fn variable_name(&mut self, id: VarId) -> String {
        let variable = &self.module[id];
        if let Some(builtin) =
            variable.qualifiers.builtin.filter(|_| matches!(variable.storage, Storage::Input | Storage::Output))
        {
            return self.builtin_name(builtin, variable.storage == Storage::Output).into();
        }
        match variable.storage {
            Storage::Input if variable.ty.is_block() => return "gl_in".into(),
            Storage::Output if variable.ty.is_block() => return "gl_out".into(),
            // An instance may not share its block's name, and nothing looks for it.
            Storage::Input | Storage::Output | Storage::Uniform
                if is_verbatim(&variable.name) && !variable.ty.is_block() =>
            {
                return variable.name.to_string();
            }
            Storage::Local => self.locals.push(id),
            _ => {}
        }
        decorate(&variable.name, "", id.index() as u64)
    }

    pub(crate) fn function_name(&self, id: FunctionId) -> String {
        if Some(id) == self.module.entry {
            "main".into()
        } else {
            decorate(&self.module[id].name, "f", id.index() as u64)
        }
    }

    pub(crate) fn builtin_name(&mut self, builtin: BuiltIn, is_output: bool) -> &'static str {
        use BuiltIn::*;
        let stage = self.module.stage;
        match (builtin, stage) {
            (PointSize, Stage::Geometry) => self.require(Feature::GeometryPointSize),
            (PointSize, Stage::TessControl | Stage::TessEvaluation) => self.require(Feature::TessellationPointSize),
            (ClipDistance | CullDistance, _) => self.require(Feature::ClipDistance),
            (PrimitiveId | Layer, Stage::Fragment) => self.require(Feature::Geometry),
            (Layer | ViewportIndex, Stage::Vertex | Stage::TessEvaluation) => self.refuse("a layer or viewport output"),
            (ViewportIndex, _) => self.require(Feature::ViewportArray),
            (SampleId | SamplePosition | SampleMask, _) => self.require(Feature::SampleVariables),
            _ if builtin >= FragColor
                || matches!(builtin, InstanceIndex | BaseVertex | BaseInstance | DrawId | FragStencilRef) =>
            {
                self.refuse(format_args!("the built-in {builtin:?}"));
            }
            _ => {}
        }
        builtin.name(stage, is_output)
    }
}
