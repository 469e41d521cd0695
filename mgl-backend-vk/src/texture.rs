//! Textures, and the views through which shaders and passes see textures and buffers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;
use mgl_hal::{
    Aspects, BufferRange, Dimension, Features, Format, FormatUses, Result, Swizzle, Target, TextureDesc, TextureUses,
    ViewDesc,
};

use crate::buffer::Buffer;
use crate::convert;
use crate::error::During;
use crate::gpu::{Gpu, Owned};
use crate::memory::Memory;

pub struct Texture {
    pub image: vk::Image,
    pub desc: TextureDesc,
    /// How many queues have used it.
    pub users: AtomicU32,
    /// A swapchain's images have none.
    backing: Option<(Owned<vk::Image>, Memory)>,
}

impl Texture {
    pub fn new(gpu: &Arc<Gpu>, desc: &TextureDesc) -> Result<Self> {
        let is_volume = desc.dimension == Dimension::D3;
        let [width, height, depth] = desc.size;
        let pair = convert::srgb_pair(desc.format);
        let pair = pair.map(|pair| pair.map(convert::format));
        let mut info = vk::ImageCreateInfo::default()
            .flags(create_flags(gpu, desc, pair.is_some()))
            .image_type(if is_volume { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(convert::format(desc.format))
            .extent(convert::extent([width, height, if is_volume { depth } else { 1 }]))
            .array_layers(if is_volume { 1 } else { depth })
            .mip_levels(desc.levels)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(usage(gpu, desc));
        // Naming the only two formats lets a device keep the image compressed.
        let mut list = vk::ImageFormatListCreateInfo::default();
        if let Some(pair) = &pair
            && gpu.has_format_lists
            && !desc.uses.intersects(TextureUses::REINTERPRET | TextureUses::STORAGE)
        {
            list = list.view_formats(pair);
            info = info.push_next(&mut list);
        }
        let bytes = u128::from(width)
            * u128::from(height)
            * u128::from(depth)
            * u128::from(desc.format.block_bytes() * desc.samples);
        if bytes / u128::from(desc.format.block_edge().pow(2))
            > gpu.physical.allocation.max_memory_allocation_size.into()
        {
            // Some drivers overflow while they lay such an image out.
            Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).during("making a texture")?;
        }
        // SAFETY: core keeps to the formats and limits that the adapter gave.
        let image = gpu.own("making a texture", |device| unsafe { device.create_image(&info, None) })?;
        let memory = Memory::for_image(gpu, &image)?;
        Ok(Self { image: image.raw, desc: *desc, users: AtomicU32::new(0), backing: Some((image, memory)) })
    }

    /// A swapchain's image, whose layout presentation manages.
    pub fn borrowed(image: vk::Image, desc: TextureDesc) -> Self {
        Self { image, desc, users: AtomicU32::new(0), backing: None }
    }

    pub fn is_borrowed(&self) -> bool {
        self.backing.is_none()
    }

    pub fn is_shared(&self) -> bool {
        self.users.load(Ordering::Acquire) > 1
    }

    pub fn bytes(&self) -> u64 {
        self.backing.as_ref().map_or(0, |backing| backing.1.size())
    }

    pub fn is_volume(&self) -> bool {
        self.desc.dimension == Dimension::D3
    }

    /// Width, height, and slices or layers.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.desc.size;
        let halved = |size: u32| (size >> level).max(1);
        [halved(width), halved(height), if self.is_volume() { halved(depth) } else { depth }]
    }

    pub fn levels(&self, first: u32, count: u32) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(convert::aspects(self.desc.format.aspects()))
            .base_mip_level(first)
            .level_count(count)
            .layer_count(if self.is_volume() { 1 } else { self.desc.size[2] })
    }

    /// A box as Vulkan's copies name it: the third coordinate is a slice of a volume, and a layer of anything else.
    pub fn locate(
        &self,
        level: u32,
        aspects: Aspects,
        mut origin: [u32; 3],
        mut size: [u32; 3],
    ) -> (vk::ImageSubresourceLayers, vk::Offset3D, vk::Extent3D) {
        let mut layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(convert::aspects(aspects))
            .mip_level(level)
            .layer_count(1);
        if !self.is_volume() {
            layers.base_array_layer = std::mem::replace(&mut origin[2], 0);
            layers.layer_count = std::mem::replace(&mut size[2], 1);
        }
        (layers, convert::offset(origin), convert::extent(size))
    }

    /// A change of the whole image's layout that orders every access.
    pub fn transition(&self, old: vk::ImageLayout, new: vk::ImageLayout) -> vk::ImageMemoryBarrier<'static> {
        vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(old)
            .new_layout(new)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(self.image)
            .subresource_range(self.levels(0, self.desc.levels))
    }

    pub fn target_view(&self, gpu: &Arc<Gpu>, target: &Target, layers: u32) -> Result<Owned<vk::ImageView>> {
        let range = self.levels(target.level, 1).base_array_layer(target.first_layer).layer_count(layers);
        let info = vk::ImageViewCreateInfo::default()
            .view_type(if layers > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D })
            .format(convert::format(target.format))
            .subresource_range(range);
        self.view(gpu, info, convert::target_usage(target.format))
    }

    /// A view has one usage, since its format may not allow all of the image's.
    fn view(
        &self,
        gpu: &Arc<Gpu>,
        info: vk::ImageViewCreateInfo<'_>,
        usage: vk::ImageUsageFlags,
    ) -> Result<Owned<vk::ImageView>> {
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(usage);
        let info = info.image(self.image).push_next(&mut usage);
        // SAFETY: core keeps a view inside its texture and that texture's uses.
        gpu.own("making a texture view", |device| unsafe { device.create_image_view(&info, None) })
    }
}

fn usage(gpu: &Gpu, desc: &TextureDesc) -> vk::ImageUsageFlags {
    let mut usage = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
    // Presentation samples its frame, whatever that was made for.
    if desc.uses.contains(TextureUses::SAMPLE) || gpu.capabilities.format(desc.format).uses.contains(FormatUses::SAMPLE)
    {
        usage |= vk::ImageUsageFlags::SAMPLED;
    }
    if desc.uses.contains(TextureUses::RENDER) {
        usage |= convert::target_usage(desc.format);
    }
    if desc.uses.contains(TextureUses::STORAGE) {
        usage |= vk::ImageUsageFlags::STORAGE;
    }
    usage
}

fn create_flags(gpu: &Gpu, desc: &TextureDesc, has_twin: bool) -> vk::ImageCreateFlags {
    use vk::ImageCreateFlags as Flags;
    let [width, height, layers] = desc.size;
    let (stored, rendered) = (desc.uses.contains(TextureUses::STORAGE), desc.uses.contains(TextureUses::RENDER));
    let reinterpreted = desc.uses.contains(TextureUses::REINTERPRET);
    let own_uses = gpu.capabilities.format(desc.format).uses;
    let borrows_usage =
        stored && !own_uses.contains(FormatUses::STORAGE) || rendered && !own_uses.contains(FormatUses::RENDER);
    let fits_cube = width == height && layers >= 6 && width <= gpu.limits().max_image_dimension_cube;
    let is_cube = match desc.dimension {
        Dimension::Cube | Dimension::CubeArray => true,
        Dimension::D2Array => reinterpreted && fits_cube,
        _ => false,
    };
    let is_volume = desc.dimension == Dimension::D3;
    let flags = [
        (Flags::MUTABLE_FORMAT, desc.format.aspects() == Aspects::COLOR && (has_twin || stored || reinterpreted)),
        (Flags::EXTENDED_USAGE, borrows_usage),
        (Flags::CUBE_COMPATIBLE, is_cube),
        (Flags::TYPE_2D_ARRAY_COMPATIBLE, is_volume && rendered),
        (Flags::TYPE_2D_VIEW_COMPATIBLE_EXT, is_volume && stored && gpu.has(Features::SLICE_IMAGES)),
    ];
    flags.into_iter().filter(|flag| flag.1).fold(Flags::empty(), |all, flag| all | flag.0)
}

/// Each holds what it shows, which must outlive it.
pub enum View {
    Texture { raw: Owned<vk::ImageView>, texture: mgl_hal::Texture, _owner: Arc<Texture> },
    Buffer { raw: Owned<vk::BufferView>, range: BufferRange, _alias: Option<Owned<vk::Buffer>>, _owner: Arc<Buffer> },
}

impl View {
    pub fn of_texture(gpu: &Arc<Gpu>, texture: Arc<Texture>, desc: &ViewDesc) -> Result<Self> {
        let view_type = match desc.dimension {
            Dimension::D2 | Dimension::D2Multisample | Dimension::Buffer => vk::ImageViewType::TYPE_2D,
            Dimension::D2Array | Dimension::D2MultisampleArray => vk::ImageViewType::TYPE_2D_ARRAY,
            Dimension::D3 => vk::ImageViewType::TYPE_3D,
            Dimension::Cube => vk::ImageViewType::CUBE,
            Dimension::CubeArray => vk::ImageViewType::CUBE_ARRAY,
        };
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| match desc.swizzle[channel] {
            own if own == Swizzle::IDENTITY[channel] => vk::ComponentSwizzle::IDENTITY,
            Swizzle::Red => vk::ComponentSwizzle::R,
            Swizzle::Green => vk::ComponentSwizzle::G,
            Swizzle::Blue => vk::ComponentSwizzle::B,
            Swizzle::Alpha => vk::ComponentSwizzle::A,
            Swizzle::Zero => vk::ComponentSwizzle::ZERO,
            Swizzle::One => vk::ComponentSwizzle::ONE,
        });
        let range = texture.levels(desc.first_level, desc.levels).aspect_mask(convert::aspects(desc.aspect));
        let info = vk::ImageViewCreateInfo::default()
            .view_type(view_type)
            .format(convert::format(desc.format))
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(range.base_array_layer(desc.first_layer).layer_count(desc.layers));
        let usage = if desc.storage { vk::ImageUsageFlags::STORAGE } else { vk::ImageUsageFlags::SAMPLED };
        Ok(Self::Texture { raw: texture.view(gpu, info, usage)?, texture: desc.texture, _owner: texture })
    }

    pub fn of_buffer(gpu: &Arc<Gpu>, buffer: Arc<Buffer>, range: &BufferRange, format: Format) -> Result<Self> {
        let place = buffer.pin().at(range.offset);
        let texel = u64::from(format.block_bytes());
        let texels = (range.size / texel).min(gpu.limits().max_texel_buffer_elements.into());
        let is_storable = gpu.capabilities.format(format).uses.contains(FormatUses::BUFFER_STORAGE);
        let alias = (!is_storable).then(|| buffer.storage.lock().current_block().sampled_alias()).transpose()?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(alias.as_ref().map_or(place.buffer, |alias| alias.raw))
            .format(convert::format(format))
            .offset(place.offset)
            .range(texels * texel);
        // SAFETY: core keeps the range inside the buffer.
        let raw = gpu.own("making a buffer view", |device| unsafe { device.create_buffer_view(&info, None) })?;
        Ok(Self::Buffer { raw, range: *range, _alias: alias, _owner: buffer })
    }
}
