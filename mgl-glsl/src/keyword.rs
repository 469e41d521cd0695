//! Keywords and reserved words, by version (GLSL 4.60 §3.6). The names of types are in `builtin::types`.
//!
//! A word that a later version made a keyword is a name in earlier ones. The forgiving dialect must allow both uses, so
//! there such words are [`Word::Contextual`] and the parser decides by what follows.

use crate::dialect::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Const,
    In,
    Out,
    Inout,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    Centroid,
    Sample,
    Patch,
    Smooth,
    Flat,
    Noperspective,
    Invariant,
    Precise,
    Lowp,
    Mediump,
    Highp,
    Coherent,
    Volatile,
    Restrict,
    Readonly,
    Writeonly,
    Layout,
    Subroutine,
}

impl Qualifier {
    /// The keyword.
    pub fn text(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Qualifier(Qualifier),
    Struct,
    Precision,
    If,
    Else,
    Switch,
    Case,
    Default,
    For,
    While,
    Do,
    Break,
    Continue,
    Discard,
    Return,
    True,
    False,
}

/// What an identifier is in one dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Name,
    Keyword(Keyword),
    /// A keyword where the grammar wants one, else a name.
    Contextual(Keyword),
    /// Reserved for the future: an error if strict, else a name.
    Reserved,
}

const LAYOUT: Gate = gate!(
    140,
    300,
    ARB_compute_shader,
    ARB_conservative_depth,
    ARB_enhanced_layouts,
    ARB_explicit_attrib_location,
    ARB_explicit_uniform_location,
    ARB_fragment_coord_conventions,
    ARB_separate_shader_objects,
    ARB_shader_atomic_counters,
    ARB_shader_image_load_store,
    ARB_shader_storage_buffer_object,
    ARB_shading_language_420pack,
    ARB_tessellation_shader,
    ARB_uniform_buffer_object
);
const MEMORY: Gate = gate!(420, 310, ARB_shader_image_load_store, ARB_shader_storage_buffer_object);
const PRECISION: Gate = gate!(130, 100);

/// The keyword that a text is in some version, and the versions that have it.
pub fn keyword(text: &str) -> Option<(Keyword, Gate)> {
    let qualifier = |qualifier, gate| (Keyword::Qualifier(qualifier), gate);
    Some(match text {
        "const" => qualifier(Qualifier::Const, ALWAYS),
        "in" => qualifier(Qualifier::In, ALWAYS),
        "out" => qualifier(Qualifier::Out, ALWAYS),
        "inout" => qualifier(Qualifier::Inout, ALWAYS),
        "attribute" => qualifier(Qualifier::Attribute, ALWAYS),
        "varying" => qualifier(Qualifier::Varying, ALWAYS),
        "uniform" => qualifier(Qualifier::Uniform, ALWAYS),
        "buffer" => qualifier(Qualifier::Buffer, STORAGE_BLOCKS),
        "shared" => qualifier(Qualifier::Shared, COMPUTE),
        "centroid" => qualifier(Qualifier::Centroid, gate!(120, 300, EXT_gpu_shader4)),
        "sample" => qualifier(Qualifier::Sample, GPU_SHADER_5),
        "patch" => qualifier(Qualifier::Patch, TESSELLATION),
        "smooth" => qualifier(Qualifier::Smooth, GLSL_130),
        "flat" => qualifier(Qualifier::Flat, INTEGERS),
        "noperspective" => qualifier(Qualifier::Noperspective, gate!(130, NEVER, EXT_gpu_shader4)),
        "invariant" => qualifier(Qualifier::Invariant, gate!(120, 100)),
        "precise" => qualifier(Qualifier::Precise, GPU_SHADER_5),
        "lowp" => qualifier(Qualifier::Lowp, PRECISION),
        "mediump" => qualifier(Qualifier::Mediump, PRECISION),
        "highp" => qualifier(Qualifier::Highp, PRECISION),
        "coherent" => qualifier(Qualifier::Coherent, MEMORY),
        "volatile" => qualifier(Qualifier::Volatile, MEMORY),
        "restrict" => qualifier(Qualifier::Restrict, MEMORY),
        "readonly" => qualifier(Qualifier::Readonly, MEMORY),
        "writeonly" => qualifier(Qualifier::Writeonly, MEMORY),
        "layout" => qualifier(Qualifier::Layout, LAYOUT),
        "subroutine" => qualifier(Qualifier::Subroutine, SUBROUTINES),
        "precision" => (Keyword::Precision, PRECISION),
        "struct" => (Keyword::Struct, ALWAYS),
        "if" => (Keyword::If, ALWAYS),
        "else" => (Keyword::Else, ALWAYS),
        "switch" => (Keyword::Switch, GLSL_130),
        "case" => (Keyword::Case, GLSL_130),
        "default" => (Keyword::Default, GLSL_130),
        "for" => (Keyword::For, ALWAYS),
        "while" => (Keyword::While, ALWAYS),
        "do" => (Keyword::Do, ALWAYS),
        "break" => (Keyword::Break, ALWAYS),
        "continue" => (Keyword::Continue, ALWAYS),
        "discard" => (Keyword::Discard, ALWAYS),
        "return" => (Keyword::Return, ALWAYS),
        "true" => (Keyword::True, ALWAYS),
        "false" => (Keyword::False, ALWAYS),
        _ => return None,
    })
}

/// The first desktop and ES versions in which a text that is no keyword cannot be a name either.
fn reserved_since(text: &str) -> (u16, u16) {
    match text {
        "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto" | "switch" | "default"
        | "inline" | "noinline" | "volatile" | "public" | "static" | "extern" | "external" | "interface" | "long"
        | "short" | "half" | "fixed" | "unsigned" | "input" | "output" | "hvec2" | "hvec3" | "hvec4" | "fvec2"
        | "fvec3" | "fvec4" | "sampler3DRect" | "sizeof" | "cast" | "namespace" | "using" => (110, 100),
        "lowp" | "mediump" | "highp" | "precision" => (120, 100),
        "superp" | "flat" => (130, 100),
        "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => (130, 300),
        "common" | "partition" | "active" | "filter" | "noperspective" => (130, 300),
        "coherent" | "restrict" | "readonly" | "writeonly" | "resource" | "patch" | "sample" | "subroutine" => {
            (420, 300)
        }
        _ => (NEVER, NEVER),
    }
}

pub fn classify(text: &str, dialect: &Dialect<'_>) -> Word {
    let (desktop, es) = reserved_since(text);
    match keyword(text) {
        Some((keyword, ALWAYS)) => Word::Keyword(keyword),
        Some((keyword, gate)) if !dialect.options.strict && dialect.admits(gate) => Word::Contextual(keyword),
        Some((keyword, gate)) if dialect.has(gate) => Word::Keyword(keyword),
        _ if dialect.is_at_least(desktop, es) => Word::Reserved,
        _ if dialect.has(UNIFORM_BLOCKS) => Word::Name,
        _ if text == "packed" || (text == "row_major" && dialect.version == 130) => Word::Reserved,
        _ => Word::Name,
    }
}
