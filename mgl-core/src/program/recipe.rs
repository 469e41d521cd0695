//! The stored form of a program, for program binaries and the disk cache.
//!
//! | Bytes | |
//! |---|---|
//! | 4 | `mglp` |
//! | 4 | the format version, little-endian |
//! | 16 | XXH3-128 of the rest, little-endian |
//! | rest | [`Stored`], in postcard's encoding |
//!
//! The recipe is all that is needed to make the program again, and its types here are frozen for format 1. The
//! translation is opaque, and only the translator that wrote it reads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const MAGIC: &[u8; 4] = b"mglp";
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ShaderCode {
    Glsl(Arc<[u8]>),
    SpirV { module: Arc<[u8]>, entry_point: String, constants: Vec<(u32, u32)> },
    Wgsl { source: String, entry_point: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ShaderInput {
    /// The GL enumerant of the stage.
    pub stage: u32,
    pub code: ShaderCode,
}

/// Everything that a link depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub shaders: Vec<Arc<ShaderInput>>,
    pub attribute_locations: BTreeMap<String, u32>,
    pub fragment_locations: BTreeMap<String, (u32, u32)>,
    pub feedback_varyings: Vec<String>,
    pub feedback_separate: bool,
    pub separable: bool,
    pub compatibility: bool,
    pub strict: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Stored {
    /// One for a program; several for the stages of a pipeline.
    pub recipes: Vec<Arc<Recipe>>,
    /// Who made `translation`: the build of mgl, the driver and the limits.
    pub translator: u128,
    pub translation: Vec<u8>,
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    // Postcard fails only on sequences of unknown length, and there are none.
    postcard::to_stdvec(value).unwrap_or_default()
}

pub(super) fn hash(value: &impl Serialize) -> u128 {
    xxh3_128(&encode(value))
}

impl Stored {
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = encode(self);
        [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &xxh3_128(&body).to_le_bytes(), &body].concat()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, or says why this is not that.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, &'static str> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("it is not an mgl program binary")?;
        let rest = rest.strip_prefix(&FORMAT_VERSION.to_le_bytes()).ok_or("it was made by a later release of mgl")?;
        let intact = rest.split_first_chunk().filter(|(checksum, body)| **checksum == xxh3_128(body).to_le_bytes());
        intact.and_then(|(_, body)| postcard::from_bytes(body).ok()).ok_or("it is damaged")
    }
}
