//! Clearing, reading and copying the pixels of framebuffers (GL 4.6 §17.4, §18).

use super::*;
use crate::Result;
use crate::api::Sealed;

/// Clearing, reading and copying the pixels of framebuffers (GL 4.6 §17.4, §18). Row 0 is the bottom row.
pub trait PixelOperations: Sealed {
    /// Sets how pixels lie in the application's memory.
    fn pixel_store(&mut self, parameter: PixelStoreParameter, value: i32) -> Result<()>;
    /// As [`pixel_store`](Self::pixel_store), from a float.
    #[doc(hidden)]
    fn pixel_storef(&mut self, parameter: PixelStoreParameter, value: f32) -> Result<()>;

    /// Sets the colour that [`clear`](Self::clear) writes.
    fn clear_color(&mut self, color: [f32; 4]);
    /// Sets the depth that [`clear`](Self::clear) writes.
    fn clear_depth(&mut self, depth: f64);
    /// Sets the stencil value that [`clear`](Self::clear) writes.
    fn clear_stencil(&mut self, stencil: i32);
    /// Clears buffers of the draw framebuffer, within the scissor box and the write masks.
    fn clear(&mut self, buffers: BufferMask) -> Result<()>;
    /// Clears one buffer of a framebuffer, within the scissor box and the write masks.
    fn clear_framebuffer(&mut self, framebuffer: FramebufferRef, value: ClearValue) -> Result<()>;
    /// Says that the contents of some attachments, or of a region of them, are no longer needed.
    fn invalidate_framebuffer(
        &mut self,
        framebuffer: FramebufferRef,
        attachments: &[Attachment],
        region: Option<Region>,
    ) -> Result<()>;

    /// Reads a rectangle of the read framebuffer. Pixels outside it are left as they are.
    fn read_pixels(&mut self, x: i32, y: i32, width: u32, height: u32, pixels: PixelsMut<'_>) -> Result<()>;
    /// Copies a rectangle between framebuffers, scaling, converting or resolving it. Each rectangle is x0, y0, x1
    /// and y1; a pair in falling order mirrors.
    fn blit_framebuffer(
        &mut self,
        read: FramebufferRef,
        draw: FramebufferRef,
        source: [i32; 4],
        destination: [i32; 4],
        buffers: BufferMask,
        filter: Filter,
    ) -> Result<()>;
}
