//! How a program runs when the device cannot take its stages as they are.
//!
//! Where they are compute shaders, all data lies in one storage block of words, the *arena*, which starts with the
//! [`Header`]. A stage reads the *records* that the stage before wrote, one for each vertex, through a *list* of
//! primitives: for each, its number (in the low 30 bits) and then the numbers of its vertices' records. Every address
//! counts words from the arena's start.
//!
//! The program's own vertex stage only hands on the first [`Staging::raster_words`] of the last records, which it takes
//! as attributes of four `uint`s.

use std::ops::Range;

use mgl_ir::{Module, Primitive};
use serde::{Deserialize, Serialize};

/// What the layer must know of a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plan {
    Kernels(Staging),
    Replay(Replay),
    /// A compute program of the application's, whose invocations may be counted.
    Compute {
        group_size: u32,
    },
}

impl Plan {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }
}

/// How a program runs on a device that has neither a geometry stage nor compute shaders.
///
/// The vertex stage is captured into records, which become a texture. The program's own vertex stage then runs the
/// whole geometry shader once for each corner of each primitive that it might make, and keeps only that corner. Its
/// instances are *entries*, two attributes of four `uint`s: the input primitive's number; the invocation above 16 bits
/// that say at which emitted vertex the first primitive starts; and the numbers of six records. A third attribute starts
/// with the layer that is being drawn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    /// The vertex stage that writes records.
    pub vertex: Vec<u8>,
    /// If primitives are captured or counted, a vertex stage that says for each possible one whether it exists.
    pub census: Option<Vec<u8>>,
    /// The fragment stage of those two, which does nothing.
    pub fragment: Vec<u8>,
    pub record: Texels,
    /// The texture slot of the records.
    pub records_slot: u32,
    /// `None` if there is no geometry stage, and primitives are only numbered.
    pub emission: Option<Emission>,
    /// Whether each layer must be drawn by itself.
    pub splits_layers: bool,
}

/// How many texels a record has. A device captures only sixteen at once, so longer records have *parts*. Each part is
/// captured by a program of its own, into a band of the texture's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texels(pub u32);

impl Texels {
    pub const IN_PART: u32 = 16;

    /// The texels of each part.
    pub fn parts(self) -> impl Iterator<Item = Range<u32>> {
        (0..self.0.div_ceil(Self::IN_PART)).map(move |part| self.part(part))
    }

    pub fn part(self, part: u32) -> Range<u32> {
        part * Self::IN_PART..self.0.min((part + 1) * Self::IN_PART)
    }

    /// The width of a band, a power of two.
    pub fn band(self) -> u32 {
        Replay::ROW / self.0.div_ceil(Self::IN_PART).next_power_of_two()
    }
}

impl Replay {
    pub const ENTRY_WORDS: u32 = 8;
    /// The width of the texture, which every device allows.
    pub const ROW: u32 = 2048;
    pub const RECORDS_NAME: &str = "mgl_records";
    /// The census's output.
    pub const CENSUS_NAME: &str = "mgl_exists";

    /// The vertex stage's output for one texel of its record.
    pub fn texel_name(texel: u32) -> String {
        format!("mgl_record{texel}")
    }
}

/// The words at the start of the arena, which tell a kernel where its work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    /// How many invocations have work; for a control stage, how many groups.
    Count,
    /// The address of the number of primitives in the list, which may be less than `Count` allows for.
    Total,
    /// The address of the list.
    List,
    /// The first primitive of the list to take.
    First,
    /// How many vertices each primitive of the list has.
    Corners,
    /// The address of the records that are read.
    Input,
    /// The address of the records that are written.
    Output,
    /// The address of the [seeds](Work::Vertex) of a vertex or evaluation stage.
    Seeds,
    /// The address of a word for each vertex of a vertex or geometry stage: the number of the first vertex of its strip,
    /// with its stream in the top two bits. A vertex before the start of its own strip does not exist.
    Strips,
}

/// Consecutive instances of one draw, among the vertices of a batch.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
pub struct Segment {
    /// The vertices of the batch before it.
    pub start: u32,
    /// The vertices of one instance.
    pub count: u32,
    /// The first vertex, or the address of the first index.
    pub first: u32,
    pub first_instance: u32,
    /// The primitives of the batch before it, if none restarts.
    pub first_primitive: u32,
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_id: u32,
}

/// The words of a vertex stage's seed before its attributes: `gl_VertexID`, `gl_InstanceID`, the address of its
/// [`Segment`], and the number within the batch of its instance's first vertex.
pub const SEED_WORDS: u32 = 4;

/// How many words the header has room for.
pub const HEADER_WORDS: usize = 20;

/// The stages of a program that run as compute shaders, and what becomes of their output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staging {
    /// In pipeline order, from the vertex stage on.
    pub kernels: Vec<Kernel>,
    /// The arena's storage block slot.
    pub arena_slot: u32,
    /// The words at the start of the last records that rasterisation needs, a multiple of four. The position is first.
    pub raster_words: u32,
    /// A bit for each of those words that is the same across a primitive.
    pub flat_words: [u32; 4],
    /// The word among those that must be given the primitive's number.
    pub primitive_word: Option<u32>,
    /// The word among those that holds the layer.
    pub layer_word: Option<u32>,
    /// Whether each layer must be drawn by itself, since the device's vertex stage cannot choose one.
    pub splits_layers: bool,
    /// What transform feedback takes from the last records.
    pub captures: Vec<CapturedWords>,
}

impl Staging {
    /// The invocations in a group of any kernel but a control stage's.
    pub const GROUP_SIZE: u32 = 64;
    /// A dispatch has rows of this many groups.
    pub const GROUP_ROW: u32 = 32_768;
    /// The name of the arena's block in ESSL.
    pub const ARENA_NAME: &str = "mgl_Arena";
}

/// One stage as a compute shader. It has that stage's resources and constants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    /// The number of the stage that it was.
    pub stage: u32,
    /// The compute shader, as the device takes it.
    pub code: Vec<u8>,
    /// The words of each record that it writes.
    pub record_words: u32,
    /// What one invocation does.
    pub work: Work,
}

/// What one invocation of a [`Kernel`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Work {
    /// Shades a seed: [`SEED_WORDS`], and then four words for each vertex input by rising location.
    Vertex,
    /// A group makes one patch's record, which starts with the four outer and the two inner levels.
    Control,
    /// Shades a seed: the number of a patch's record, `gl_PrimitiveID` and `gl_TessCoord`.
    Evaluation(Tessellator),
    /// Runs one invocation on one primitive, and has `max_vertices` records to itself.
    Geometry(Emission),
}

/// The layout of a geometry stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Emission {
    /// Invocations for each primitive.
    pub invocations: u32,
    /// Vertices for each invocation.
    pub max_vertices: u32,
    /// The vertices of a primitive of its strips: 1, 2 or 3.
    pub corners: u32,
}

impl Emission {
    pub fn of(geometry: &Module) -> Self {
        Self {
            invocations: geometry.layout.invocations.unwrap_or(1),
            max_vertices: geometry.layout.max_vertices.unwrap_or(1).max(1),
            corners: geometry.layout.output_primitive.map_or(1, Primitive::vertex_count),
        }
    }
}

/// The layout of an evaluation stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tessellator {
    /// The sides of the domain: 2 for isolines, 3 or 4.
    pub sides: u32,
    /// 0 for equal spacing, 1 for fractional even and 2 for fractional odd.
    pub spacing: u32,
    /// Whether triangles are clockwise.
    pub clockwise: bool,
    /// Whether it makes points.
    pub points: bool,
}

/// Consecutive words of a record that go to a feedback buffer. Figures count words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CapturedWords {
    pub stream: u32,
    pub buffer: u32,
    pub buffer_stride: u32,
    pub buffer_offset: u32,
    pub record_offset: u32,
    pub count: u32,
}
