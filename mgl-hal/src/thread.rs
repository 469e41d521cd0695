//! Telling threads apart without a thread-local, which costs a call in a shared library.

/// A number that is not zero, and that no other living thread has. It is for mgl's own crates.
#[doc(hidden)]
#[inline(always)]
pub fn thread_pointer() -> usize {
    let address;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the ELF ABI keeps the thread pointer there.
    unsafe {
        std::arch::asm!("mov {}, fs:0", out(reg) address, options(pure, readonly, nostack, preserves_flags));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: this only reads the thread pointer.
    unsafe {
        std::arch::asm!("mrs {}, tpidr_el0", out(reg) address, options(pure, nomem, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        thread_local!(static MARK: u8 = const { 0 });
        address = MARK.with(|mark| std::ptr::from_ref(mark).addr());
    }
    address
}
