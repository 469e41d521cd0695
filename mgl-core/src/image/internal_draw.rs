//! The draws that stand in for clears, blits and reads that a device lacks.
//!
//! Each covers a rectangle with one triangle, in a state of its own, through a shader that mgl's own translator
//! compiles on first use.

use mgl_hal::{self as hal, Aspects, Dimension, Encoding, Features, TextureUses};
use mgl_state::format::InternalFormat;
use mgl_state::program::ShaderStage;
use mgl_state::require;
use mgl_transpile::{Hidden, VariantKey};

use super::alias::Use;
use super::blit::Mapping;
use super::formats::linear_twin;
use super::sampling::{device_swizzle, fetching_sampler};
use super::storage::Viewpoint;
use super::{Image, StoredFormat};
use crate::{Context, Result, Swizzle};

const VERTEX: &str = "#version 450 core
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }";

/// The prefix of GLSL's vector and sampler types for this encoding.
fn prefix(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Uint => "u",
        Encoding::Sint => "i",
        _ => "",
    }
}

/// A shader's sampler type for a source of this shape, and how it reads it.
fn reader(dimension: Dimension) -> (&'static str, &'static str) {
    match dimension {
        Dimension::D2Array => ("sampler2DArray", "textureLod(source, vec3(place, layer), 0.0)"),
        Dimension::D3 => ("sampler3D", "textureLod(source, vec3(place, layer), 0.0)"),
        Dimension::Cube => ("samplerCube", "textureLod(source, cubeDirection(place, int(layer)), 0.0)"),
        Dimension::CubeArray => {
            ("samplerCubeArray", "textureLod(source, vec4(cubeDirection(place, int(layer) % 6), int(layer) / 6), 0.0)")
        }
        Dimension::D2Multisample => ("sampler2DMS", "texelFetch(source, ivec2(texel), index)"),
        Dimension::D2MultisampleArray => ("sampler2DMSArray", "texelFetch(source, ivec3(texel, layer), index)"),
        _ => ("sampler2D", "textureLod(source, place, 0.0)"),
    }
}

/// One internal draw.
pub(super) struct Pass {
    pub state: Box<hal::State>,
    fragment: String,
    pub arguments: [[u32; 4]; 4],
}

impl Pass {
    /// A draw that covers `rect` and writes nothing yet.
    pub fn new(targets: hal::Targets, rect: hal::Rect, fragment: String) -> Self {
        let mut state = Box::new(hal::State { targets, ..Default::default() });
        let (width, height) = (targets.width as f32, targets.height as f32);
        state.viewports[0] = hal::Viewport { x: 0.0, y: 0.0, width, height, near: 0.0, far: 1.0 };
        state.scissors[0] = rect;
        state.raster.patch_vertices = 3;
        Self { state, fragment, arguments: [[0; 4]; 4] }
    }

    /// A draw that writes one colour to some channels of one target.
    pub fn fill(targets: hal::Targets, rect: hal::Rect, index: usize, write_mask: u8, color: [u32; 4]) -> Self {
        let kind = prefix(targets.colors[index].format.encoding());
        let value = if kind.is_empty() { "uintBitsToFloat(value)" } else { "value" };
        let fragment = format!(
            "uniform uvec4 value; layout(location = {index}) out {kind}vec4 color; void main() {{ color = {kind}vec4({value}); }}"
        );
        let mut pass = Self::new(targets, rect, fragment);
        pass.state.blend.targets[index].write_mask = write_mask;
        pass.arguments[0] = color;
        pass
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
    pub(super) fn run_pass(&mut self, pass: &mut Pass) -> Result<()> {
        let fragment = format!("#version 450 core\n{}", pass.fragment);
        let sources = [(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, fragment.as_str())];
        let program = self.device.internal_program(&sources, &VariantKey::default())?;
        let layout = &program.code.constants;
        let mut constants = vec![0; (layout.words as usize).max(16)];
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
        let ranges = [hal::DrawRange { first: 0, count: 3, base_vertex: 0 }];
        let assembly = hal::Assembly { topology: hal::Topology::Triangles, ..Default::default() };
        let draw = hal::Draw { assembly, instances: 1, base_instance: 0, ranges: ranges.as_slice().into() };
        self.internal_draws(|gl| gl.device.check(gl.queue.draw(&update, &draw)))
    }

    /// Whether a shader can read this aspect of an image.
    pub(super) fn can_sample(&self, image: &Image, aspect: Aspects) -> bool {
        image.storage.shape.uses.contains(TextureUses::SAMPLE)
            && (aspect != Aspects::STENCIL || self.device.capabilities.has(Features::STENCIL_VIEWS))
    }

    /// The image in a format that the device can use, and the sRGB step that makes up for the difference on reading.
    fn without_srgb_switch(&self, image: &Image) -> (Image, f32) {
        let (seen, own) = (image.format.device, image.storage.format.device);
        if seen == own || linear_twin(seen) != linear_twin(own) || self.switches_srgb() {
            return (image.clone(), 0.0);
        }
        let step = if own.encoding() == Encoding::Srgb { 1.0 } else { -1.0 };
        (image.seen_as(StoredFormat { device: own, ..image.format }), step)
    }

    /// A draw that reads one aspect of `source` for each texel of `destination`. `output` is the rest of its shader.
    fn copy_pass(
        &mut self,
        source: &Image,
        aspect: Aspects,
        destination: &Image,
        mapping: Mapping,
        output: &str,
    ) -> Result<Pass> {
        require!(
            self.can_sample(source, aspect),
            InvalidOperation,
            "the device cannot read this image of {} in a shader",
            source.format.gl
        );
        let (source, read_step) = self.without_srgb_switch(source);
        let (destination, write_step) = self.without_srgb_switch(destination);
        let source = self.reach(source, Use::SAMPLE)?;
        let destination = self.reach(destination, Use::RENDER)?;

        let whole = source.storage.level(source.level).seen_as(source.format);
        let mut dimension = whole.storage.shape.dimension;
        if matches!(dimension, Dimension::Cube | Dimension::CubeArray)
            && self.device.capabilities.has(Features::TEXTURE_VIEWS)
        {
            dimension = Dimension::D2Array;
        }
        let mut viewpoint = Viewpoint::plain(dimension, aspect);
        if aspect == Aspects::COLOR {
            let present = source.format.gl.base().channels();
            let missing = [Swizzle::Zero, Swizzle::Zero, Swizzle::Zero, Swizzle::One];
            viewpoint.swizzle =
                device_swizzle(std::array::from_fn(|at| if present[at] { Swizzle::IDENTITY[at] } else { missing[at] }));
        }
        let encoding = if aspect == Aspects::STENCIL { Encoding::Uint } else { whole.format.device.encoding() };
        let kind = prefix(encoding);
        let filters = aspect != Aspects::STENCIL && whole.format.filters(&self.device.capabilities);
        let filter = if filters { mapping.filter } else { hal::Filter::Nearest };
        let sampler =
            self.device.sampler(&hal::SamplerDesc { min_filter: filter, mag_filter: filter, ..fetching_sampler(1) })?;

        let per_sample =
            source.samples() > 1 && destination.samples() > 1 && self.device.capabilities.has(Features::SAMPLE_SHADING);
        let (sampler_type, fetch) = reader(dimension);
        let mut fragment = format!(
            "#define SAMPLER {kind}{sampler_type}\n#define TEXEL {kind}vec4\n#define FETCH {fetch}\n{output}\n"
        );
        fragment += if per_sample { "#define SAMPLE gl_SampleID\n" } else { "#define SAMPLE 0\n" };
        if aspect == Aspects::COLOR && kind.is_empty() {
            fragment += if source.samples() > 1 && !per_sample {
                "#define FLOATS\n#define AVERAGE\n"
            } else {
                "#define FLOATS\n"
            };
        }
        let mut pass = Pass::new(destination.targets(), destination.rect(), fragment + include_str!("copy.frag"));
        pass.state.textures[0] = hal::SampledView { view: Some(whole.view(viewpoint)?), sampler: Some(sampler) };

        let offset = |axis: usize| {
            f64::from(source.origin[axis]) + mapping.offset[axis]
                - f64::from(destination.origin[axis]) * mapping.scale[axis]
        };
        let [width, height, depth] = whole.size.map(f64::from);
        let layer = f64::from(source.origin[2]);
        let layer = if dimension == Dimension::D3 { (layer + mapping.offset[2]) / depth } else { layer };
        let low = if destination.format.encoding() == Encoding::Snorm { -1.0 } else { 0.0 };
        let arguments = [
            [mapping.scale[0], mapping.scale[1], offset(0), offset(1)],
            [layer, width, height, 0.0],
            [read_step.into(), (-write_step).into(), 0.0, source.samples().into()],
            [low, 1.0, 0.0, 0.0],
        ];
        pass.arguments = arguments.map(|vector| vector.map(|value| (value as f32).to_bits()));
        Ok(pass)
    }

    /// Blits one aspect by drawing.
    pub(super) fn draw_image(
        &mut self,
        source: &Image,
        destination: &Image,
        aspect: Aspects,
        mapping: Mapping,
    ) -> Result<()> {
        if aspect == Aspects::STENCIL {
            return self.draw_stencil(source, destination, mapping);
        }
        let writes_depth = !destination.format.gl.base().is_color();
        let output = match (destination.format.encoding(), prefix(source.format.encoding())) {
            _ if writes_depth => "#define WRITE gl_FragDepth = value.r",
            (Encoding::Uint, "i") => "#define OUTPUT uvec4\n#define WRITE color = uvec4(max(value, 0))",
            (Encoding::Sint, "u") => "#define OUTPUT ivec4\n#define WRITE color = ivec4(min(value, 0x7fffffffu))",
            (Encoding::Uint, _) => "#define OUTPUT uvec4\n#define WRITE color = uvec4(value)",
            (Encoding::Sint, _) => "#define OUTPUT ivec4\n#define WRITE color = ivec4(value)",
            (Encoding::Float, _) => "#define OUTPUT vec4\n#define WRITE color = vec4(value)",
            _ => {
                "#define OUTPUT vec4\n#define WRITE color = curve(clamp(vec4(value), arguments[3].x, arguments[3].y), arguments[2].y)"
            }
        };
        let mut pass = self.copy_pass(source, aspect, destination, mapping, output)?;
        if writes_depth {
            let depth = &mut pass.state.depth_stencil;
            (depth.depth_test, depth.depth_write, depth.depth_compare) = (true, true, hal::Compare::Always);
        } else {
            pass.state.blend.targets[0].write_mask = 0xf;
        }
        self.run_pass(&mut pass)
    }

    /// Draws the bits of one aspect's numbers into an image of 32-bit unsigned integers.
    pub(super) fn draw_words(
        &mut self,
        source: &Image,
        aspect: Aspects,
        words: &Image,
        mapping: Mapping,
    ) -> Result<()> {
        let is_integer = aspect == Aspects::STENCIL || source.format.gl.is_integer();
        let convert = if is_integer { "uvec4" } else { "floatBitsToUint" };
        let output = format!("#define OUTPUT uvec4\n#define WRITE color = {convert}(value)");
        let mut pass = self.copy_pass(source, aspect, words, mapping, &output)?;
        pass.state.blend.targets[0].write_mask = 0xf;
        self.run_pass(&mut pass)
    }

    /// Shaders cannot write stencil, so it is cleared, and then each bit is set where a fragment survives.
    fn draw_stencil(&mut self, source: &Image, destination: &Image, mapping: Mapping) -> Result<()> {
        let counted =
            (!self.can_sample(source, Aspects::STENCIL)).then(|| self.stencil_as_color(source)).transpose()?;
        let (source, aspect, value) = match &counted {
            Some(counted) => (counted, Aspects::COLOR, "uint(value.r * 255.0 + 0.5)"),
            None => (source, Aspects::STENCIL, "value.r"),
        };
        let output = format!("#define WRITE if (({value} & uint(arguments[2].z)) == 0u) discard");
        let mut pass = self.copy_pass(source, aspect, destination, mapping, &output)?;
        self.fill_image(destination, Aspects::STENCIL, [0.0; 4])?;
        (0..8).try_for_each(|bit| {
            pass.stencil(hal::Compare::Always, hal::StencilOp::Replace, 0xff, 1 << bit);
            pass.arguments[2][2] = f32::from(1u8 << bit).to_bits();
            self.run_pass(&mut pass)
        })
    }

    /// One layer of stencil as 8-bit colour, for a device that cannot sample it: each bit's test adds its weight.
    pub(super) fn stencil_as_color(&mut self, source: &Image) -> Result<Image> {
        let mut targets = source.targets();
        let format = StoredFormat { gl: InternalFormat::R8, device: hal::Format::R8Unorm };
        let whole = Image::plane(&self.device, format, [targets.width, targets.height], source.samples())?;
        let color = whole.part([source.origin[0], source.origin[1], 0], [source.size[0], source.size[1], 1]);
        self.fill_image(&color, Aspects::COLOR, [0.0; 4])?;
        targets.colors[0] = color.target(false);
        for bit in 0..8 {
            let mut pass = Pass::fill(targets, color.rect(), 0, 0xf, [(f32::from(1u8 << bit) / 255.0).to_bits(); 4]);
            let add = hal::BlendEquation {
                source: hal::BlendFactor::One,
                destination: hal::BlendFactor::One,
                op: hal::BlendOp::Add,
            };
            pass.state.blend.targets[0] = hal::TargetBlend { enabled: true, write_mask: 0xf, color: add, alpha: add };
            pass.stencil(hal::Compare::Equal, hal::StencilOp::Keep, 0xff, 1 << bit);
            self.run_pass(&mut pass)?;
        }
        if color.samples() > 1 { self.resolved(&color) } else { Ok(color) }
    }
}
