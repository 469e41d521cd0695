//! Zeroed memory, asked for in a way that can fail.

use std::sync::Arc;

use mgl_hal::{Error, ErrorKind, Result};

/// A longer run is given back at the end of its batch.
const MOST_KEPT_BYTES: usize = 8 << 20;

/// Zeroed memory, or an error where `vec!` would abort.
pub(super) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    let size = count.saturating_mul(size_of::<T>());
    bytemuck::try_zeroed_vec(count)
        .map_err(|()| Error::new(ErrorKind::OutOfMemory, format!("no memory for {size} bytes")))
}

/// What new storage is filled from. It is kept, so that orphaning a buffer in each frame allocates nothing.
#[derive(Default)]
pub(super) struct Zeros {
    run: Arc<Vec<u8>>,
    assembled: Vec<u8>,
}

impl Zeros {
    pub(super) fn at_least(&mut self, size: usize) -> Result<Arc<Vec<u8>>> {
        if self.run.len() < size {
            self.run = Arc::new(zeroed(size)?);
        }
        Ok(self.run.clone())
    }

    /// `size` bytes, which are zeros but for `data` at `start`.
    #[inline]
    pub(super) fn around(&mut self, data: &[u8], start: usize, size: usize) -> &[u8] {
        self.assembled.clear();
        self.assembled.resize(start, 0);
        self.assembled.extend_from_slice(data);
        self.assembled.resize(size, 0);
        &self.assembled
    }

    pub(super) fn trim(&mut self) {
        if self.run.len() > MOST_KEPT_BYTES {
            self.run = Arc::default();
        }
    }
}
