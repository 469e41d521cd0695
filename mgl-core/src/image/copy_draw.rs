//! The internal draws that read one image and write another. `copy.frag` is their shader.

use mgl_hal::{self as hal, Aspects, Dimension, Encoding, Features, TextureUses};
use mgl_state::format::InternalFormat;
use mgl_state::require;

use super::blit::Mapping;
use super::formats::linear_twin;
use super::internal_draw::{Pass, prefix};
use super::reach::Use;
use super::sampling::{device_swizzle, fetching_sampler};
use super::storage::Viewpoint;
use super::{Image, StoredFormat};
use crate::{Context, Result, Swizzle};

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

impl Context {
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
    fn copy_pass<'a>(
        &mut self,
        source: &Image,
        aspect: Aspects,
        destination: &Image,
        mapping: Mapping,
        output: &'a str,
    ) -> Result<Pass<'a>> {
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
            self.device_sampler(&hal::SamplerDesc { min_filter: filter, mag_filter: filter, ..fetching_sampler(1) })?;

        let has = |feature| self.device.capabilities.has(feature);
        let keeps_samples = source.samples() > 1 && destination.samples() > 1;
        let shades_samples = keeps_samples && has(Features::SAMPLE_SHADING);
        let masks_samples = keeps_samples && !shades_samples && has(Features::SAMPLE_MASK);
        let (sampler_type, fetch) = reader(dimension);
        let sample = if shades_samples { "gl_SampleID" } else { "int(arguments[3].z)" };
        let mut pass = Pass::new(destination.targets(), destination.rect(), &[output]);
        pass.fragment.extend(["\n#define SAMPLER ", kind, sampler_type, "\n#define TEXEL ", kind, "vec4"]);
        pass.fragment.extend(["\n#define FETCH ", fetch, "\n#define SAMPLE ", sample]);
        let is_float_color = aspect == Aspects::COLOR && kind.is_empty();
        let blends = filter != mapping.filter && kind.is_empty() && source.samples() == 1;
        let switches = [
            ("FLOATS", is_float_color),
            ("AVERAGE", is_float_color && source.samples() > 1 && !shades_samples && !masks_samples),
            ("BLEND", blends),
            ("VOLUME", blends && dimension == Dimension::D3),
        ];
        pass.fragment.extend(switches.iter().filter(|switch| switch.1).flat_map(|&(name, _)| ["\n#define ", name]));
        pass.fragment.extend(["\n", include_str!("copy.frag")]);
        pass.masks_samples = masks_samples;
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
            [layer, width, height, depth],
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
        if !writes_depth {
            return self.draw_color(source, aspect, destination, mapping, output);
        }
        let mut pass = self.copy_pass(source, aspect, destination, mapping, output)?;
        let depth = &mut pass.state.depth_stencil;
        (depth.depth_test, depth.depth_write, depth.depth_compare) = (true, true, hal::Compare::Always);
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
        self.draw_color(source, aspect, words, mapping, &output)
    }

    /// Draws the colours that `output` makes of one aspect.
    pub(super) fn draw_color(
        &mut self,
        source: &Image,
        aspect: Aspects,
        destination: &Image,
        mapping: Mapping,
        output: &str,
    ) -> Result<()> {
        let mut pass = self.copy_pass(source, aspect, destination, mapping, output)?;
        pass.state.blend.targets[0].write_mask = 0xf;
        self.run_pass(&mut pass)
    }

    /// Draws one layer's depth into floats, or its stencil into integers, for a device that cannot sample it as it is.
    pub(super) fn draw_as_color(&mut self, source: &Image, destination: &Image) -> Result<()> {
        if !destination.format.gl.is_integer() {
            return self.draw_image(source, destination, Aspects::DEPTH, Mapping::IDENTITY);
        }
        let counted = self.stencil_as_color(source)?;
        self.repack(&counted, destination)
    }

    /// Shaders cannot write stencil, so it is cleared, and then each bit is set where a fragment survives.
    fn draw_stencil(&mut self, source: &Image, destination: &Image, mapping: Mapping) -> Result<()> {
        let counted =
            (!self.can_sample(source, Aspects::STENCIL)).then(|| self.stencil_as_color(source)).transpose()?;
        let (source, aspect, value) = match &counted {
            Some(counted) => (counted, Aspects::COLOR, "#define STENCIL uint(value.r * 255.0 + 0.5)\n"),
            None => (source, Aspects::STENCIL, "#define STENCIL value.r\n"),
        };
        let output = "#define WRITE if ((STENCIL & uint(arguments[2].z)) == 0u) discard";
        let mut pass = self.copy_pass(source, aspect, destination, mapping, output)?;
        pass.fragment.insert(0, value);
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
            pass.blend(hal::BlendOp::Add);
            pass.stencil(hal::Compare::Equal, hal::StencilOp::Keep, 0xff, 1 << bit);
            self.run_pass(&mut pass)?;
        }
        if color.samples() > 1 { self.resolved(&color) } else { Ok(color) }
    }
}
