//! ESSL out of mgl's shader representation.
//!
//! Expressions are pure and evaluated where they are used, in the IR as in ESSL, so each is printed in place and nothing
//! is forwarded past a store. Everything is `highp`. The `#extension` lines follow from what is used, and a built-in
//! function that the version lacks becomes a helper.
//!
//! Every name gets a numbered suffix, so none meets a keyword or another name. The names of interface variables and
//! blocks that start with `mgl_` stay as they are: stages match, and backends bind, by those.
//!
//! A fragment output that is `COHERENT` starts with the framebuffer's colour.
//!
//! The module must have an entry point, no recursion and no pending initialisers. These are refused, and must have
//! been lowered: doubles, atomic counters, subroutines, 1D and rectangle textures, multisample images, level and sample
//! count queries, projective lookups, explicit offsets in blocks, components, streams, input and output blocks other
//! than `gl_in` and `gl_out`, `InstanceIndex`, draw parameters and the compatibility built-ins. Indices that ESSL wants
//! constant must be.

#![forbid(unsafe_code)]

mod expression;
mod extensions;
mod helpers;
mod interface;
mod names;
mod statement;
mod texture;
mod types;

use std::collections::BTreeSet;

use mgl_ir::{Constant, Module, Type};
use rustc_hash::FxHashMap;

use extensions::Feature;

/// A version of ESSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Version {
    Es300 = 300,
    Es310 = 310,
    Es320 = 320,
}

/// What the output may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub version: Version,
    /// Whether a 3.10 device has `GL_EXT_gpu_shader5`. Below 3.20 and without it, `precise` cannot be said.
    pub gpu_shader5: bool,
}

/// Why a module cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot write ESSL: {0}")]
pub struct WriteError(String);

/// Writes a linked, lowered module as the text of a shader.
pub fn write(module: &Module, options: &Options) -> Result<String, WriteError> {
    let has_gpu_shader5 = options.version == Version::Es320 || options.version == Version::Es310 && options.gpu_shader5;
    let mut writer = Writer {
        module,
        version: options.version,
        has_gpu_shader5,
        says_precise: has_gpu_shader5 && module.expressions.iter().any(|(_, expr)| expr.precise),
        features: BTreeSet::new(),
        declarations: String::new(),
        structs: FxHashMap::default(),
        struct_names: BTreeSet::new(),
        tables: FxHashMap::default(),
        helpers: BTreeSet::new(),
        names: vec![String::new(); module.variables.len()],
        locals: Vec::new(),
        text: String::with_capacity(8 * module.expressions.len()),
        depth: 0,
        error: module.entry.is_none().then(|| "the shader has no main function".into()),
    };
    writer.stage_layout();
    module.globals.iter().for_each(|&global| writer.global(global));
    module.call_order().into_iter().for_each(|function| writer.function(function));
    let header = writer.header();
    match writer.error {
        Some(error) => Err(WriteError(error)),
        None => Ok(header + &writer.declarations + &writer.text),
    }
}

struct Writer<'a> {
    module: &'a Module,
    version: Version,
    has_gpu_shader5: bool,
    /// Whether anything is precise, and that can be said.
    says_precise: bool,
    features: BTreeSet<Feature>,
    /// Structs, constant tables and helpers, each added at its first use.
    declarations: String,
    structs: FxHashMap<Type, String>,
    struct_names: BTreeSet<String>,
    tables: FxHashMap<&'a Constant, usize>,
    helpers: BTreeSet<String>,
    /// The name of each variable that code has mentioned.
    names: Vec<String>,
    /// The locals that the present function has mentioned.
    locals: Vec<mgl_ir::VarId>,
    text: String,
    depth: usize,
    /// The first fault. Writing goes on, so that printing need not return results.
    error: Option<String>,
}

impl Writer<'_> {
    fn refuse(&mut self, what: impl std::fmt::Display) {
        self.error.get_or_insert_with(|| format!("{what} was not lowered"));
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// What `write` prints, as a string instead.
    fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.text.len();
        write(self);
        self.text.split_off(start)
    }

    /// Prints `name(a, b, …)`.
    fn call<T>(&mut self, name: &str, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.put(name);
        self.put("(");
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            write(self, item);
        }
        self.put(")");
    }
}
