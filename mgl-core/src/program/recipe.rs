//! What a program is made from, and the program binary that holds it.
//!
//! | Bytes | |
//! |---|---|
//! | 4 | `mglp` |
//! | 4 | the format version, little-endian |
//! | 16 | XXH3-128 of the rest, little-endian |
//! | 1 | the number of programs, which is 1 |
//! | | a [`Recipe`], in postcard's encoding |
//! | rest | ignored, so that a later release can add to the format and still be read |
//!
//! A binary may come from anywhere, and nothing could check device code in it. So it holds only what an application
//! could have passed to GL itself, and goes through the same compiler. The types here are frozen for format 1, but for
//! new variants at the end of [`ShaderCode`].

use std::collections::BTreeMap;
use std::sync::Arc;

use mgl_transpile::{CompileOptions, Compiled, Extensions, LinkOptions, Linked, MAX_SHADER_OBJECTS, ShaderStage};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const MAGIC: &[u8; 4] = b"mglp";
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Hash, Serialize, Deserialize)]
pub(crate) enum ShaderCode {
    Glsl(Arc<[u8]>),
    SpirV { module: Arc<[u8]>, entry_point: String, constants: Vec<(u32, u32)> },
    Wgsl { source: String, entry_point: String },
}

#[derive(Debug, Hash, Serialize, Deserialize)]
pub(crate) struct ShaderInput {
    /// The GL enumerant of the stage.
    pub stage: u32,
    pub code: ShaderCode,
}

impl ShaderInput {
    pub fn compile(&self, options: &CompileOptions) -> Compiled {
        let Some(stage) = ShaderStage::from_gl(self.stage) else {
            return Compiled::failed(format!("error: {:#x} is no shader stage\n", self.stage));
        };
        match &self.code {
            ShaderCode::Glsl(source) => mgl_transpile::compile(stage, source, options),
            ShaderCode::Wgsl { source, entry_point } => mgl_transpile::compile_wgsl(stage, source, entry_point),
            ShaderCode::SpirV { module, entry_point, constants } => {
                mgl_transpile::specialize(stage, module, entry_point, constants).into()
            }
        }
    }
}

/// Everything that a link depends on.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Recipe {
    #[serde(deserialize_with = "short_list")]
    pub shaders: Vec<Arc<ShaderInput>>,
    pub attribute_locations: BTreeMap<String, u32>,
    pub fragment_locations: BTreeMap<String, (u32, u32)>,
    #[serde(deserialize_with = "short_list")]
    pub feedback_varyings: Vec<String>,
    pub feedback_separate: bool,
    pub separable: bool,
    pub compatibility: bool,
    pub strict: bool,
}

/// Reads a list no longer than that of a program that links. One byte of an item can stand for hundreds in memory.
fn short_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    struct Items<T>(Vec<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "at most {MAX_SHADER_OBJECTS} items")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Vec<T>, A::Error> {
            while let Some(item) = items.next_element()? {
                if self.0.len() == MAX_SHADER_OBJECTS {
                    return Err(Error::invalid_length(self.0.len() + 1, &self));
                }
                self.0.push(item);
            }
            Ok(self.0)
        }
    }
    deserializer.deserialize_seq(Items(Vec::new()))
}

/// A binary with this body.
fn with_header(body: &[u8]) -> Vec<u8> {
    [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &xxh3_128(body).to_le_bytes(), body].concat()
}

impl Recipe {
    pub fn to_binary(&self) -> Vec<u8> {
        // Postcard fails only on sequences of unknown length, and there are none.
        with_header(&postcard::to_stdvec(&(1u8, self)).unwrap_or_default())
    }

    /// Reads a binary, or says why it is none.
    pub fn from_binary(bytes: &[u8]) -> Result<Self, &'static str> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("it is not an mgl program binary")?;
        let rest = rest.strip_prefix(&FORMAT_VERSION.to_le_bytes()).ok_or("it was made by a later release of mgl")?;
        let intact = rest.split_first_chunk().filter(|(checksum, body)| **checksum == xxh3_128(body).to_le_bytes());
        intact.and_then(|(_, body)| postcard::from_bytes(body.strip_prefix(&[1])?).ok()).ok_or("it is damaged")
    }

    /// A context's options, in the dialect that this was first compiled in.
    pub fn options(&self, context: &CompileOptions) -> CompileOptions {
        let mut options = CompileOptions { compatibility: self.compatibility, strict: self.strict, ..context.clone() };
        options.extensions.set(Extensions::ARB_compatibility, self.compatibility);
        options
    }

    /// Links the outcomes of compiling its shaders, which are asked for only until it is clear that the link fails.
    pub fn link(&self, shaders: impl Iterator<Item = Compiled>, options: &CompileOptions) -> Result<Linked, String> {
        let options = LinkOptions {
            attribute_locations: self.attribute_locations.clone(),
            fragment_locations: self.fragment_locations.clone(),
            feedback_varyings: self.feedback_varyings.clone(),
            feedback_separate: self.feedback_separate,
            separable: self.separable,
            context: options.clone(),
        };
        mgl_transpile::link_compiled(shaders, &options).map_err(|error| error.log)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_has_its_place_in_format_1() {
        let codes = [
            ShaderCode::Glsl([1].into()),
            ShaderCode::SpirV { module: [2].into(), entry_point: "e".into(), constants: vec![(3, 4)] },
            ShaderCode::Wgsl { source: "w".into(), entry_point: "f".into() },
        ];
        let recipe = Recipe {
            shaders: codes.map(|code| Arc::new(ShaderInput { stage: 9, code })).into(),
            attribute_locations: [("a".into(), 5)].into(),
            fragment_locations: [("c".into(), (6, 1))].into(),
            feedback_varyings: vec!["v".into()],
            feedback_separate: true,
            separable: false,
            compatibility: true,
            strict: false,
        };
        let shaders = b"\x03\x09\0\x01\x01\x09\x01\x01\x02\x01e\x01\x03\x04\x09\x02\x01w\x01f";
        let rest = b"\x01\x01a\x05\x01\x01c\x06\x01\x01\x01v\x01\0\x01\0";
        assert_eq!(recipe.to_binary()[24..], [&[1][..], shaders, rest].concat());
    }
}
