//! Textures, renderbuffers and framebuffers, and the machinery that moves texels.
//!
//! There are three layers. A [`Storage`] is one device texture. An [`Image`] is a box in one level of a storage, seen
//! in some format. Every transfer (`upload`, `download`, `copy`, `blit`, `clear`) works on images and knows no GL
//! object: each takes the device's own way if there is one, and otherwise builds on the others, down to an internal
//! draw. GL's objects (`texture`, `framebuffer`, `window`) only hold images, and `sampling`, `image_units` and
//! `targets` turn what is bound into what a draw needs.

mod alias;
mod blending;
pub(crate) mod blit;
mod buffer_copy;
mod buffer_texture;
pub(crate) mod clear;
mod client_memory;
mod copy;
mod copy_draw;
mod device_samplers;
mod download;
mod formats;
pub(crate) mod framebuffer;
mod image_units;
mod internal_draw;
mod joint;
mod levels;
mod mipmap;
mod reach;
mod repack;
pub(crate) mod sampler;
mod sampling;
mod stand_in;
pub(crate) mod storage;
mod targets;
pub(crate) mod texture;
mod tiles;
mod upload;
mod window;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use mgl_state::pixels::{PixelStore, PixelTransfer};
use mgl_state::texture::{SamplerState, TextureTarget};

pub(crate) use self::formats::{StoredFormat, aspects_of, sample_counts, supported_samples};
use self::framebuffer::{FramebufferObject, RenderbufferObject};
pub(crate) use self::image_units::{ImageUnit, ResolvedImage};
use self::sampler::SamplerObject;
pub(crate) use self::sampling::{TextureNeeds, UnitReader};
pub(crate) use self::storage::{Image, Storage};
pub(crate) use self::targets::{ColorTarget, DrawTargets};
use self::texture::{TextureData, TextureObject};
pub(crate) use self::window::{DefaultFramebuffer, front_and_back};
use crate::Framebuffer;
use crate::context::Device;
use crate::objects::{NameTable, SharedNames, SharedTable};

/// A number that no other state of any texture or sampler has had. Caches key on it, and so need no invalidation.
struct Stamp(AtomicU64);

impl Stamp {
    fn next() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    fn new() -> Self {
        Self(AtomicU64::new(Self::next()))
    }

    #[inline]
    fn get(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }

    fn advance(&self) {
        self.0.store(Self::next(), Ordering::Release);
    }
}

/// The image objects of a share group.
#[derive(Default)]
pub(crate) struct SharedImages {
    textures: Arc<SharedTable<TextureObject>>,
    samplers: Arc<SharedTable<SamplerObject>>,
    renderbuffers: Arc<SharedTable<RenderbufferObject>>,
    aliases_made: Arc<AtomicU64>,
}

/// One texture of each target, by [`TextureTarget::index`].
type EachTarget = [Arc<TextureObject>; TextureTarget::COUNT];

/// What is bound to a texture unit.
#[derive(Clone)]
pub(crate) struct TextureUnit {
    pub textures: EachTarget,
    pub sampler: Option<Arc<SamplerObject>>,
    pub lod_bias: f32,
}

impl TextureUnit {
    /// The stamps of one target's texture and of the sampler.
    #[inline]
    pub fn stamps(&self, target: usize) -> [u64; 2] {
        [self.textures[target].stamp.get(), self.sampler.as_ref().map_or(0, |sampler| sampler.stamp.get())]
    }

    /// How one of its textures is sampled.
    pub fn sampler_state(&self, texture: &TextureData) -> SamplerState {
        self.sampler.as_ref().map_or(texture.parameters.sampler, |sampler| *sampler.state.lock())
    }
}

/// One of the two framebuffer bindings.
#[derive(Default)]
pub(crate) struct FramebufferBinding {
    pub object: Option<Framebuffer>,
    /// What is used while no object is bound.
    pub window: Option<Arc<DefaultFramebuffer>>,
}

/// A context's state that is about images.
pub(crate) struct ImageState {
    pub textures: SharedNames<TextureObject>,
    pub samplers: SharedNames<SamplerObject>,
    pub renderbuffers: SharedNames<RenderbufferObject>,
    pub framebuffers: NameTable<FramebufferObject>,
    pub default_textures: EachTarget,
    pub proxies: EachTarget,
    pub units: Vec<TextureUnit>,
    pub active_unit: u32,
    pub image_units: Vec<ImageUnit>,
    pub renderbuffer: Option<Arc<RenderbufferObject>>,
    pub draw: FramebufferBinding,
    pub read: FramebufferBinding,
    /// The draw and read buffers of the default framebuffer. Nothing is ever attached to it.
    pub default_framebuffer: FramebufferObject,
    /// Whether this context has had a default framebuffer, whose kind chose the first draw and read buffer.
    had_window: bool,
    /// Whether the front buffer was written since it was last shown.
    front_drawn: bool,
    pub pack: PixelStore,
    pub unpack: PixelStore,
    pub transfer: PixelTransfer,
    pub clear_color: [f32; 4],
    pub clear_depth: f64,
    pub clear_stencil: i32,
    resolved: sampling::ResolvedTextures,
    resolved_images: image_units::ResolvedImages,
    /// How often a buffer may have got other storage. What is resolved to a buffer's view depends on it.
    pub buffer_changes: u64,
    /// How many aliases the share group has made, and how many it had when the caches were last cleared.
    aliases_made: (Arc<AtomicU64>, u64),
    device_samplers: device_samplers::DeviceSamplers,
    stand_ins: stand_in::StandIns,
    unpacker: upload::Unpacker,
    /// The memory in which the shader of an internal draw is put together.
    pass_source: String,
    drawn: Vec<reach::Drawn>,
    /// The colour targets that blending may have taken out of their GL format's range, a bit for each.
    unclamped: u8,
    /// What shaders that blend read in place of each colour target.
    target_copies: [Option<Image>; mgl_hal::MAX_COLOR_TARGETS],
    /// The copies of buffers that shaders may have stored to.
    stored_buffers: Vec<buffer_copy::StoredBuffer>,
    /// Whether this context has met an alias, so that a change of targets can change what is sampled.
    has_aliases: bool,
}

impl ImageState {
    pub fn new(device: &Arc<Device>, shared: &SharedImages, compatibility: bool) -> Self {
        let each_target =
            || std::array::from_fn(|index| Arc::new(TextureObject::new(0, TextureTarget::ALL[index], compatibility)));
        let default_textures: EachTarget = each_target();
        let unit = TextureUnit { textures: default_textures.clone(), sampler: None, lod_bias: 0.0 };
        Self {
            textures: SharedNames::new(&shared.textures),
            samplers: SharedNames::new(&shared.samplers),
            renderbuffers: SharedNames::new(&shared.renderbuffers),
            framebuffers: NameTable::default(),
            default_textures,
            proxies: each_target(),
            units: vec![unit; device.limits.max_combined_texture_image_units as usize],
            active_unit: 0,
            image_units: vec![ImageUnit::default(); device.limits.max_image_units as usize],
            renderbuffer: None,
            draw: FramebufferBinding::default(),
            read: FramebufferBinding::default(),
            default_framebuffer: FramebufferObject::with_buffer(crate::ColorBuffer::None),
            had_window: false,
            front_drawn: false,
            pack: PixelStore::default(),
            unpack: PixelStore::default(),
            transfer: PixelTransfer::default(),
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            clear_stencil: 0,
            resolved: sampling::ResolvedTextures::new(),
            resolved_images: Default::default(),
            buffer_changes: 0,
            aliases_made: (shared.aliases_made.clone(), 0),
            device_samplers: Default::default(),
            stand_ins: stand_in::StandIns::default(),
            unpacker: Default::default(),
            pass_source: String::new(),
            drawn: Vec::new(),
            unclamped: 0,
            target_copies: Default::default(),
            stored_buffers: Vec::new(),
            has_aliases: false,
        }
    }

    /// Forgets what was resolved if a storage has got an alias, since every use must then reach it anew.
    fn follow_aliases(&mut self) {
        let made = self.aliases_made.0.load(Ordering::Relaxed);
        if std::mem::replace(&mut self.aliases_made.1, made) != made {
            self.has_aliases = true;
            self.resolved.clear();
            self.resolved_images = Default::default();
        }
    }

    /// Lets go of what another context may have deleted or replaced.
    pub fn forget_deleted(&mut self) {
        self.buffer_changes += 1;
        self.follow_aliases();
        self.textures.forget_deleted();
        self.samplers.forget_deleted();
        self.renderbuffers.forget_deleted();
    }
}
