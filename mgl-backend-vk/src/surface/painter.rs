//! The draw that puts a frame into a window's image: upside down, scaled, and turned as the display is.
//!
//! It is a draw and not a blit because a blit cannot turn, and a compositor that has to costs a phone a whole pass.

use ash::vk;
use mgl_hal::{Device as _, *};

use crate::convert;
use crate::device::Device;
use crate::error::required;

/// Front and back buffers may take turns.
const KEPT_VIEWS: usize = 2;

/// What is painted on, in the display's own orientation.
pub struct Canvas {
    pub texture: Texture,
    pub format: Format,
    pub size: [u32; 2],
    pub transform: vk::SurfaceTransformFlagsKHR,
}

#[derive(Default)]
pub struct Painter {
    state: Box<State>,
    views: Vec<(Texture, View)>,
}

impl Painter {
    /// The state and the constants for a draw of three vertices.
    pub fn state(&mut self, device: &Device, canvas: &Canvas, source: Texture) -> Result<(&State, [u32; 4])> {
        let view = self.view(device, source)?;
        let state = &mut *self.state;
        if state.program.is_none() {
            state.program = Some(program(device)?);
        }
        if state.textures[0].sampler.is_none() {
            let desc = SamplerDesc { wrap: [Wrap::ClampToEdge; 3], ..Default::default() };
            state.textures[0].sampler = Some(device.create_sampler(&desc)?);
        }
        let [width, height] = canvas.size;
        state.textures[0].view = Some(view);
        state.targets = Targets { width, height, layers: 1, samples: 1, ..Default::default() };
        state.targets.colors[0] = Target { texture: Some(canvas.texture), format: canvas.format, ..Default::default() };
        state.viewports[0] = Viewport { width: width as f32, height: height as f32, far: 1.0, ..Default::default() };
        state.scissors[0] = Rect { x: 0, y: 0, width, height };
        state.blend.targets[0].write_mask = 0b1111;
        let [cosine, sine]: [f32; 2] = match canvas.transform {
            vk::SurfaceTransformFlagsKHR::ROTATE_90 => [0.0, 1.0],
            vk::SurfaceTransformFlagsKHR::ROTATE_180 => [-1.0, 0.0],
            vk::SurfaceTransformFlagsKHR::ROTATE_270 => [0.0, -1.0],
            _ => [1.0, 0.0],
        };
        Ok((state, [cosine.to_bits(), sine.to_bits(), 0, 0]))
    }

    fn view(&mut self, device: &Device, texture: Texture) -> Result<View> {
        if let Some(&(_, view)) = self.views.iter().find(|kept| kept.0 == texture) {
            return Ok(view);
        }
        let format = required(device.0.textures.get(texture), "frame")?.desc.format;
        let view = device.create_view(&ViewDesc {
            texture,
            dimension: Dimension::D2,
            format: convert::srgb_pair(format).map_or(format, |[linear, _]| linear),
            aspect: Aspects::COLOR,
            first_level: 0,
            levels: 1,
            first_layer: 0,
            layers: 1,
            // Android has no opaque swapchains, and would show what lies behind the window.
            swizzle: [Swizzle::Red, Swizzle::Green, Swizzle::Blue, Swizzle::One],
            storage: false,
        })?;
        // A view would keep the memory of a frame from before a resize.
        let destroyed = self.views.extract_if(.., |kept| device.0.textures.get(kept.0).is_none());
        destroyed.for_each(|(_, view)| device.destroy_view(view));
        if self.views.len() == KEPT_VIEWS {
            device.destroy_view(self.views.remove(0).1);
        }
        self.views.push((texture, view));
        Ok(view)
    }

    pub fn release(&mut self, device: &Device) {
        self.views.drain(..).for_each(|(_, view)| device.destroy_view(view));
        self.state.program.take().into_iter().for_each(|program| device.destroy_program(program));
        self.state.textures[0].sampler.take().into_iter().for_each(|sampler| device.destroy_sampler(sampler));
    }
}

fn program(device: &Device) -> Result<Program> {
    let frame = [Binding {
        kind: BindingKind::Texture,
        slot: 0,
        count: 1,
        stages: 1 << Stage::Fragment as u32,
        dimension: Dimension::D2,
        written: false,
        is_array: false,
        name: Slice::default(),
    }];
    let layout =
        ProgramLayout { bindings: frame.as_slice().into(), constants_size: 16, color_outputs: 1, ..Default::default() };
    let mut desc = ProgramDesc { layout, ..Default::default() };
    desc.code[Stage::Vertex as usize] = include_bytes!("present.vert.spv").as_slice().into();
    desc.code[Stage::Fragment as usize] = include_bytes!("present.frag.spv").as_slice().into();
    device.create_program(&desc)
}
