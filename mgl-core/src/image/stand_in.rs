//! What shaders are given where nothing usable is bound: textures that read as (0, 0, 0, 1), and images of zeros.

use std::sync::Arc;

use mgl_hal::{self as hal, Aspects, Dimension, Features, Swizzle, TextureUses};
use mgl_state::format::InternalFormat;
use mgl_state::program::{self, ScalarType};
use mgl_state::texture::TextureTarget;
use mgl_transpile::TextureSlot;
use rustc_hash::FxHashMap;

use super::buffer_texture::BufferView;
use super::formats::is_multisample;
use super::sampling::fetching_sampler;
use super::storage::{Shape, Viewpoint};
use super::{Image, Storage, StoredFormat, TextureNeeds, sample_counts, supported_samples};
use crate::objects::buffer::BufferStorage;
use crate::{Context, Result};

/// What a stand-in is for. One that shaders store to is kept apart, so that the others stay zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Sampled,
    Loaded,
    Stored,
}

#[derive(Default)]
pub(super) struct StandIns {
    textures: FxHashMap<(Dimension, InternalFormat, Role, u32), Image>,
    buffers: FxHashMap<(hal::Format, Role), BufferView>,
}

/// The device's name for a shape that generated code declares.
pub(super) fn declared(dimension: program::Dimension) -> Dimension {
    super::texture::dimension(TextureTarget::from(dimension))
}

/// A format of this type that every device can sample and store.
pub(super) fn format_of(scalar: ScalarType) -> InternalFormat {
    match scalar {
        ScalarType::Int => InternalFormat::Rgba8I,
        ScalarType::Uint => InternalFormat::Rgba8Ui,
        _ => InternalFormat::Rgba8,
    }
}

impl Context {
    /// Only the texels of a texture of the wrong type are undefined, so its stand-in has its `samples`.
    #[cold]
    pub(super) fn stand_in_texture(
        &mut self,
        slot: &TextureSlot,
        samples: u32,
        needs: &mut TextureNeeds,
    ) -> Result<hal::SampledView> {
        *needs = TextureNeeds { samples, ..Default::default() };
        let format = if slot.shadow { InternalFormat::Depth16 } else { format_of(slot.scalar) };
        let dimension = declared(slot.dimension);
        let view = Some(self.stand_in(dimension, format, Role::Sampled, samples)?);
        let desc = hal::SamplerDesc { compares: slot.shadow, compare: hal::Compare::Never, ..fetching_sampler(1) };
        let sampler = (dimension != Dimension::Buffer).then(|| self.device_sampler(&desc)).transpose()?;
        Ok(hal::SampledView { view, sampler })
    }

    /// A view of one texel of zeros, with this many samples if the device can give it those.
    pub(super) fn stand_in(
        &mut self,
        dimension: Dimension,
        format: InternalFormat,
        role: Role,
        samples: u32,
    ) -> Result<hal::View> {
        let mut stored = StoredFormat::choose(&self.device.capabilities, format, dimension)?;
        if role != Role::Sampled || dimension == Dimension::Buffer {
            stored.device = format.exact_storage().unwrap_or(stored.device);
        }
        if dimension == Dimension::Buffer {
            return self.stand_in_buffer(stored.device, role);
        }
        let known = self.images.stand_ins.textures.get(&(dimension, format, role, samples)).cloned();
        let is_new = known.is_none();
        let image = known.map_or_else(|| self.new_stand_in(dimension, stored, role, samples), Ok)?;
        if is_new || role == Role::Stored {
            self.fill_image(&image, image.format.aspects(), [0.0; 4])?;
            self.images.stand_ins.textures.insert((dimension, format, role, samples), image.clone());
        }
        let mut viewpoint =
            Viewpoint { storage: role != Role::Sampled, ..Viewpoint::plain(dimension, image.format.aspects()) };
        if role == Role::Sampled && viewpoint.aspect == Aspects::COLOR {
            viewpoint.swizzle[3] = Swizzle::One;
        }
        image.view(viewpoint)
    }

    fn new_stand_in(&self, dimension: Dimension, format: StoredFormat, role: Role, samples: u32) -> Result<Image> {
        let capabilities = &self.device.capabilities;
        let can_view = !is_multisample(dimension) || capabilities.has(Features::MULTISAMPLE_VIEWS);
        mgl_state::require!(can_view, InvalidOperation, "the device cannot sample multisample textures");
        let counts = if is_multisample(dimension) { sample_counts(capabilities, format.gl) } else { 0 };
        let samples = supported_samples(counts, samples).or(supported_samples(counts, 1));
        let shape = Shape {
            dimension,
            size: [1, 1, if matches!(dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 }],
            levels: 1,
            samples: samples.unwrap_or(1),
            uses: if role == Role::Sampled { TextureUses::empty() } else { TextureUses::STORAGE },
        };
        Ok(Storage::new(&self.device, format, shape)?.level(0))
    }

    fn stand_in_buffer(&mut self, format: hal::Format, role: Role) -> Result<hal::View> {
        let bytes = format.block_bytes() as usize;
        if let Some(known) = self.images.stand_ins.buffers.get(&(format, role)) {
            if role == Role::Stored {
                let (buffer, zeros) = (known.storage.handle, &[0; 16][..bytes]);
                self.device.check(self.queue.write_buffer(buffer, 0, zeros, hal::WriteMode::Discard))?;
            }
            return Ok(known.view);
        }
        let storage = Arc::new(BufferStorage::new(&self.device, bytes, hal::BufferUses::empty())?);
        let view = BufferView::new(&self.device, storage, 0..bytes, format)?;
        Ok(self.images.stand_ins.buffers.entry((format, role)).or_insert(view).view)
    }
}
