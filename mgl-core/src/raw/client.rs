//! Vertices, indices and indirect arguments in the application's own memory.

use mgl_state::require;

use crate::{Context, Result};

/// No system maps the first page, so anything lower is an offset that has lost its buffer.
pub(crate) const FIRST_ADDRESS: usize = 4096;

impl Context {
    /// From now on, an offset of vertices, indices or indirect arguments for which no buffer is bound is an address.
    ///
    /// # Safety
    /// At every later draw, each such address is valid for what the draw reads there, as GL demands of a C program.
    pub unsafe fn trust_addresses(&mut self) {
        self.trusts_addresses = true;
    }

    /// The bytes at an address that the application gave in place of an offset. They are good during this command.
    pub(crate) fn client_memory<'a>(&self, address: usize, len: usize) -> Result<&'a [u8]> {
        require!(self.trusts_addresses, InvalidOperation, "the draw reads from a binding point that has no buffer");
        if len == 0 {
            return Ok(&[]);
        }
        require!(address >= FIRST_ADDRESS, InvalidOperation, "the draw reads at offset {address} with no buffer bound");
        let fits = isize::try_from(len).is_ok() && address.checked_add(len).is_some();
        require!(fits, OutOfMemory, "the draw reads {len} bytes of the application's memory");
        // SAFETY: the caller of `trust_addresses` vouches for the memory.
        Ok(unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), len) })
    }
}
