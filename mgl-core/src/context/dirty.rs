//! What has changed since the last draw.

bitflags::bitflags! {
    /// The groups of GL state that the next draw must look at again. A command sets a bit and returns.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Dirty: u32 {
        /// Which programs supply the stages.
        const PROGRAM = 1;
        /// State that can select another variant of the program.
        const KEY = 1 << 1;
        /// The values of default-block uniforms.
        const UNIFORMS = 1 << 2;
        /// State that shaders read as hidden values.
        const HIDDEN = 1 << 3;
        const VERTEX_ARRAY = 1 << 4;
        /// The values of attributes whose arrays are off.
        const CURRENT_ATTRIBS = 1 << 5;
        const UNIFORM_BLOCKS = 1 << 6;
        /// Storage blocks and atomic counter buffers.
        const STORAGE_BLOCKS = 1 << 7;
        const TEXTURES = 1 << 8;
        const IMAGES = 1 << 9;
        /// The draw framebuffer, its attachments and its draw buffers.
        const TARGETS = 1 << 10;
        const RASTER = 1 << 11;
        const DEPTH_STENCIL = 1 << 12;
        const BLEND = 1 << 13;
        const VIEWPORTS = 1 << 14;
        const SCISSORS = 1 << 15;
        /// State that decides which draws are valid, and which go straight to the queue.
        const ROUTE = 1 << 16;
        /// The textures and samplers of only some units.
        const UNITS = 1 << 17;
        /// Another program is in use than at the last draw. Going back to that one clears this again.
        const USED_PROGRAM = 1 << 18;
        /// The buffers at only some binding points of uniform blocks.
        const BLOCK_BINDINGS = 1 << 19;
        /// Which index restarts primitives. `ROUTE` includes it.
        const RESTART = 1 << 20;

        /// Everything that holds a buffer's storage.
        const BUFFERS = Self::VERTEX_ARRAY.bits()
            | Self::UNIFORM_BLOCKS.bits()
            | Self::STORAGE_BLOCKS.bits()
            | Self::TEXTURES.bits()
            | Self::IMAGES.bits();
    }
}
