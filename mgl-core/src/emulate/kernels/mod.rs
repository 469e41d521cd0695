//! The compute shaders that rewrite a draw's data where it is, so that the host neither reads it nor waits for it.

use std::sync::Arc;

use mgl_hal::{self as hal, Barriers, Features};
use mgl_state::program::ShaderStage;
use mgl_transpile::VariantKey;

use crate::program::InternalProgram;
use crate::{Context, Result};

const GROUP_SIZE: u32 = 64;
/// The groups in a row of a dispatch; every device takes so many.
const GROUP_ROW: u32 = 1 << 15;
/// The words before a kernel's own arguments.
const HEADER: usize = 8;

/// A kernel's arguments, as the head of its file lists them.
pub(crate) type Arguments = [u32; 20];

/// Arguments that start with these words.
pub(super) fn arguments(words: &[u32]) -> Arguments {
    std::array::from_fn(|at| words.get(at).copied().unwrap_or(0))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
    Indices,
    Attribute,
    Commands,
    Rows,
}

impl Kernel {
    fn source(self) -> String {
        let [own, shared] = match self {
            Self::Indices => [include_str!("indices.glsl"), ""],
            Self::Attribute => [include_str!("attribute.glsl"), mgl_staged::DECODE_ATTRIBUTE],
            Self::Commands => [include_str!("commands.glsl"), ""],
            Self::Rows => [include_str!("rows.glsl"), ""],
        };
        [include_str!("common.glsl"), own, shared].concat()
    }
}

/// A kernel's program, and what each of its dispatches fills in.
struct Loaded {
    program: Arc<InternalProgram>,
    state: hal::State,
    constants: Vec<u32>,
}

/// The kernels that a context has run, by [`Kernel`].
#[derive(Default)]
pub(super) struct Kernels([Option<Box<Loaded>>; 4]);

/// One run of a kernel. No range is empty, and all but the first start at a multiple of 4.
pub(super) struct Job {
    pub kernel: Kernel,
    pub invocations: u32,
    pub arguments: Arguments,
    pub sources: [hal::BufferRange; 2],
    pub destination: hal::BufferRange,
}

impl Context {
    /// Whether a kernel can read or write a range of this size.
    pub(crate) fn kernels_reach(&self, bytes: usize) -> bool {
        let (capabilities, limits) = (&self.device.capabilities, &self.device.capabilities.limits);
        let most = limits.storage_block_size.min(1 << 30).saturating_sub(limits.storage_block_alignment + 4);
        capabilities.has(Features::COMPUTE | Features::DRAW_INDIRECT) && bytes <= most as usize
    }

    pub(super) fn run_kernel(&mut self, job: &Job) -> Result<()> {
        if job.invocations == 0 {
            return Ok(());
        }
        let mut loaded = match self.draw.emulation.kernels.0[job.kernel as usize].take() {
            Some(loaded) => loaded,
            None => self.load_kernel(job.kernel)?,
        };
        let result = self.run_loaded(&mut loaded, job);
        self.draw.emulation.kernels.0[job.kernel as usize] = Some(loaded);
        result
    }

    fn load_kernel(&self, kernel: Kernel) -> Result<Box<Loaded>> {
        let program =
            self.device.internal_program(&[(ShaderStage::Compute, &kernel.source())], &VariantKey::default())?;
        let state = hal::State { program: Some(program.handle), ..Default::default() };
        Ok(Box::new(Loaded { constants: vec![0; program.code.constants.words as usize], program, state }))
    }

    fn run_loaded(&mut self, Loaded { program, state, constants }: &mut Loaded, job: &Job) -> Result<()> {
        let alignment = u64::from(self.device.capabilities.limits.storage_block_alignment.max(4));
        let mut words = [0; HEADER + size_of::<Arguments>() / 4];
        let mut ranges = [job.sources[0], job.sources[1], job.destination];
        for (number, range) in ranges.iter_mut().enumerate() {
            let lead = range.offset % alignment;
            (words[number], words[4 + number]) = (lead as u32, (lead + range.size) as u32);
            // A buffer's storage is padded to whole words.
            (range.offset, range.size) = (range.offset - lead, (lead + range.size).next_multiple_of(4));
        }
        words[3] = job.invocations;
        words[HEADER..].copy_from_slice(&job.arguments);

        for (place, slot) in state.storage_blocks.iter_mut().zip(&program.code.storage_blocks) {
            *place = ranges[if slot.array_len > 1 { slot.array_index as usize } else { 2 }];
        }
        let start = program.code.constants.programs.first().map_or(0, |program| program.1 as usize);
        constants.iter_mut().skip(start).zip(words).for_each(|(place, word)| *place = word);
        let update = hal::Update { state, constants: constants.as_slice().into(), changed: hal::Changed::all() };
        let groups = job.invocations.div_ceil(GROUP_SIZE);
        let groups = [groups.min(GROUP_ROW), groups.div_ceil(GROUP_ROW), 1];
        self.internal_draws(|gl| {
            // The application's barrier ordered its stores before the draw's fetches, not before a shader.
            gl.device.check(gl.queue.barrier(Barriers::SHADER))?;
            gl.device.check(gl.queue.dispatch(&update, &hal::Dispatch { groups, ..Default::default() }))?;
            gl.device.check(gl.queue.barrier(Barriers::all() - Barriers::FEEDBACK_LOOP))
        })
    }
}
