//! The one buffer that holds a staged draw's data, and running compute shaders on it.
//!
//! It is handed out like a stack, and grows when a draw needs more. One buffer is all that a kernel can spare: the
//! poorest devices bind four to a stage.

use mgl_hal::{
    Barriers, BufferOffset, BufferRange, Changed, Dispatch, Error, ErrorKind, Features, Program, Queue, Result, State,
    Update, WriteMode,
};

use super::Shared;
use super::jobs::Job;
use super::memory::Memory;
use crate::plan::{HEADER_WORDS, Header, Staging};

pub struct Arena<'a> {
    shared: &'a Shared,
    memory: &'a mut Memory,
    pub queue: &'a mut dyn Queue,
    update: &'a Update<'a>,
    /// The draw's state, with whatever the present command needs changed.
    pub state: Box<State>,
    are_queries_paused: bool,
    /// The first free word. Putting an earlier value back frees what came after.
    pub top: u32,
}

impl<'a> Arena<'a> {
    pub(super) fn new(
        shared: &'a Shared,
        memory: &'a mut Memory,
        queue: &'a mut dyn Queue,
        update: &'a Update,
        are_queries_paused: bool,
    ) -> Self {
        Self {
            shared,
            memory,
            queue,
            update,
            state: Box::new(update.state.clone()),
            are_queries_paused,
            top: HEADER_WORDS as u32,
        }
    }

    pub fn has(&self, features: Features) -> bool {
        self.shared.native.has(features)
    }

    /// The address of room for some items.
    pub fn allocate(&mut self, count: u32, words_each: u32) -> Result<u32> {
        let address = self.top;
        // Vertices are read in vectors of four words, which may pass the last record's end.
        let end = (u64::from(address) + u64::from(count) * u64::from(words_each) + 1).next_multiple_of(4);
        let limit = u64::from(self.shared.native.limits.storage_block_size).min(1 << 30) & !15;
        if 4 * end + 16 > limit {
            return Err(Error::new(
                ErrorKind::OutOfMemory,
                format!("a draw through emulated stages needs more than {limit} bytes"),
            ));
        }
        self.memory.grow(self.queue, 4 * end + 16, limit, 4 * u64::from(address))?;
        self.top = end as u32;
        Ok(address)
    }

    pub fn at(&self, address: u32) -> BufferOffset {
        BufferOffset { buffer: self.memory.range.buffer, offset: 4 * u64::from(address) }
    }

    pub fn write(&mut self, address: u32, words: &[u32]) -> Result<()> {
        self.queue.write_buffer(
            self.memory.buffer()?,
            4 * u64::from(address),
            bytemuck::cast_slice(words),
            WriteMode::Ordered,
        )
    }

    /// The address of a copy of some words.
    pub fn table(&mut self, words: &[u32]) -> Result<u32> {
        let address = self.allocate(words.len() as u32, 1)?;
        self.write(address, words).map(|()| address)
    }

    /// Waits for some words.
    pub fn read(&mut self, address: u32, words: &mut [u32]) -> Result<()> {
        self.queue.read_buffer(self.memory.buffer()?, 4 * u64::from(address), bytemuck::cast_slice_mut(words))
    }

    /// The storage range that holds an application's buffer from an offset on, and that offset within the range.
    pub fn storage(&self, start: BufferOffset) -> (BufferRange, u32) {
        let limits = &self.shared.native.limits;
        let end = start.buffer.and_then(|buffer| self.shared.sizes.read().get(&buffer).copied()).unwrap_or(0);
        let offset = start.offset - start.offset % u64::from(limits.storage_block_alignment.max(4));
        match end.saturating_sub(offset).min(u64::from(limits.storage_block_size) & !3) {
            // Nothing lies there, so an address past the arena's header reads zeros.
            0 => (BufferRange { size: 4, ..self.memory.range }, 4),
            size => (BufferRange { buffer: start.buffer, offset, size }, (start.offset - offset) as u32),
        }
    }

    /// The state and constants for a command of the layer's.
    pub fn command(&mut self) -> (&mut dyn Queue, Update<'_>) {
        (self.queue, Update { state: &self.state, constants: self.update.constants, changed: Changed::all() })
    }

    pub fn job(&mut self, job: Job, count: u32, other: Option<BufferRange>, arguments: &[u32]) -> Result<()> {
        let program = self.shared.job(job)?;
        let unused = BufferRange { size: 4, ..self.memory.range };
        self.state.storage_blocks[..2].copy_from_slice(&[self.memory.range, other.unwrap_or(unused)]);
        self.dispatch(program, count.div_ceil(Staging::GROUP_SIZE), &[&[count], arguments].concat())
    }

    /// Runs one of the program's kernels.
    pub fn kernel(&mut self, program: Program, arena_slot: u32, groups: u32, header: &[(Header, u32)]) -> Result<()> {
        self.restore_storage();
        let slot = self.state.storage_blocks.get_mut(arena_slot as usize);
        *slot.ok_or_else(|| Error::refused("the program leaves no storage slot for emulated stages"))? =
            self.memory.range;
        let mut words = [0; HEADER_WORDS];
        header.iter().for_each(|&(word, value)| words[word as usize] = value);
        self.dispatch(program, groups, &words)
    }

    /// Binds the program's own blocks where jobs have theirs.
    pub fn restore_storage(&mut self) {
        self.state.storage_blocks[..2].copy_from_slice(&self.update.state.storage_blocks[..2]);
    }

    fn dispatch(&mut self, program: Program, groups: u32, header: &[u32]) -> Result<()> {
        if groups == 0 {
            return Ok(());
        }
        self.write(0, header)?;
        self.state.program = Some(program);
        let groups = [groups.min(Staging::GROUP_ROW), groups.div_ceil(Staging::GROUP_ROW), 1];
        // These are not the application's compute invocations.
        let hides = !self.are_queries_paused && self.has(Features::PIPELINE_STATISTICS);
        let (queue, update) = self.command();
        let pause = |queue: &mut dyn Queue, paused| if hides { queue.pause_queries(paused) } else { Ok(()) };
        pause(queue, true)?;
        let dispatched = queue.dispatch(&update, &Dispatch { groups, ..Dispatch::default() });
        pause(queue, false)?;
        dispatched?;
        queue.barrier(Barriers::GEOMETRY | Barriers::SHADER | Barriers::TRANSFER)
    }

    /// Makes each of some words the sum or the maximum of those up to it, and gives their new address.
    pub fn scan(&mut self, mut words: u32, count: u32, is_maximum: bool) -> Result<u32> {
        let mut spare = self.allocate(count, 1)?;
        for step in std::iter::successors(Some(1u32), |step| step.checked_mul(16)).take_while(|&step| step < count) {
            self.job(Job::Scan, count, None, &[words, spare, step, is_maximum.into()])?;
            std::mem::swap(&mut words, &mut spare);
        }
        Ok(words)
    }
}
