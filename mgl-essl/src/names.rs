//! Identifiers. A suffix makes each unique, and keeps it clear of every keyword and built-in, present or future.

use mgl_ir::{BuiltIn, FunctionId, Stage, Storage, VarId};

use crate::Writer;
use crate::extensions::Feature;

const LONGEST_STEM: usize = 48;

/// A user's name, made harmless and followed by `_` and the suffix.
pub(crate) fn decorate(name: &str, suffix: impl std::fmt::Display) -> String {
    let mut stem = String::new();
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        stem.extend([word, "_"]);
    }
    stem.truncate(LONGEST_STEM);
    let is_reserved = ["gl_", "GL_", "mgl_"].iter().any(|prefix| stem.starts_with(prefix));
    let lead = if is_reserved || !stem.starts_with(|c: char| c.is_ascii_alphabetic()) { "t" } else { "" };
    format!("{lead}{}_{suffix}", stem.trim_end_matches('_'))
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
            Storage::Local => _ = self.locals.insert(id),
            _ => {}
        }
        decorate(&variable.name, id.index())
    }

    pub(crate) fn function_name(&self, id: FunctionId) -> String {
        if Some(id) == self.module.entry {
            "main".into()
        } else {
            decorate(&self.module[id].name, format_args!("f{}", id.index()))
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
