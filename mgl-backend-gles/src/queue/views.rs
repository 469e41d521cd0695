//! Views.
//!
//! A view of a whole texture is the texture itself. Any other is a host texture view or, where the host has none, the
//! texture itself with its levels, swizzle and aspect set for the view whenever that is bound.

use std::sync::atomic::Ordering;

use mgl_hal::*;

use super::GlesQueue;
use super::samplers::Sampling;
use crate::gl::{Gl, Kind};
use crate::objects::{self, Viewed};
use crate::{enums, formats};

/// How a view is bound.
#[derive(Clone, Copy, Default)]
pub(super) struct Served {
    /// 0 until its first use.
    pub(super) name: u32,
    pub(super) target: u32,
    /// The texture, if `name` is its own host object.
    pub(super) texture: Option<Texture>,
    pub(super) sampling: Sampling,
    /// Whether the texture must be given `parameters` to serve as the view.
    pub(super) by_parameters: bool,
    parameters: Parameters,
}

/// What a texture's parameters can say of a view. All zeros is the whole texture, as it starts.
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Parameters {
    first_level: u8,
    /// At the end of the chain.
    dropped_levels: u8,
    stencil: u16,
    /// Each is its [`Swizzle`] xor its own channel.
    swizzle: [u8; 4],
}

impl Parameters {
    fn of(texture: &TextureDesc, view: &ViewDesc) -> Self {
        Self {
            first_level: view.first_level as u8,
            dropped_levels: texture.levels.saturating_sub(view.first_level + view.levels) as u8,
            stencil: u16::from(view.aspect == Aspects::STENCIL && texture.format != Format::Stencil8),
            swizzle: [0, 1, 2, 3].map(|channel| view.swizzle[channel] as u8 ^ channel as u8),
        }
    }

    /// Sets those of the bound texture that differ from `old`.
    fn set(self, gl: &Gl, target: u32, levels: u32, old: Self) {
        use Swizzle::*;
        if self.first_level != old.first_level {
            gl.TexParameteri(target, glow::TEXTURE_BASE_LEVEL, self.first_level.into());
        }
        if self.dropped_levels != old.dropped_levels {
            gl.TexParameteri(target, glow::TEXTURE_MAX_LEVEL, levels - 1 - u32::from(self.dropped_levels));
        }
        if self.stencil != old.stencil {
            let mode = if self.stencil != 0 { glow::STENCIL_INDEX } else { glow::DEPTH_COMPONENT };
            gl.TexParameteri(target, glow::DEPTH_STENCIL_TEXTURE_MODE, mode);
        }
        for channel in (0..4).filter(|&channel| self.swizzle[channel] != old.swizzle[channel]) {
            let source = [Red, Green, Blue, Alpha, Zero, One][usize::from(self.swizzle[channel]) ^ channel];
            gl.TexParameteri(target, glow::TEXTURE_SWIZZLE_R + channel as u32, enums::swizzle(source));
        }
    }
}

fn is_one_layer(view: &ViewDesc) -> bool {
    matches!(view.dimension, Dimension::D2 | Dimension::D2Multisample)
}

impl GlesQueue {
    #[inline(always)]
    pub(super) fn serve(&mut self, view: View) -> Result<Served> {
        loop {
            match self.views.cached(view) {
                Some(entry) if entry.local.name != 0 => return Ok(entry.local),
                _ => self.serve_first(view)?,
            }
        }
    }

    #[cold]
    fn serve_first(&mut self, handle: View) -> Result<()> {
        let view = self.views.get(&self.shared.views, handle)?.shared.clone();
        let served = match &view.of {
            Viewed::Texture(_, desc) => self.serve_texture(&view, desc)?,
            Viewed::Buffer(range, format) => {
                let (gl, target, buffer) = (self.gl, glow::TEXTURE_BUFFER, self.buffer_name(range.buffer)?);
                let fill = |name| {
                    self.borrow_unit(target, name, None);
                    let format = formats::host(*format).internal;
                    gl.TexBufferRange(target, format, buffer, range.offset as isize, range.size as isize);
                    Ok(())
                };
                Served {
                    name: view.name.get_or_make(|| gl.allocate(Kind::Texture, fill))?,
                    target,
                    ..Served::default()
                }
            }
        };
        self.views.get(&self.shared.views, handle)?.local = served;
        Ok(())
    }

    fn serve_texture(&mut self, view: &objects::View, desc: &ViewDesc) -> Result<Served> {
        let texture = self.texture(desc.texture)?;
        let (own, parameters) = (texture.desc, Parameters::of(&texture.desc, desc));
        let is_whole = desc.dimension == own.dimension && desc.layers == texture.layers();
        let needs_view = if desc.storage {
            // An image unit picks a level, a layer and a format by itself, but only from a texture that can be one.
            let is_storable = self.shared.capabilities.format(own.format).uses.contains(FormatUses::STORAGE);
            !(is_whole || is_one_layer(desc)) || !is_storable
        } else {
            !is_whole || desc.format != own.format || parameters != Parameters::default()
        };
        let has_views = self.features.contains(Features::TEXTURE_VIEWS);
        let (name, target) = (texture.name.get(), enums::target(own.dimension));
        let mut served = Served { name, target, texture: Some(desc.texture), parameters, ..Served::default() };
        served.sampling.set(Sampling::NEAREST, !self.filters(desc));
        if !has_views {
            served.by_parameters = true;
            served
                .sampling
                .set(Sampling::SKIP_DECODE, own.format.encoding() == Encoding::Srgb && desc.format != own.format);
        } else if needs_view {
            // A slice of a 3D texture is picked by the image unit too.
            let desc = if own.dimension == Dimension::D3 {
                ViewDesc { dimension: own.dimension, first_layer: 0, layers: 1, ..*desc }
            } else {
                *desc
            };
            (served.target, served.texture) = (enums::target(desc.dimension), None);
            served.name = view.name.get_or_make(|| {
                let name = self.make_view(&texture, &desc)?;
                self.borrow_unit(served.target, name, None);
                self.set_nearest(desc.dimension);
                let rest = Parameters { first_level: 0, dropped_levels: 0, ..parameters };
                rest.set(&self.gl, served.target, desc.levels, Parameters::default());
                Ok(name)
            })?;
        }
        Ok(served)
    }

    /// Whether a linear filter with no comparison leaves the view complete.
    fn filters(&self, view: &ViewDesc) -> bool {
        match view.aspect {
            Aspects::STENCIL => false,
            Aspects::DEPTH => !self.quirks.contains(Quirks::DEPTH_FILTER_NEEDS_COMPARE),
            _ => self.shared.capabilities.format(view.format).uses.contains(FormatUses::FILTER),
        }
    }

    /// A host texture view with the shape, format, levels and layers of `desc`.
    pub(super) fn make_view(&self, texture: &objects::Texture, desc: &ViewDesc) -> Result<u32> {
        let (target, format) = (enums::target(desc.dimension), formats::host(desc.format).internal);
        let ViewDesc { first_level, levels, first_layer, layers, .. } = *desc;
        self.gl.allocate(Kind::Texture, |name| {
            self.gl.TextureView(name, target, texture.name.get(), format, first_level, levels, first_layer, layers);
            Ok(())
        })
    }

    /// Makes the bound texture serve as this view of it.
    #[inline(never)]
    pub(super) fn set_view_parameters(&mut self, view: View) {
        if let Some(entry) = self.views.cached(view)
            && let Viewed::Texture(texture, desc) = &entry.shared.of
            && texture.parameters() != entry.local.parameters
        {
            texture.set_parameters(&self.gl, entry.local.parameters);
            self.bindings.forget_views_of(desc.texture);
        }
    }

    pub(super) fn bind_image(&mut self, unit: u32, handle: View) -> Result<()> {
        let name = self.serve(handle)?.name;
        let (format, level, layer) = match &self.views.get(&self.shared.views, handle)?.shared.of {
            Viewed::Buffer(_, format) => (*format, 0, Some(0)),
            Viewed::Texture(texture, desc) if name == texture.name.get() => {
                (desc.format, desc.first_level, is_one_layer(desc).then_some(desc.first_layer))
            }
            Viewed::Texture(texture, desc) => {
                let slice = if texture.desc.dimension == Dimension::D3 { desc.first_layer } else { 0 };
                (desc.format, 0, is_one_layer(desc).then_some(slice))
            }
        };
        let format = formats::host(format).internal;
        self.gl.BindImageTexture(unit, name, level, layer.is_none(), layer.unwrap_or(0), glow::READ_WRITE, format);
        Ok(())
    }

    /// An image's level must lie within those that its texture's parameters allow, so this widens them.
    pub(super) fn expose_image_level(&mut self, view: View) -> Result<()> {
        let Viewed::Texture(texture, desc) = &self.views.get(&self.shared.views, view)?.shared.of else {
            return Ok(());
        };
        let (old, image) = (texture.parameters(), Parameters::of(&texture.desc, desc));
        let first_level = old.first_level.min(image.first_level);
        let new = Parameters { first_level, dropped_levels: old.dropped_levels.min(image.dropped_levels), ..old };
        if old != new {
            let (texture, handle) = (texture.clone(), desc.texture);
            self.borrow_unit(enums::target(texture.desc.dimension), texture.name.get(), Some(handle));
            texture.set_parameters(&self.gl, new);
            self.bindings.forget_views_of(handle);
        }
        Ok(())
    }
}

impl objects::Texture {
    fn parameters(&self) -> Parameters {
        bytemuck::cast(self.parameters.load(Ordering::Relaxed))
    }

    /// The texture is bound.
    fn set_parameters(&self, gl: &Gl, new: Parameters) {
        let old = bytemuck::cast(self.parameters.swap(bytemuck::cast(new), Ordering::Relaxed));
        new.set(gl, enums::target(self.desc.dimension), self.desc.levels, old);
    }
}
