//! The draws that stand in for clears, blits and reads that a device lacks.
//!
//! Each covers a rectangle, in a state of its own, through a shader that mgl's own translator compiles on first use.
//! The rectangle is the geometry and not the scissor box, which llvmpipe misplaces by half a pixel among samples.

use mgl_hal::{self as hal, Encoding, Features};
use mgl_state::program::ShaderStage;
use mgl_transpile::{Hidden, VariantKey};
use smallvec::{SmallVec, smallvec};

use crate::{Context, Result};

const VERTEX: &str = "#version 450 core
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0.0, 1.0); }";

/// The prefix of GLSL's vector and sampler types for this encoding.
pub(super) fn prefix(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Uint => "u",
        Encoding::Sint => "i",
        _ => "",
    }
}

/// One internal draw.
pub(super) struct Pass<'a> {
    pub state: hal::State,
    /// The pieces of its shader.
    pub fragment: SmallVec<[&'a str; 24]>,
    pub arguments: [[u32; 4]; 4],
    /// Whether it is drawn once for each sample, because the device cannot shade samples.
    pub masks_samples: bool,
}

impl<'a> Pass<'a> {
    /// A draw that covers `rect` and writes nothing yet.
    pub fn new(targets: hal::Targets, rect: hal::Rect, fragment: &[&'a str]) -> Self {
        let mut state = hal::State { targets, ..Default::default() };
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|pixels| pixels as f32);
        state.viewports[0] = hal::Viewport { x, y, width, height, near: 0.0, far: 1.0 };
        state.scissors[0] = hal::Rect { x: 0, y: 0, width: targets.width, height: targets.height };
        state.raster.patch_vertices = 3;
        Self { state, fragment: fragment.into(), arguments: [[0; 4]; 4], masks_samples: false }
    }

    /// A draw that writes one colour to some channels of one target.
    pub fn fill(targets: hal::Targets, rect: hal::Rect, index: usize, write_mask: u8, color: [u32; 4]) -> Self {
        let kind = prefix(targets.colors[index].format.encoding());
        let value = if kind.is_empty() { "uintBitsToFloat(value)" } else { "value" };
        let declarations = ["uniform uvec4 value; layout(location = ", &"01234567"[index..=index], ") out ", kind];
        let mut pass = Self::new(targets, rect, &declarations);
        pass.fragment.extend(["vec4 color; void main() { color = ", kind, "vec4(", value, "); }"]);
        pass.state.blend.targets[index].write_mask = write_mask;
        pass.arguments[0] = color;
        pass
    }

    /// Combines what is written to the first target with what is there.
    pub fn blend(&mut self, op: hal::BlendOp) {
        let equation = hal::BlendEquation { source: hal::BlendFactor::One, destination: hal::BlendFactor::One, op };
        self.state.blend.targets[0] =
            hal::TargetBlend { enabled: true, write_mask: 0xf, color: equation, alpha: equation };
    }

    /// Has each fragment that passes `compare` in the bits of `mask` do `pass` to those bits.
    pub fn stencil(&mut self, compare: hal::Compare, pass: hal::StencilOp, reference: u32, mask: u8) {
        self.state.depth_stencil.stencil_test = true;
        self.state.depth_stencil.faces =
            [hal::StencilFace { compare, pass, read_mask: mask, write_mask: mask, ..Default::default() }; 2];
        self.state.values.stencil_reference = [reference; 2];
    }
}

impl Context {
    pub(super) fn run_pass(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        if !pass.masks_samples {
            return self.draw_pass(pass);
        }
        let samples = pass.state.targets.samples;
        (0..samples).try_for_each(|sample| {
            pass.state.raster.dropped_samples = !(1 << sample) & u32::MAX >> (32 - samples);
            pass.arguments[3][2] = (sample as f32).to_bits();
            self.draw_pass(pass)
        })
    }

    fn draw_pass(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        let fragment = &mut self.images.pass_source;
        fragment.clear();
        fragment.extend(["#version 450 core\n"].iter().chain(&pass.fragment).copied());
        let sources = [(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, fragment.as_str())];
        let program = self.device.internal_program(&sources, &VariantKey::default())?;
        let layout = &program.code.constants;
        let mut constants: SmallVec<[u32; 64]> = smallvec![0; (layout.words as usize).max(16)];
        if let Some(&(_, start)) = layout.programs.first() {
            constants[start as usize..]
                .iter_mut()
                .zip(pass.arguments.as_flattened())
                .for_each(|(word, &argument)| *word = argument);
        }
        for &(hidden, at) in &layout.hidden {
            constants[at as usize] = match hidden {
                Hidden::NumSamples => pass.state.targets.samples,
                Hidden::Multisampling => (pass.state.targets.samples > 1).into(),
                _ => 0,
            };
        }
        let features = self.device.capabilities.features;
        pass.state.program = Some(program.handle);
        pass.state.raster.depth_zero_to_one = !features.contains(Features::DEPTH_NEGATIVE_ONE_TO_ONE);
        pass.state.raster.first_vertex_provokes = !features.contains(Features::LAST_PROVOKING_VERTEX);
        let update =
            hal::Update { state: &pass.state, constants: constants.as_slice().into(), changed: hal::Changed::all() };
        let ranges = [hal::DrawRange { first: 0, count: 4, base_vertex: 0 }];
        let assembly = hal::Assembly { topology: hal::Topology::TriangleStrip, ..Default::default() };
        let draw = hal::Draw { assembly, instances: 1, base_instance: 0, ranges: ranges.as_slice().into() };
        self.internal_draws(|gl| gl.device.check(gl.queue.draw(&update, &draw)))
    }
}
