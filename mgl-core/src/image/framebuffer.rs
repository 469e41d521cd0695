//! Framebuffer objects and renderbuffers, and when a framebuffer is complete (GL 4.6 §9.4).
//!
//! An attachment names an object, whose storage another context may replace at any time. So nothing is cached here:
//! each use takes a snapshot of the attached images, [`Surfaces`], and draws keep theirs until a change marks it dirty.

use std::sync::Arc;

use mgl_hal::{Aspects, Features, FormatUses, MAX_COLOR_TARGETS};
use mgl_state::format::InternalFormat;
use mgl_state::gl_error;
use parking_lot::Mutex;

use super::texture::{LevelShape, TextureObject};
use super::{DefaultFramebuffer, Image, texture::Level};
use crate::objects::Label;
use crate::{ColorBuffer, Context, Error, Framebuffer, FramebufferStatus, Result, TextureTarget};

pub(crate) struct RenderbufferObject {
    pub name: u32,
    pub label: Label,
    /// `None` until it is given storage.
    pub storage: Mutex<Option<Level>>,
}

impl RenderbufferObject {
    pub fn new(name: u32) -> Self {
        Self { name, label: Label::default(), storage: Mutex::default() }
    }
}

/// What is attached at one point.
#[derive(Clone)]
pub(crate) enum Attached {
    /// `layer` is a face too, and `None` for a layered attachment.
    Texture {
        texture: Arc<TextureObject>,
        level: u32,
        layer: Option<u32>,
    },
    Renderbuffer(Arc<RenderbufferObject>),
}

impl Attached {
    /// Whether both name one object.
    pub fn is_same_object(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Texture { texture: one, .. }, Self::Texture { texture: other, .. }) => Arc::ptr_eq(one, other),
            (Self::Renderbuffer(one), Self::Renderbuffer(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }

    /// What the application said of the image, if it has defined it.
    pub fn shape(&self) -> Option<LevelShape> {
        match self {
            Self::Texture { texture, level, layer } => {
                let face = layer.filter(|_| texture.target == TextureTarget::Cube).unwrap_or(0);
                texture.data().level(*level, face).map(|level| level.shape)
            }
            Self::Renderbuffer(renderbuffer) => renderbuffer.storage.lock().as_ref().map(|level| level.shape),
        }
    }
}

/// The index in [`FramebufferObject::attachments`] of depth, which comes after the colours.
pub(crate) const DEPTH: usize = MAX_COLOR_TARGETS;
pub(crate) const STENCIL: usize = DEPTH + 1;

/// What a framebuffer has while nothing is attached.
#[derive(Clone, Copy, Default)]
pub(crate) struct EmptyShape {
    pub size: [u32; 2],
    pub layers: u32,
    pub samples: u32,
    pub fixed_sample_locations: bool,
}

pub(crate) struct FramebufferObject {
    pub label: Label,
    pub attachments: [Option<Attached>; STENCIL + 1],
    pub draw_buffers: [ColorBuffer; MAX_COLOR_TARGETS],
    pub read_buffer: ColorBuffer,
    pub empty: EmptyShape,
}

impl FramebufferObject {
    pub fn new() -> Self {
        Self::with_buffer(ColorBuffer::Attachment(0))
    }

    pub fn with_buffer(buffer: ColorBuffer) -> Self {
        let mut draw_buffers = [ColorBuffer::None; MAX_COLOR_TARGETS];
        draw_buffers[0] = buffer;
        Self {
            label: Label::default(),
            attachments: Default::default(),
            draw_buffers,
            read_buffer: buffer,
            empty: EmptyShape::default(),
        }
    }
}

/// A framebuffer that exists.
#[derive(Clone)]
pub(crate) enum Chosen {
    Object(Framebuffer),
    /// The default framebuffer, if the context has one.
    Window(Option<Arc<DefaultFramebuffer>>),
}

/// Whether a framebuffer is drawn to or read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Draw,
    Read,
}

/// The images of a complete framebuffer.
#[derive(Default)]
pub(crate) struct Surfaces {
    /// By draw buffer; for reading, the read buffer is the first.
    pub colors: [Option<Image>; MAX_COLOR_TARGETS],
    pub depth: Option<Image>,
    pub stencil: Option<Image>,
    /// What all of them have; it may be 0 by 0.
    pub size: [u32; 2],
    /// `None` unless it is layered.
    pub layers: Option<u32>,
    /// 0 unless it is multisampled.
    pub samples: u32,
    /// Whether one of the colours is a window's front buffer.
    pub has_front: bool,
}

impl Surfaces {
    /// The depth and the stencil image, if it has both and they are not one.
    pub fn apart(&self) -> Option<(&Image, &Image)> {
        let both = self.depth.as_ref().zip(self.stencil.as_ref());
        both.filter(|(depth, stencil)| !depth.shares_layer(stencil) || depth.origin != stencil.origin)
    }

    /// The image that holds an aspect; for colour, the first, and for depth with stencil, the depth's.
    pub fn aspect(&self, aspect: Aspects) -> Option<&Image> {
        match aspect {
            Aspects::COLOR => self.colors[0].as_ref(),
            Aspects::STENCIL => self.stencil.as_ref(),
            Aspects::DEPTH => self.depth.as_ref(),
            _ => self.stencil.as_ref().and(self.depth.as_ref()),
        }
    }
}

/// Why a framebuffer cannot be used.
pub(crate) struct Incomplete(pub FramebufferStatus, pub &'static str);

impl From<Incomplete> for Error {
    fn from(Incomplete(status, reason): Incomplete) -> Self {
        gl_error!(InvalidFramebufferOperation, "the framebuffer is {status}: {reason}")
    }
}

macro_rules! incomplete_unless {
    ($condition:expr, $status:ident, $reason:literal) => {
        let holds: bool = $condition;
        if !holds {
            return Ok(Err(Incomplete(FramebufferStatus::$status, $reason)));
        }
    };
}

impl Context {
    pub(crate) fn bound_framebuffer(&self, side: Side) -> Chosen {
        let binding = if side == Side::Draw { &self.images.draw } else { &self.images.read };
        binding.object.map_or_else(|| Chosen::Window(binding.window.clone()), Chosen::Object)
    }

    /// The state of a framebuffer.
    pub(crate) fn framebuffer_state(&mut self, chosen: &Chosen) -> &mut FramebufferObject {
        let object = match chosen {
            Chosen::Object(name) => self.images.framebuffers.get_mut(name.name()),
            Chosen::Window(_) => None,
        };
        object.unwrap_or(&mut self.images.default_framebuffer)
    }

    /// The images of a framebuffer; `GL_INVALID_FRAMEBUFFER_OPERATION` if it is incomplete.
    pub(crate) fn surfaces(&mut self, chosen: &Chosen, side: Side) -> Result<Surfaces> {
        Ok(self.examine(chosen, side)??)
    }

    /// The images of a framebuffer, or why it is incomplete.
    pub(crate) fn examine(&mut self, chosen: &Chosen, side: Side) -> Result<Result<Surfaces, Incomplete>> {
        let state = self.framebuffer_state(chosen);
        let mut buffers = state.draw_buffers;
        if side == Side::Read {
            buffers = FramebufferObject::with_buffer(state.read_buffer).draw_buffers;
        }
        match chosen {
            Chosen::Window(Some(window)) => self.window_surfaces(window, &buffers, side).map(Ok),
            Chosen::Window(None) => Ok(Err(Incomplete(FramebufferStatus::Undefined, "the context has no surface"))),
            Chosen::Object(_) => {
                let (attachments, empty) = (state.attachments.clone(), state.empty);
                match attachments.iter().any(Option::is_some) {
                    true => self.attached_surfaces(&attachments, &buffers),
                    false => self.empty_surfaces(empty),
                }
            }
        }
    }

    fn empty_surfaces(&self, empty: EmptyShape) -> Result<Result<Surfaces, Incomplete>> {
        let capabilities = &self.device.capabilities;
        incomplete_unless!(!empty.size.contains(&0), MissingAttachment, "nothing is attached");
        incomplete_unless!(capabilities.has(Features::NO_ATTACHMENTS), Unsupported, "the device needs an attachment");
        let samples = match empty.samples {
            0 => 0,
            wanted => {
                super::supported_samples(super::sample_counts(capabilities, InternalFormat::Rgba8), wanted).unwrap_or(0)
            }
        };
        Ok(Ok(Surfaces {
            size: empty.size,
            layers: (empty.layers > 0).then_some(empty.layers),
            samples,
            ..Default::default()
        }))
    }

    fn attached_surfaces(
        &mut self,
        attachments: &[Option<Attached>; STENCIL + 1],
        buffers: &[ColorBuffer; MAX_COLOR_TARGETS],
    ) -> Result<Result<Surfaces, Incomplete>> {
        let mut images: [Option<Image>; STENCIL + 1] = Default::default();
        let mut surfaces = Surfaces { size: [u32::MAX; 2], ..Default::default() };
        let (mut sampling, mut layered, mut color_target) = (None, None, None);
        let (mut samples_agree, mut layers_agree, mut supported) = (true, true, true);
        for (point, attached) in attachments.iter().enumerate() {
            let Some(attached) = attached else { continue };
            let Some((shape, image)) = self.attached_image(attached)? else {
                return Ok(Err(Incomplete(FramebufferStatus::IncompleteAttachment, "an attached image has no texels")));
            };
            let fits = match point {
                DEPTH => shape.format.base().has_depth(),
                STENCIL => shape.format.base().has_stencil(),
                _ => shape.format.is_color_renderable(),
            };
            incomplete_unless!(fits, IncompleteAttachment, "an image's format does not suit its attachment point");
            supported &= self.device.capabilities.format(image.format.device).uses.contains(FormatUses::RENDER);

            let own_sampling = (shape.samples, shape.fixed_sample_locations || shape.samples == 0);
            samples_agree &= *sampling.get_or_insert(own_sampling) == own_sampling;
            let target = match attached {
                Attached::Texture { texture, layer: None, .. } => Some(texture.target),
                _ => None,
            };
            layers_agree &= *layered.get_or_insert(target.is_some()) == target.is_some();
            layers_agree &= point >= DEPTH || *color_target.get_or_insert(target) == target;
            surfaces.samples = shape.samples;
            surfaces.size = std::array::from_fn(|axis| surfaces.size[axis].min(image.size[axis]));
            surfaces.layers = target.map(|_| surfaces.layers.unwrap_or(u32::MAX).min(image.size[2]));
            images[point] = Some(image);
        }
        incomplete_unless!(samples_agree, IncompleteMultisample, "the attachments have different samples");
        incomplete_unless!(layers_agree, IncompleteLayerTargets, "the attachments are not layered alike");
        incomplete_unless!(supported, Unsupported, "the device cannot render to an attachment's format");
        (surfaces.depth, surfaces.stencil) = (images[DEPTH].take(), images[STENCIL].take());
        let has = |feature| surfaces.samples == 0 || self.device.capabilities.has(feature);
        incomplete_unless!(
            surfaces.apart().is_none() || has(Features::MULTISAMPLE_VIEWS),
            Unsupported,
            "the device cannot join multisample depth and stencil that are in different images"
        );
        incomplete_unless!(
            surfaces.layers.is_none() || has(Features::MULTISAMPLE_ARRAYS),
            Unsupported,
            "the device can draw to only one layer of a multisample texture at a time"
        );
        surfaces.colors = buffers.map(|buffer| match buffer {
            ColorBuffer::Attachment(index) => images[..DEPTH].get(index as usize).cloned().flatten(),
            _ => None,
        });
        Ok(Ok(surfaces))
    }

    fn attached_image(&mut self, attached: &Attached) -> Result<Option<(LevelShape, Image)>> {
        let (texture, level, layer) = match attached {
            Attached::Texture { texture, level, layer } => (texture, *level, *layer),
            Attached::Renderbuffer(renderbuffer) => {
                return Ok(renderbuffer.storage.lock().clone().and_then(|level| Some((level.shape, level.image?))));
            }
        };
        let mut data = texture.data();
        self.gather_consistent(texture, &mut data)?;
        let Some(layer) = layer else {
            let Some(shape) = data.whole_level(level) else { return Ok(None) };
            return Ok(Some((shape, self.gather(texture, &mut data, level..level + 1)?)));
        };
        let (face, layer) = if data.faces() > 1 { (layer, 0) } else { (0, layer) };
        Ok(data.level(level, face).and_then(|level| {
            let image = level.image.as_ref().filter(|image| layer < image.size[2])?;
            Some((level.shape, image.layers(layer, 1)))
        }))
    }
}
