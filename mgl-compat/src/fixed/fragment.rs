//! The fixed-function fragment stage as GLSL: texturing, colour sum and fog (compatibility profile §16).
//!
//! The five older texture functions are rewritten as combiners, so that one generator serves them all.

use super::glsl::Glsl;
use super::textures::Sampled;
use super::vertex::Wanted;
use crate::state::{CombineFunction as Function, CombineOperand as Operand, CombineSource as Source, *};
use mgl_state::format::BaseFormat;
use mgl_state::texture::TextureTarget;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct UnitKey {
    target: TextureTarget,
    /// For a texture that compares depth, the base format that the result is spread as.
    shadow: Option<BaseFormat>,
    combiners: [Combiner; 2],
}

/// All that the code of a fragment stage depends on. The default passes the primary colour through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FragmentKey {
    units: [Option<UnitKey>; MAX_TEXTURE_UNITS],
    color_sum: bool,
    fog: Option<FogMode>,
    /// Colours stay within 0..1 at every step.
    clamps: bool,
    pub image: Option<ImagePart>,
}

/// The unit that holds the image of a pixel rectangle while it is drawn.
pub(crate) const IMAGE_UNIT: usize = MAX_TEXTURE_UNITS;

/// What fragments take from the image of a pixel rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImagePart {
    Color,
    Depth,
}

impl ImagePart {
    /// Fetches the fragment's pixel, and gives the expression of its primary colour.
    fn write(self, glsl: &mut Glsl) -> &'static str {
        let (image, place) =
            (glsl.uniform("sampler2D", &format!("Texture_{IMAGE_UNIT}")), glsl.uniform("vec4", "ImagePlace"));
        glsl.line(format!("ivec2 at = ivec2((gl_FragCoord.xy - {place}.xy) / {place}.zw);"));
        glsl.line(format!("vec4 pixel = texelFetch({image}, clamp(at, ivec2(0), textureSize({image}, 0) - 1), 0);"));
        if self == Self::Color {
            return "pixel";
        }
        glsl.line("gl_FragDepth = pixel.r;");
        "gl_Color"
    }
}

/// The combiners of a texture function (compatibility profile tables 16.2 and 16.3).
fn combiners(unit: &TextureUnit, base: BaseFormat) -> [Combiner; 2] {
    use Operand::{Alpha, Color};
    use Source::{Constant, Previous, Texture};
    let part = |function, operand| Combiner::new(function, [Texture, Previous, Previous], [operand; 3]);
    let unchanged = |operand| Combiner::new(Function::Replace, [Previous; 3], [operand; 3]);
    let blend = |operand| Combiner::new(Function::Interpolate, [Constant, Previous, Texture], [operand; 3]);
    let intensity = base == BaseFormat::Intensity;
    let [color, alpha] = match unit.mode {
        TexEnvMode::Combine => return unit.combiners,
        TexEnvMode::Replace => [part(Function::Replace, Color), part(Function::Replace, Alpha)],
        TexEnvMode::Modulate => [part(Function::Modulate, Color), part(Function::Modulate, Alpha)],
        TexEnvMode::Decal if base.is_legacy() => [unchanged(Color), unchanged(Alpha)],
        TexEnvMode::Decal => [
            Combiner::new(Function::Interpolate, [Texture, Previous, Texture], [Color, Color, Alpha]),
            unchanged(Alpha),
        ],
        TexEnvMode::Blend => [blend(Color), if intensity { blend(Alpha) } else { part(Function::Modulate, Alpha) }],
        TexEnvMode::Add => {
            [part(Function::Add, Color), part(if intensity { Function::Add } else { Function::Modulate }, Alpha)]
        }
    };
    // A texture without alpha samples as 1, so multiplying by it is harmless, and RGB and RGBA share a program.
    let has_alpha = base.channels()[3] || intensity || alpha.function == Function::Modulate;
    [if base == BaseFormat::Alpha { unchanged(Color) } else { color }, if has_alpha { alpha } else { unchanged(Alpha) }]
}

impl FragmentKey {
    pub fn new(
        settings: &Settings,
        sampled: &[Option<Sampled>; MAX_TEXTURE_UNITS],
        fixed_vertex: bool,
        clamps: bool,
    ) -> Self {
        let unit = |at: usize| {
            let Sampled { target, base, compares } = sampled[at]?;
            let shadow = (compares && target != TextureTarget::D3).then_some(base);
            Some(UnitKey { target, shadow, combiners: combiners(&settings.units[at], base) })
        };
        let switches = settings.switches;
        let color_sum = if fixed_vertex && switches.has(Switch::Lighting) {
            settings.lighting.color_control == ColorControl::SeparateSpecular
        } else {
            switches.has(Switch::ColorSum)
        };
        Self {
            units: std::array::from_fn(unit),
            color_sum,
            fog: switches.has(Switch::Fog).then_some(settings.fog.mode),
            clamps,
            image: None,
        }
    }

    pub fn wanted(&self) -> Wanted {
        let tex_coords = self.units.iter().rev().fold(0, |bits, unit| bits << 1 | u8::from(unit.is_some()));
        Wanted { tex_coords, fog: self.fog.is_some() }
    }

    fn active_units(&self) -> impl Iterator<Item = (usize, &UnitKey)> {
        self.units.iter().enumerate().filter_map(|(unit, key)| Some((unit, key.as_ref()?)))
    }

    fn clamped(&self, value: String) -> String {
        if self.clamps { format!("clamp({value}, 0.0, 1.0)") } else { value }
    }

    pub fn source(&self) -> String {
        let mut glsl = Glsl::default();
        let primary = self.image.map_or("gl_Color", |part| part.write(&mut glsl));
        glsl.line(format!("vec4 primary = {}, color = primary;", self.clamped(primary.into())));
        for (unit, key) in self.active_units() {
            // Unclamped, so that the environment can scale a float texture into range.
            let texel = key.sample(&mut glsl, unit);
            glsl.line(format!("vec4 texel{unit} = {texel};"));
        }
        for (unit, key) in self.active_units() {
            self.write_unit(&mut glsl, unit, &key.combiners);
        }
        if self.color_sum {
            glsl.line(format!("color.rgb = {};", self.clamped("color.rgb + gl_SecondaryColor.rgb".into())));
        }
        if let Some(mode) = self.fog {
            let mut field = |name| glsl.uniform("float", &format!("Fog_{name}"));
            let clear = match mode {
                FogMode::Linear => format!("({} - gl_FogFragCoord) * {}", field("end"), field("scale")),
                FogMode::Exp => format!("exp(-{} * gl_FogFragCoord)", field("density")),
                FogMode::Exp2 => format!("exp(-{0} * {0} * gl_FogFragCoord * gl_FogFragCoord)", field("density")),
            };
            let fog = glsl.uniform("vec4", "Fog_color");
            glsl.line(format!("color.rgb = mix({fog}.rgb, color.rgb, clamp({clear}, 0.0, 1.0));"));
        }
        glsl.line("gl_FragColor = color;");
        glsl.finish()
    }

    fn write_unit(&self, glsl: &mut Glsl, unit: usize, combiners: &[Combiner; 2]) {
        // A unit that reads the texture of a disabled one is itself disabled.
        let is_missing = |source: &Source| self.units.get(source.index()).is_some_and(Option::is_none);
        if combiners.iter().flat_map(Combiner::used_sources).any(is_missing) {
            return;
        }
        let [color, alpha] = combiners.map(|combiner| combine(glsl, unit, &combiner));
        let value = match combiners[0].function {
            Function::Dot3Rgba | Function::Dot3RgbaUnscaled => color,
            _ => format!("vec4(({color}).rgb, ({alpha}).a)"),
        };
        glsl.line(format!("color = {};", self.clamped(value)));
    }
}

/// A combiner's result as a `vec4`.
fn combine(glsl: &mut Glsl, unit: usize, combiner: &Combiner) -> String {
    let mut argument = |at: usize| {
        let source = match combiner.sources[at] {
            Source::Texture => format!("texel{unit}"),
            Source::Constant => glsl.uniform("vec4", &format!("TextureEnvColor_{unit}")),
            Source::Primary => "primary".into(),
            Source::Previous => "color".into(),
            other => format!("texel{}", other.index()),
        };
        match combiner.operands[at] {
            Operand::Color => source,
            Operand::OneMinusColor => format!("(1.0 - {source})"),
            Operand::Alpha => format!("{source}.aaaa"),
            Operand::OneMinusAlpha => format!("(1.0 - {source}.aaaa)"),
        }
    };
    let first = argument(0);
    let value = match combiner.function {
        Function::Replace => first,
        Function::Modulate => format!("{first} * {}", argument(1)),
        Function::Add => format!("{first} + {}", argument(1)),
        Function::AddSigned => format!("{first} + {} - 0.5", argument(1)),
        Function::Subtract => format!("{first} - {}", argument(1)),
        Function::Interpolate => format!("mix({}, {first}, {})", argument(1), argument(2)),
        _ => format!("vec4(4.0 * dot({first}.rgb - 0.5, {}.rgb - 0.5))", argument(1)),
    };
    if combiner.scale == 1 || combiner.function >= Function::Dot3RgbUnscaled {
        value
    } else {
        format!("({value}) * {}.0", combiner.scale)
    }
}

impl UnitKey {
    fn sample(&self, glsl: &mut Glsl, unit: usize) -> String {
        let dimension = match self.target {
            TextureTarget::D1 => "1D",
            TextureTarget::D3 => "3D",
            TextureTarget::Cube => "Cube",
            TextureTarget::Rectangle => "2DRect",
            _ => "2D",
        };
        let shadow = if self.shadow.is_some() { "Shadow" } else { "" };
        let sampler = glsl.uniform(&format!("sampler{dimension}{shadow}"), &format!("Texture_{unit}"));
        let texel = match (self.target, self.shadow) {
            (TextureTarget::Cube, None) => format!("texture({sampler}, gl_TexCoord[{unit}].xyz)"),
            (TextureTarget::Cube, Some(_)) => format!("texture({sampler}, gl_TexCoord[{unit}])"),
            _ => format!("textureProj({sampler}, gl_TexCoord[{unit}])"),
        };
        match self.shadow {
            None => texel,
            Some(BaseFormat::Alpha) => format!("vec4(0.0, 0.0, 0.0, {texel})"),
            Some(BaseFormat::Intensity) => format!("vec4({texel})"),
            Some(BaseFormat::Luminance) => format!("vec4(vec3({texel}), 1.0)"),
            Some(_) => format!("vec4({texel}, 0.0, 0.0, 1.0)"),
        }
    }
}
