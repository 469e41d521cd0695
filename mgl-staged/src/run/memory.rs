//! A queue's buffer for the layer's own data, which outlasts the draws and grows.

use std::sync::Arc;

use mgl_hal::{Buffer, BufferDesc, BufferOffset, BufferRange, BufferUses, Device, Error, Queue, Result, WriteMode};

const FIRST_SIZE: u64 = 1 << 16;

pub struct Memory {
    device: Arc<dyn Device>,
    pub range: BufferRange,
}

impl Memory {
    pub fn new(device: Arc<dyn Device>) -> Self {
        Self { device, range: BufferRange::default() }
    }

    pub fn buffer(&self) -> Result<Buffer> {
        self.range.buffer.ok_or_else(|| Error::refused("nothing was allocated"))
    }

    /// Puts a buffer of at least `size` and at most `limit` bytes in its place, and gives what it was.
    fn replace(&mut self, size: u64, limit: u64) -> Result<Self> {
        let size = size.next_power_of_two().max(FIRST_SIZE).min(limit);
        let buffer = Some(self.device.create_buffer(&BufferDesc { size, uses: BufferUses::empty() })?);
        let range = std::mem::replace(&mut self.range, BufferRange { buffer, offset: 0, size });
        Ok(Self { device: self.device.clone(), range })
    }

    /// The buffer, with any contents.
    pub fn at_least(&mut self, size: u64) -> Result<BufferRange> {
        if size > self.range.size {
            self.replace(size, u64::MAX)?;
        }
        Ok(self.range)
    }

    /// The buffer, which starts with these bytes.
    pub fn filled(&mut self, queue: &mut dyn Queue, bytes: &[u8]) -> Result<Buffer> {
        self.at_least(bytes.len() as u64)?;
        queue.write_buffer(self.buffer()?, 0, bytes, WriteMode::Discard)?;
        self.buffer()
    }

    /// Grows to a size that is within a limit, and keeps its first `kept` bytes.
    pub fn grow(&mut self, queue: &mut dyn Queue, size: u64, limit: u64, kept: u64) -> Result<()> {
        if size <= self.range.size {
            return Ok(());
        }
        let old = self.replace(size, limit)?;
        let start = BufferOffset { buffer: self.range.buffer, offset: 0 };
        old.range.buffer.map_or(Ok(()), |_| queue.copy_buffer(&BufferRange { size: kept, ..old.range }, &start))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.range.buffer.into_iter().for_each(|buffer| self.device.destroy_buffer(buffer));
    }
}
