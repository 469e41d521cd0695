//! The commands of the chapters on images. Each checks its errors, and leaves the effect to [`crate::image`].

mod addressing;
mod blit;
mod clear;
mod copy;
mod framebuffer_queries;
mod framebuffers;
mod pixels;
mod renderbuffers;
mod samplers;
mod state;
mod texture_contents;
mod texture_images;
mod texture_queries;
mod textures;

use mgl_state::require;

use crate::Result;

/// Binds consecutive units. An entry that fails does not stop the others, and the first failure is reported.
fn bind_each<T: Copy>(
    first: u32,
    entries: &[T],
    units: usize,
    mut bind: impl FnMut(u32, T) -> Result<()>,
) -> Result<()> {
    let fits = (first as usize).checked_add(entries.len()).is_some_and(|end| end <= units);
    require!(
        fits,
        InvalidOperation,
        "{} units from {first} on are more than the {units} that there are",
        entries.len()
    );
    let mut outcome = Ok(());
    for (&entry, unit) in entries.iter().zip(first..) {
        outcome = outcome.and(bind(unit, entry));
    }
    outcome
}
