//! The storage of textures.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use mgl_hal::*;

use super::GlesQueue;
use crate::gl::Kind;
use crate::{enums, formats, objects};

/// A layer of more bytes is zeroed by a clear, which costs a tiling GPU a render pass; a smaller one by an upload.
const MOST_UPLOADED_ZEROS: u64 = 256 << 10;

/// What a queue knows of a texture.
#[derive(Default)]
pub(super) struct Notes {
    /// Whether a framebuffer may hold it.
    pub(super) is_attached: bool,
    /// Set by the first upload to a texture that is plain.
    pub(super) plain: Option<super::uploads::Plain>,
}

fn is_multisample(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::D2Multisample | Dimension::D2MultisampleArray)
}

impl objects::Texture {
    /// One layer of a level, in the texture's own format.
    pub(super) fn target(&self, texture: Texture, level: u32, first_layer: u32) -> Target {
        Target { texture: Some(texture), format: self.desc.format, level, first_layer, layered: false }
    }

    pub(super) fn whole_level(&self, texture: Texture, level: u32) -> TextureRegion {
        TextureRegion {
            texture,
            level,
            aspects: self.desc.format.aspects(),
            origin: [0; 3],
            size: self.level_size(level),
        }
    }
}

impl GlesQueue {
    /// A texture, with its storage made.
    pub(super) fn texture(&mut self, handle: Texture) -> Result<Arc<objects::Texture>> {
        self.make_unless_made(handle, None)
    }

    /// As [`texture`](Self::texture), for a command that is about to overwrite a region of it.
    pub(super) fn texture_to_fill(&mut self, region: &TextureRegion) -> Result<Arc<objects::Texture>> {
        self.framebuffers.discarded.clear();
        self.make_unless_made(region.texture, Some(region))
    }

    fn make_unless_made(&mut self, handle: Texture, filled: Option<&TextureRegion>) -> Result<Arc<objects::Texture>> {
        let texture = self.textures.get(&self.shared.textures, handle)?.shared.clone();
        if texture.name.get() == 0 {
            self.tidy();
            texture.name.get_or_make(|| self.make_texture(&texture))?;
        }
        if texture.is_dirty.load(Ordering::Relaxed) && texture.is_dirty.swap(false, Ordering::Relaxed) {
            let levels = (0..texture.desc.levels).map(|level| texture.whole_level(handle, level));
            let wiped = levels.filter(|level| Some(level) != filled).try_for_each(|level| self.wipe(&texture, &level));
            if wiped.is_err() {
                texture.is_dirty.store(true, Ordering::Relaxed);
                self.textures.get(&self.shared.textures, handle)?.local.plain = None;
            }
            wiped?;
        }
        Ok(texture)
    }

    fn make_texture(&mut self, texture: &objects::Texture) -> Result<u32> {
        let TextureDesc { dimension, format, size: [width, height, depth], levels, samples, .. } = texture.desc;
        let (gl, target, format) = (self.gl, enums::target(dimension), formats::host(format).internal);
        gl.allocate(texture.kind, |name| {
            if texture.kind == Kind::Renderbuffer {
                gl.BindRenderbuffer(glow::RENDERBUFFER, name);
                gl.RenderbufferStorageMultisample(glow::RENDERBUFFER, samples, format, width, height);
                return Ok(());
            }
            self.borrow_unit(target, name, None);
            match dimension {
                Dimension::D2Multisample => gl.TexStorage2DMultisample(target, samples, format, width, height, true),
                Dimension::D2MultisampleArray => {
                    gl.TexStorage3DMultisample(target, samples, format, width, height, depth, true)
                }
                Dimension::D2 | Dimension::Cube => gl.TexStorage2D(target, levels, format, width, height),
                _ => gl.TexStorage3D(target, levels, format, width, height, depth),
            }
            self.set_nearest(dimension);
            Ok(())
        })
    }

    /// Copies and images judge the bound texture's completeness by its own filters, which no format fails at nearest.
    pub(super) fn set_nearest(&self, dimension: Dimension) {
        if !is_multisample(dimension) {
            self.gl.TexParameteri(enums::target(dimension), glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST);
            self.gl.TexParameteri(enums::target(dimension), glow::TEXTURE_MAG_FILTER, glow::NEAREST);
        }
    }

    /// Zeroes a level, a layer at a time.
    fn wipe(&mut self, texture: &objects::Texture, level: &TextureRegion) -> Result<()> {
        let (format, [width, height, layers]) = (texture.desc.format, level.size);
        let blocks = |side: u32| u64::from(side.div_ceil(format.block_edge()));
        let row_bytes = blocks(width) * u64::from(format.block_bytes());
        let layout = MemoryLayout { row_bytes, layer_bytes: row_bytes * blocks(height) };
        let can_upload = format.aspects() == Aspects::COLOR && !is_multisample(texture.desc.dimension);
        let can_clear = self.shared.capabilities.format(format).uses.contains(FormatUses::RENDER);
        if can_clear && (!can_upload || layout.layer_bytes > MOST_UPLOADED_ZEROS) {
            return (0..layers).try_for_each(|layer| {
                let targets = super::framebuffers::alone(texture.target(level.texture, level.level, layer));
                let color_mask = u32::from(format.aspects() == Aspects::COLOR);
                let (rect, aspects) = (Rect { x: 0, y: 0, width, height }, format.aspects() - Aspects::COLOR);
                self.clear_targets(&Clear { targets, rect, color_mask, aspects, ..Clear::default() })
            });
        }
        let data = self.zeros.at_least(layout.layer_bytes.try_into().unwrap_or(usize::MAX))?;
        (0..layers).try_for_each(|layer| {
            self.upload(&TextureRegion { origin: [0, 0, layer], size: [width, height, 1], ..*level }, &layout, &data)
        })
    }

    /// Runs `work` with a 2D texture that lasts no longer.
    pub(super) fn with_scratch<T>(
        &mut self,
        format: Format,
        [width, height]: [u32; 2],
        work: impl FnOnce(&mut Self, Target) -> Result<T>,
    ) -> Result<T> {
        let (dimension, size, uses) = (Dimension::D2, [width, height, 1], TextureUses::RENDER);
        let texture = self.shared.create_texture(&TextureDesc { dimension, format, size, levels: 1, samples: 1, uses });
        let result = work(self, Target { texture: Some(texture), format, ..Target::default() });
        self.shared.destroy_texture(texture);
        result
    }
}
