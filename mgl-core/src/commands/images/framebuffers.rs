//! Framebuffer objects, their attachments, and the choice of colour buffers (GL 4.6 §9.2, §17.4.1, §18.2.1).

use std::ops::RangeInclusive;

use mgl_hal::MAX_COLOR_TARGETS;
use mgl_state::{gl, gl_error, require};

use crate::context::Dirty;
use crate::image::framebuffer::{Attached, Chosen, DEPTH, FramebufferObject, STENCIL, Side};
use crate::image::front_and_back;
use crate::image::texture::{TextureObject, max_size};
use crate::{
    Attachment, ColorBuffer, Context, Framebuffer, FramebufferRef, FramebufferStatus, FramebufferTarget, Framebuffers,
    ImageTarget, Renderbuffer, Result, Texture, TexturePart, TextureTarget, Value, WindowBuffer,
};

impl Context {
    /// The framebuffer that a command means. `side` tells which default framebuffer a name of 0 is.
    pub(super) fn choose_framebuffer(&self, framebuffer: FramebufferRef, side: Side) -> Result<Chosen> {
        Ok(match framebuffer {
            FramebufferRef::Bound(FramebufferTarget::Read) => self.bound_framebuffer(Side::Read),
            FramebufferRef::Bound(_) => self.bound_framebuffer(Side::Draw),
            FramebufferRef::Named(Some(name)) => {
                require!(
                    self.images.framebuffers.get(name.name()).is_some(),
                    InvalidOperation,
                    "{name} is not a framebuffer"
                );
                Chosen::Object(name)
            }
            FramebufferRef::Named(None) if side == Side::Read => Chosen::Window(self.images.read.window.clone()),
            FramebufferRef::Named(None) => Chosen::Window(self.images.draw.window.clone()),
        })
    }

    fn choose_object(&self, framebuffer: FramebufferRef) -> Result<Chosen> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        require!(matches!(chosen, Chosen::Object(_)), InvalidOperation, "the default framebuffer cannot be changed so");
        Ok(chosen)
    }

    /// The state of a framebuffer that is about to change.
    fn edit_framebuffer(&mut self, chosen: &Chosen) -> &mut FramebufferObject {
        if !matches!(chosen, Chosen::Object(name) if self.images.draw.object != Some(*name)) {
            self.dirty |= Dirty::TARGETS;
        }
        self.framebuffer_state(chosen)
    }

    fn require_color_attachment(&self, index: u32) -> Result<()> {
        require!(
            index < self.device.limits.max_draw_buffers,
            InvalidOperation,
            "there is no colour attachment {index}"
        );
        Ok(())
    }

    /// The places in [`FramebufferObject::attachments`] that an attachment stands for.
    pub(super) fn attachment_points(&self, attachment: Attachment) -> Result<RangeInclusive<usize>> {
        Ok(match attachment {
            Attachment::Color(index) => {
                self.require_color_attachment(index).map(|()| index as usize..=index as usize)?
            }
            Attachment::Depth => DEPTH..=DEPTH,
            Attachment::Stencil => STENCIL..=STENCIL,
            Attachment::DepthStencil => DEPTH..=STENCIL,
            _ => return Err(gl_error!(InvalidEnum, "a framebuffer object has no {attachment:?}")),
        })
    }

    fn attach(&mut self, chosen: &Chosen, attachment: Attachment, attached: Option<Attached>) -> Result<()> {
        let points = self.attachment_points(attachment)?;
        self.edit_framebuffer(chosen).attachments[points].fill(attached);
        Ok(())
    }

    /// Detaches an object that is being deleted from the bound framebuffers.
    pub(super) fn detach_from_bound(&mut self, object: &Attached) {
        for side in [Side::Draw, Side::Read] {
            let attachments = &mut self.framebuffer_state(&self.bound_framebuffer(side)).attachments;
            if attachments
                .iter_mut()
                .filter_map(|point| point.take_if(|attached| attached.is_same_object(object)))
                .count()
                > 0
            {
                self.dirty |= Dirty::TARGETS;
            }
        }
    }

    /// The layer or face of a texture that is attached; `None` for all of them.
    fn attached_layer(&self, texture: &TextureObject, part: TexturePart) -> Result<Option<u32>> {
        let own = texture.target;
        require!(own != TextureTarget::Buffer, InvalidOperation, "a buffer texture cannot be attached");
        let layer = match part {
            TexturePart::Whole => return Ok((!own.is_layered()).then_some(0)),
            TexturePart::Layer(layer) => {
                require!(own.is_layered(), InvalidOperation, "a texture of {own} has no layers");
                layer
            }
            TexturePart::Typed { dimensions, target, layer } => {
                let target = ImageTarget::try_from(target)?;
                let fits = match target {
                    ImageTarget::Texture(target) => target == own && (!own.is_layered() || own == TextureTarget::D3),
                    ImageTarget::Face(_) => own == TextureTarget::Cube,
                    _ => false,
                };
                require!(
                    fits && own.dimensions() == dimensions,
                    InvalidOperation,
                    "a texture of {own} cannot be attached as {target:?}"
                );
                if let ImageTarget::Face(face) = target { face.index() as u32 } else { layer }
            }
        };
        let limit = max_size(&self.device.capabilities.limits, own)[own.dimensions() as usize - 1];
        let limit = if own == TextureTarget::Cube { 6 } else { limit };
        require!(layer < limit, InvalidValue, "a texture of {own} has no layer {}", layer as i32);
        Ok(Some(layer))
    }

    fn require_color_buffer(&self, chosen: &Chosen, buffer: ColorBuffer) -> Result<()> {
        let is_auxiliary = matches!(buffer, ColorBuffer::Window(buffer) if buffer >= WindowBuffer::Aux0);
        require!(
            self.is_compatibility() || !is_auxiliary,
            InvalidEnum,
            "auxiliary buffers need the compatibility profile"
        );
        let exists = match (chosen, buffer) {
            (_, ColorBuffer::None) => true,
            (Chosen::Object(_), ColorBuffer::Attachment(index)) => return self.require_color_attachment(index),
            (Chosen::Window(Some(window)), ColorBuffer::Window(buffer)) => window.has(buffer),
            // Without a surface there is nothing to check against, and programs set their usual buffer anyway.
            (Chosen::Window(None), ColorBuffer::Window(buffer)) => front_and_back(buffer).contains(&true),
            _ => false,
        };
        require!(exists, InvalidOperation, "the framebuffer has no buffer {buffer:?}");
        Ok(())
    }

    fn set_draw_buffers(&mut self, chosen: &Chosen, buffers: &[ColorBuffer]) {
        let all: [_; MAX_COLOR_TARGETS] = std::array::from_fn(|index| buffers.get(index).copied().unwrap_or_default());
        if self.framebuffer_state(chosen).draw_buffers != all {
            self.edit_framebuffer(chosen).draw_buffers = all;
        }
    }
}

impl Framebuffers for Context {
    fn create_framebuffer(&mut self) -> Framebuffer {
        Framebuffer(self.images.framebuffers.create(|_| FramebufferObject::new()))
    }

    fn gen_framebuffer(&mut self) -> Framebuffer {
        Framebuffer(self.images.framebuffers.reserve())
    }

    fn delete_framebuffer(&mut self, framebuffer: Framebuffer) {
        self.images.framebuffers.remove(framebuffer.name());
        self.images.read.object.take_if(|bound| *bound == framebuffer);
        if self.images.draw.object.take_if(|bound| *bound == framebuffer).is_some() {
            self.dirty |= Dirty::TARGETS;
        }
    }

    fn is_framebuffer(&mut self, framebuffer: Framebuffer) -> bool {
        self.images.framebuffers.get(framebuffer.name()).is_some()
    }

    fn bind_framebuffer(&mut self, target: FramebufferTarget, framebuffer: Option<Framebuffer>) -> Result<()> {
        if let Some(name) = framebuffer {
            let any_name = self.is_compatibility();
            let exists = self.images.framebuffers.bind(name.name(), any_name, FramebufferObject::new).is_some();
            require!(exists, InvalidOperation, "the framebuffer name {name} was never generated");
        }
        if target != FramebufferTarget::Draw {
            self.images.read.object = framebuffer;
        }
        if target != FramebufferTarget::Read
            && std::mem::replace(&mut self.images.draw.object, framebuffer) != framebuffer
        {
            self.dirty |= Dirty::TARGETS;
        }
        Ok(())
    }

    fn framebuffer_texture(
        &mut self,
        framebuffer: FramebufferRef,
        attachment: Attachment,
        texture: Option<Texture>,
        level: u32,
        part: TexturePart,
    ) -> Result<()> {
        let chosen = self.choose_object(framebuffer)?;
        let Some(name) = texture else { return self.attach(&chosen, attachment, None) };
        let texture = if part == TexturePart::Whole { self.texture_value(name) } else { self.texture_object(name) }?;
        let layer = self.attached_layer(&texture, part)?;
        self.require_level(texture.target, level)?;
        let exists = texture.data().fixed.as_ref().is_none_or(|fixed| (level as usize) < fixed.levels.len());
        require!(exists, InvalidValue, "texture {name} has no level {level}");
        self.attach(&chosen, attachment, Some(Attached::Texture { texture, level, layer }))
    }

    fn framebuffer_renderbuffer(
        &mut self,
        framebuffer: FramebufferRef,
        attachment: Attachment,
        renderbuffer: Option<Renderbuffer>,
    ) -> Result<()> {
        let chosen = self.choose_object(framebuffer)?;
        let object = renderbuffer.map(|name| self.renderbuffer_object(name.into())).transpose()?;
        self.attach(&chosen, attachment, object.map(Attached::Renderbuffer))
    }

    fn framebuffer_parameter(&mut self, framebuffer: FramebufferRef, name: u32, value: i32) -> Result<()> {
        let chosen = self.choose_object(framebuffer)?;
        let (limits, samples) = (self.device.capabilities.limits, self.device.limits.max_samples);
        let empty = &mut self.edit_framebuffer(&chosen).empty;
        let (field, limit) = match name {
            gl::FRAMEBUFFER_DEFAULT_WIDTH => (&mut empty.size[0], limits.target_size),
            gl::FRAMEBUFFER_DEFAULT_HEIGHT => (&mut empty.size[1], limits.target_size),
            gl::FRAMEBUFFER_DEFAULT_LAYERS => (&mut empty.layers, limits.target_layers),
            gl::FRAMEBUFFER_DEFAULT_SAMPLES => (&mut empty.samples, samples),
            gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS => {
                empty.fixed_sample_locations = value != 0;
                return Ok(());
            }
            _ => return Err(gl_error!(InvalidEnum, "{name:#06x} is not a parameter of a framebuffer")),
        };
        require!(value >= 0 && value as u32 <= limit, InvalidValue, "{value} is not between 0 and {limit}");
        *field = value as u32;
        Ok(())
    }

    fn draw_buffer(&mut self, framebuffer: FramebufferRef, buffer: ColorBuffer) -> Result<()> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        self.require_color_buffer(&chosen, buffer)?;
        self.set_draw_buffers(&chosen, &[buffer]);
        Ok(())
    }

    fn draw_buffers(&mut self, framebuffer: FramebufferRef, buffers: &[ColorBuffer]) -> Result<()> {
        use WindowBuffer::{Back, Front, FrontAndBack, Left, Right};
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        let limit = self.device.limits.max_draw_buffers;
        require!(buffers.len() <= limit as usize, InvalidValue, "{} draw buffers are more than {limit}", buffers.len());
        for (index, &buffer) in buffers.iter().enumerate() {
            let is_several = matches!(buffer, ColorBuffer::Window(Front | Left | Right | FrontAndBack));
            require!(!is_several, InvalidEnum, "{buffer:?} stands for several buffers");
            let is_repeated = buffer != ColorBuffer::None && buffers[..index].contains(&buffer);
            require!(!is_repeated, InvalidOperation, "{buffer:?} is named twice");
            match (buffer, &chosen) {
                // Alone, it names the only buffer of a single-buffered window too.
                (ColorBuffer::Window(Back), Chosen::Window(_)) => {
                    require!(buffers.len() == 1, InvalidOperation, "GL_BACK must be alone");
                }
                _ => self.require_color_buffer(&chosen, buffer)?,
            }
        }
        self.set_draw_buffers(&chosen, buffers);
        Ok(())
    }

    fn read_buffer(&mut self, framebuffer: FramebufferRef, buffer: ColorBuffer) -> Result<()> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Read)?;
        self.require_color_buffer(&chosen, buffer)?;
        self.framebuffer_state(&chosen).read_buffer = buffer;
        Ok(())
    }

    fn check_framebuffer_status(&mut self, framebuffer: FramebufferRef) -> Result<FramebufferStatus> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        Ok(self.examine(&chosen, Side::Draw)?.map_or_else(|incomplete| incomplete.0, |_| FramebufferStatus::Complete))
    }

    fn get_framebuffer_parameter(&mut self, framebuffer: FramebufferRef, name: u32) -> Result<Value> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        self.framebuffer_property(&chosen, name)
    }

    fn get_framebuffer_attachment_parameter(
        &mut self,
        framebuffer: FramebufferRef,
        attachment: Attachment,
        name: u32,
    ) -> Result<Value> {
        let chosen = self.choose_framebuffer(framebuffer, Side::Draw)?;
        self.attachment_property(&chosen, attachment, name).map(Value::from)
    }

    fn get_sample_position(&mut self, index: u32) -> Result<[f32; 2]> {
        self.sample_position(index)
    }
}
