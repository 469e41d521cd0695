//! A device's texture, and a box of texels in one.
//!
//! Sizes here are the device's: layers and faces are always the third coordinate, even for a 1D array.

use std::sync::Arc;

use mgl_hal::{self as hal, Aspects, Dimension, Features, FormatUses, TextureUses};
use mgl_state::{Result, require};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::StoredFormat;
use super::alias::Aliases;
use super::formats::is_multisample;
use crate::context::Device;

/// The size of a level that is `levels` above one of `size`.
pub(crate) fn minify(dimension: Dimension, [width, height, depth]: [u32; 3], levels: u32) -> [u32; 3] {
    let halve = |size: u32| size.checked_shr(levels).unwrap_or(0).max(1);
    [halve(width), halve(height), if dimension == Dimension::D3 { halve(depth) } else { depth }]
}

/// How many levels a full chain has that starts at `size`.
pub(crate) fn chain_length(dimension: Dimension, [width, height, depth]: [u32; 3]) -> u32 {
    width.max(height).max(if dimension == Dimension::D3 { depth } else { 1 }).max(1).ilog2() + 1
}

/// All of a storage but its format.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub dimension: Dimension,
    pub size: [u32; 3],
    pub levels: u32,
    pub samples: u32,
    /// What it is for, beyond sampling and rendering.
    pub uses: TextureUses,
}

impl Shape {
    /// One level of a 2D texture.
    pub fn plane([width, height]: [u32; 2], samples: u32) -> Self {
        let dimension = if samples > 1 { Dimension::D2Multisample } else { Dimension::D2 };
        Self { dimension, size: [width, height, 1], levels: 1, samples: samples.max(1), uses: TextureUses::empty() }
    }

    /// One level of a 2D texture, or of an array if it is `layered`.
    pub fn layers(size: [u32; 3], samples: u32, layered: bool) -> Self {
        let plane = Self { size, ..Self::plane([1; 2], samples) };
        let array = if samples > 1 { Dimension::D2MultisampleArray } else { Dimension::D2Array };
        if layered { Self { dimension: array, ..plane } } else { plane }
    }

    /// Whether level 0 is small enough to be worth asking the device for.
    pub fn fits_memory(&self, device: &Device, format: hal::Format) -> bool {
        let texels = self.size.iter().map(|&size| u128::from(size)).product::<u128>() * u128::from(self.samples);
        let bytes = texels * u128::from(format.block_bytes()) / u128::from(format.block_edge().pow(2));
        bytes <= device.capabilities.limits.buffer_size.max(1 << 30).into()
    }
}

/// A device's texture, which is destroyed with its views when this is dropped. Its shape never changes.
pub(crate) struct Storage {
    device: Arc<Device>,
    pub handle: hal::Texture,
    pub format: StoredFormat,
    /// Its `uses` are all that it has.
    pub shape: Shape,
    views: Mutex<FxHashMap<hal::ViewDesc, hal::View>>,
    /// Each level's compressed blocks, where the device cannot give them back. A level is empty until it is written.
    pub(super) blocks: Option<Mutex<Vec<Vec<u8>>>>,
    pub(super) aliases: Aliases,
    /// The layers of a multisample array, on a device that has none. `handle` is then the first's.
    slices: Vec<Arc<Storage>>,
}

impl Storage {
    pub fn new(device: &Arc<Device>, format: StoredFormat, mut shape: Shape) -> Result<Arc<Self>> {
        let capabilities = &device.capabilities;
        let [width, height, depth] = shape.size;
        let fits = shape.fits_memory(device, format.device);
        require!(fits, OutOfMemory, "{width}x{height}x{depth} texels of {} are too many for the device", format.gl);
        let has_samples = shape.samples == 1 || capabilities.format(format.device).sample_counts & shape.samples != 0;
        require!(has_samples, InvalidOperation, "the device has no {} with {} samples", format.gl, shape.samples);
        if shape.dimension == Dimension::D2MultisampleArray && !capabilities.has(Features::MULTISAMPLE_ARRAYS) {
            return Self::in_slices(device, format, shape);
        }
        if shape.dimension == Dimension::CubeArray && !capabilities.has(Features::CUBE_ARRAYS) {
            shape.dimension = Dimension::D2Array;
        }

        let support = capabilities.format(format.device).uses;
        let single_or = |feature| !is_multisample(shape.dimension) || capabilities.has(feature);
        let mut possible = TextureUses::empty();
        possible
            .set(TextureUses::SAMPLE, support.contains(FormatUses::SAMPLE) && single_or(Features::MULTISAMPLE_VIEWS));
        possible.set(TextureUses::RENDER, support.contains(FormatUses::RENDER));
        possible.set(
            TextureUses::STORAGE,
            support.contains(FormatUses::STORAGE) && single_or(Features::MULTISAMPLE_IMAGES),
        );
        possible.set(TextureUses::REINTERPRET, capabilities.has(Features::TEXTURE_VIEWS));
        shape.uses = (shape.uses | TextureUses::SAMPLE | TextureUses::RENDER) & possible;

        let Shape { dimension, size, levels, samples, uses } = shape;
        let desc = hal::TextureDesc { dimension, format: format.device, size, levels, samples, uses };
        let handle = device.check(device.hal.create_texture(&desc))?;
        let gives_blocks = format.device.is_compressed()
            && (support.contains(FormatUses::READ) || capabilities.has(Features::COPY_TEXTURE));
        let keeps_blocks = format.gl.compression().is_some() && !gives_blocks;
        let blocks = keeps_blocks.then(|| Mutex::new(vec![Vec::new(); levels as usize]));
        let (views, aliases, slices) = Default::default();
        Ok(Arc::new(Self { device: device.clone(), handle, format, shape, views, blocks, aliases, slices }))
    }

    fn in_slices(device: &Arc<Device>, format: StoredFormat, shape: Shape) -> Result<Arc<Self>> {
        let [width, height, layers] = shape.size;
        let slice = Shape { dimension: Dimension::D2Multisample, size: [width, height, 1], ..shape };
        let slices = (0..layers.max(1)).map(|_| Self::new(device, format, slice)).collect::<Result<Vec<_>>>()?;
        let (handle, shape) = (slices[0].handle, Shape { uses: slices[0].shape.uses, ..shape });
        let (views, aliases) = (Mutex::default(), Aliases::always());
        Ok(Arc::new(Self { device: device.clone(), handle, format, shape, views, blocks: None, aliases, slices }))
    }

    /// Whether each layer is a device texture of its own, so that a use can reach only one.
    #[inline]
    pub fn is_sliced(&self) -> bool {
        !self.slices.is_empty()
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        minify(self.shape.dimension, self.shape.size, level)
    }

    /// All of one level, in the storage's own format.
    pub fn level(self: &Arc<Self>, level: u32) -> Image {
        Image { storage: self.clone(), format: self.format, level, origin: [0; 3], size: self.level_size(level) }
    }

    /// Whether the device can do this with its format.
    pub fn supports(&self, uses: FormatUses) -> bool {
        self.device.capabilities.format(self.format.device).uses.contains(uses)
    }

    fn view(&self, desc: &hal::ViewDesc) -> Result<hal::View> {
        let mut views = self.views.lock();
        if let Some(&view) = views.get(desc) {
            return Ok(view);
        }
        let view = self.device.check(self.device.hal.create_view(desc))?;
        views.insert(*desc, view);
        Ok(view)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        for &view in self.views.get_mut().values() {
            self.device.hal.destroy_view(view);
        }
        if !self.is_sliced() {
            self.device.hal.destroy_texture(self.handle);
        }
    }
}

/// How a shader sees an [`Image`] and the levels above it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Viewpoint {
    pub dimension: Dimension,
    pub levels: u32,
    pub aspect: Aspects,
    pub swizzle: [hal::Swizzle; 4],
    pub storage: bool,
}

impl Viewpoint {
    /// Sampling one level as it is.
    pub fn plain(dimension: Dimension, aspect: Aspects) -> Self {
        Self { dimension, levels: 1, aspect, swizzle: hal::Swizzle::IDENTITY, storage: false }
    }
}

/// A box in one level of a storage, seen in some format. It is never empty.
#[derive(Clone)]
pub(crate) struct Image {
    pub storage: Arc<Storage>,
    /// It differs from the storage's in a view, and where the sRGB curve is switched off.
    pub format: StoredFormat,
    pub level: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

impl Image {
    /// A new 2D image.
    pub fn plane(device: &Arc<Device>, format: StoredFormat, size: [u32; 2], samples: u32) -> Result<Self> {
        Ok(Storage::new(device, format, Shape::plane(size, samples))?.level(0))
    }

    /// A box inside this one.
    pub fn part(&self, offset: [u32; 3], size: [u32; 3]) -> Self {
        self.clone().into_part(offset, size)
    }

    #[inline]
    pub fn into_part(self, offset: [u32; 3], size: [u32; 3]) -> Self {
        Self { origin: std::array::from_fn(|axis| self.origin[axis] + offset[axis]), size, ..self }
    }

    /// Some of its layers.
    pub fn layers(&self, first: u32, count: u32) -> Self {
        self.part([0, 0, first], [self.size[0], self.size[1], count])
    }

    /// Each of its layers.
    pub fn each_layer(&self) -> impl Iterator<Item = Self> {
        (0..self.size[2]).map(|layer| self.layers(layer, 1))
    }

    /// Its first layer in that layer's own storage, if it has one; otherwise itself.
    pub(super) fn sliced(&self) -> Self {
        let [x, y, layer] = self.origin;
        match self.storage.slices.get(layer as usize) {
            Some(slice) => slice.level(0).part([x, y, 0], [self.size[0], self.size[1], 1]).seen_as(self.format),
            None => self.clone(),
        }
    }

    pub fn seen_as(&self, format: StoredFormat) -> Self {
        Self { format, ..self.clone() }
    }

    /// The same texels without the sRGB curve.
    pub fn linear(&self) -> Self {
        self.seen_as(self.format.linear())
    }

    pub fn width_and_height(&self) -> [u32; 2] {
        [self.size[0], self.size[1]]
    }

    pub fn samples(&self) -> u32 {
        self.storage.shape.samples
    }

    /// Whether the two have a layer in common.
    pub fn shares_layer(&self, other: &Self) -> bool {
        let overlap =
            self.origin[2] < other.origin[2] + other.size[2] && other.origin[2] < self.origin[2] + self.size[2];
        Arc::ptr_eq(&self.storage, &other.storage) && self.level == other.level && overlap
    }

    pub fn rect(&self) -> hal::Rect {
        hal::Rect { x: self.origin[0], y: self.origin[1], width: self.size[0], height: self.size[1] }
    }

    pub fn region(&self, aspects: Aspects) -> hal::TextureRegion {
        let Self { level, origin, size, .. } = *self;
        hal::TextureRegion { texture: self.storage.handle, level, aspects, origin, size }
    }

    pub(super) fn target(&self, layered: bool) -> hal::Target {
        let texture = Some(self.storage.handle);
        hal::Target { texture, format: self.format.device, level: self.level, first_layer: self.origin[2], layered }
    }

    /// The targets of a draw to its first layer alone.
    pub(super) fn targets(&self) -> hal::Targets {
        let [width, height, _] = self.storage.level_size(self.level);
        let mut targets = hal::Targets { width, height, layers: 1, samples: self.samples(), ..Default::default() };
        let is_color = self.format.gl.base().is_color();
        *(if is_color { &mut targets.colors[0] } else { &mut targets.depth_stencil }) = self.target(false);
        targets
    }

    pub(super) fn view(&self, viewpoint: Viewpoint) -> Result<hal::View> {
        let Viewpoint { dimension, levels, aspect, swizzle, storage } = viewpoint;
        let (first_layer, layers) = if dimension == Dimension::D3 { (0, 1) } else { (self.origin[2], self.size[2]) };
        self.storage.view(&hal::ViewDesc {
            texture: self.storage.handle,
            dimension,
            format: self.format.device,
            aspect,
            first_level: self.level,
            levels,
            first_layer,
            layers,
            swizzle,
            storage,
        })
    }
}
