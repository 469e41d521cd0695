//! The memory that commands are given: a few bytes of data amid terabytes of untouched zeros.
//!
//! Any 32-bit index times any stride of the scripts stays inside it, so a crash is mgl's fault and not the script's.

use std::ptr::null_mut;

const REACH: usize = 1 << 44;
/// How far a list is repeated.
const DATA_BYTES: usize = 512;
/// Enough for the longest list of pointers that a command reads. What is not data is zeros.
const SLOT_BYTES: usize = 1 << 16;
const SLOTS: usize = 256;
const RESULTS: usize = 1 << 40;
const TOTAL: usize = 2 * (REACH + RESULTS);

struct Mapping(*mut u8);

thread_local! {
    static MAPPING: Mapping = {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the system chooses an address that nothing uses.
        let start = unsafe { libc::mmap(null_mut(), TOTAL, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        assert_ne!(start, libc::MAP_FAILED, "{}", std::io::Error::last_os_error());
        Mapping(start.cast())
    };
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the thread is ending, and its contexts are gone.
        unsafe { libc::munmap(self.0.cast(), TOTAL) };
    }
}

/// The slots that one script has filled. They last as long as it does, since a context may keep an address.
#[derive(Default)]
pub struct Memory {
    lengths: Vec<usize>,
}

impl Memory {
    fn at(offset: usize) -> *mut u8 {
        MAPPING.with(|mapping| mapping.0.wrapping_add(REACH + RESULTS + offset))
    }

    pub fn results() -> u64 {
        Self::at(RESULTS).expose_provenance() as u64
    }

    /// The address of a copy of `bytes`.
    pub fn holding(&mut self, bytes: &[u8]) -> Option<u64> {
        let slot = Self::at(self.lengths.len() * SLOT_BYTES);
        (self.lengths.len() < SLOTS && bytes.len() < SLOT_BYTES).then(|| {
            self.lengths.push(bytes.len());
            // SAFETY: the slot is in the mapping, and no command is running.
            unsafe { slot.copy_from(bytes.as_ptr(), bytes.len()) };
            slot.expose_provenance() as u64
        })
    }

    /// The address of `bytes`, again and again.
    pub fn repeating(&mut self, bytes: &[u8]) -> Option<u64> {
        self.holding(&bytes.repeat(DATA_BYTES.checked_div(bytes.len())?))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        for (slot, &length) in self.lengths.iter().enumerate() {
            // SAFETY: as in `holding`.
            unsafe { Self::at(slot * SLOT_BYTES).write_bytes(0, length) };
        }
    }
}
