//! The fixed-function vertex stage as GLSL (compatibility profile §12).

use super::glsl::Glsl;
use crate::Matrix;
use crate::state::*;
use mgl_state::pipeline::Face;

/// What the later stages read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wanted {
    pub tex_coords: u8,
    pub fog: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct LightingKey {
    /// A bit for each light.
    enabled: u8,
    positional: u8,
    spots: u8,
    local_viewer: bool,
    two_sided: bool,
    separate_specular: bool,
    tracked: Option<(Face, MaterialColor)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Colors {
    #[default]
    Unlit,
    Lit(LightingKey),
    /// Lit already: the back colours are in the generic attributes of [`BACK_COLOR_LOCATIONS`].
    Given,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct CoordKey {
    generation: [Option<TexGenMode>; 4],
    has_matrix: bool,
}

/// Where the primary and secondary back colours of vertices that are lit already come in.
pub(crate) const BACK_COLOR_LOCATIONS: [u32; 2] = [6, 7];

/// All that the code of a vertex stage depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct VertexKey {
    /// Positions are in clip space and attributes are final, as for pixel rectangles.
    untransformed: bool,
    colors: Colors,
    normalize: bool,
    rescale: bool,
    coords: [Option<CoordKey>; MAX_TEXTURE_UNITS],
    fog: Option<Option<FogDistance>>,
    pub attenuates_points: bool,
}

impl VertexKey {
    pub fn new(settings: &Settings, matrices: &Matrices, wanted: Wanted) -> Self {
        let (switches, lighting) = (settings.switches, &settings.lighting);
        let lit = || {
            let enabled = switches.bits(Switch::Light0, Switch::Light7) as u8;
            let those = |test: fn(&Light) -> bool| {
                enabled & lighting.lights.iter().rev().fold(0, |bits, light| bits << 1 | u8::from(test(light)))
            };
            LightingKey {
                enabled,
                positional: those(Light::is_positional),
                spots: those(Light::is_spot),
                local_viewer: lighting.local_viewer,
                two_sided: lighting.two_sided,
                separate_specular: lighting.color_control == ColorControl::SeparateSpecular,
                tracked: switches.has(Switch::ColorMaterial).then_some(lighting.tracked),
            }
        };
        let coord = |unit: usize| CoordKey {
            generation: settings.units[unit].generation(),
            has_matrix: matrices.texture[unit].top != Matrix::IDENTITY,
        };
        let mut key = Self {
            colors: if switches.has(Switch::Lighting) { Colors::Lit(lit()) } else { Colors::Unlit },
            coords: std::array::from_fn(|unit| (wanted.tex_coords >> unit & 1 != 0).then(|| coord(unit))),
            fog: wanted.fog.then(|| settings.fog.measure()),
            attenuates_points: settings.points != Points::default(),
            ..Self::default()
        };
        if key.uses_normal() {
            key.normalize = switches.has(Switch::Normalize);
            key.rescale = switches.has(Switch::RescaleNormal) && !key.normalize;
        }
        key
    }

    /// The stage that passes everything through.
    pub fn untransformed(wanted: Wanted) -> Self {
        let coords = std::array::from_fn(|unit| (wanted.tex_coords >> unit & 1 != 0).then(CoordKey::default));
        Self { untransformed: true, coords, fog: wanted.fog.then_some(None), ..Self::default() }
    }

    /// The same stage for vertices that are lit already.
    pub fn with_given_colors(self) -> Self {
        Self { colors: Colors::Given, ..self }
    }

    fn generated(&self) -> impl Iterator<Item = TexGenMode> {
        self.coords.iter().flatten().flat_map(|coord| coord.generation).flatten()
    }

    fn uses_normal(&self) -> bool {
        matches!(self.colors, Colors::Lit(_)) || self.generated().any(|mode| mode >= TexGenMode::Sphere)
    }

    fn uses_eye(&self) -> bool {
        let lighting = matches!(self.colors, Colors::Lit(key) if key.positional != 0 || key.local_viewer);
        lighting || self.attenuates_points || matches!(self.fog, Some(Some(_))) || self.generated().next().is_some()
    }

    pub fn source(&self) -> String {
        let mut glsl = Glsl::default();
        // The built-in, so that positions are invariant with those of a shader that calls it too.
        glsl.line(if self.untransformed { "gl_Position = gl_Vertex;" } else { "gl_Position = ftransform();" });
        if self.uses_eye() {
            glsl.line("vec4 eye = gl_ModelViewMatrix * gl_Vertex;");
        }
        if self.uses_normal() {
            glsl.line("vec3 normal = gl_NormalMatrix * gl_Normal;");
            if self.normalize {
                glsl.line("normal *= inversesqrt(max(dot(normal, normal), 1e-30));");
            } else if self.rescale {
                glsl.line("normal *= gl_NormalScale;");
            }
        }
        match self.colors {
            Colors::Lit(key) => key.write(&mut glsl),
            _ => glsl.line("gl_FrontColor = gl_Color; gl_FrontSecondaryColor = gl_SecondaryColor;"),
        }
        if self.colors == Colors::Given {
            glsl.input(BACK_COLOR_LOCATIONS[0], "back_color");
            glsl.input(BACK_COLOR_LOCATIONS[1], "back_secondary_color");
            glsl.line("gl_BackColor = back_color; gl_BackSecondaryColor = back_secondary_color;");
        }
        self.write_coords(&mut glsl);
        match self.fog {
            None => {}
            Some(None) => glsl.line("gl_FogFragCoord = gl_FogCoord;"),
            Some(Some(FogDistance::Radial)) => glsl.line("gl_FogFragCoord = length(eye.xyz);"),
            Some(Some(FogDistance::Plane)) => glsl.line("gl_FogFragCoord = -eye.z;"),
            Some(Some(FogDistance::PlaneAbsolute)) => glsl.line("gl_FogFragCoord = abs(eye.z);"),
        }
        if self.attenuates_points {
            // The distance is taken along the view axis, as for fog, which is what programs were written against.
            glsl.line("float far = abs(eye.z);");
            glsl.line("float shrink = gl_Point.distanceConstantAttenuation + far * (gl_Point.distanceLinearAttenuation + far * gl_Point.distanceQuadraticAttenuation);");
            glsl.line("gl_PointSize = clamp(gl_Point.size * inversesqrt(shrink), gl_Point.sizeMin, gl_Point.sizeMax);");
        }
        glsl.finish()
    }

    fn write_coords(&self, glsl: &mut Glsl) {
        if self.generated().any(|mode| matches!(mode, TexGenMode::Sphere | TexGenMode::Reflection)) {
            glsl.line("vec3 reflection = reflect(normalize(eye.xyz), normal);");
            glsl.line("vec2 sphere = reflection.xy / (2.0 * length(reflection + vec3(0.0, 0.0, 1.0))) + 0.5;");
        }
        for (unit, key) in self.coords.iter().enumerate() {
            let Some(key) = key else { continue };
            glsl.line(format!("vec4 coord{unit} = gl_MultiTexCoord{unit};"));
            for ((mode, name), part) in key.generation.into_iter().zip("STRQ".chars()).zip("xyzw".chars()) {
                let value = match mode {
                    None => continue,
                    Some(TexGenMode::ObjectLinear) => {
                        format!("dot(gl_Vertex, {})", glsl.uniform("vec4", &format!("ObjectPlane{name}_{unit}")))
                    }
                    Some(TexGenMode::EyeLinear) => {
                        format!("dot(eye, {})", glsl.uniform("vec4", &format!("EyePlane{name}_{unit}")))
                    }
                    Some(TexGenMode::Sphere) => format!("sphere.{part}"),
                    Some(TexGenMode::Reflection) => format!("reflection.{part}"),
                    Some(TexGenMode::Normal) => format!("normal.{part}"),
                };
                glsl.line(format!("coord{unit}.{part} = {value};"));
            }
            let matrix = if key.has_matrix {
                glsl.uniform("mat4", &format!("TextureMatrix_{unit}")) + " * "
            } else {
                String::new()
            };
            glsl.line(format!("gl_TexCoord[{unit}] = {matrix}coord{unit};"));
        }
    }
}

impl LightingKey {
    fn sides(&self) -> &'static [(&'static str, &'static str)] {
        &[("Front", "normal"), ("Back", "-normal")][..1 + usize::from(self.two_sided)]
    }

    fn write(&self, glsl: &mut Glsl) {
        glsl.line(if self.local_viewer {
            "vec3 viewer = -normalize(eye.xyz);"
        } else {
            "vec3 viewer = vec3(0.0, 0.0, 1.0);"
        });
        let ambient = glsl.uniform("vec4", "LightModel_ambient");
        glsl.line(format!("vec3 ambient = {ambient}.rgb;"));
        for (side, _) in self.sides() {
            glsl.line(format!("vec3 diffuse{side} = vec3(0.0), specular{side} = vec3(0.0);"));
        }
        for light in (0..MAX_LIGHTS).filter(|light| self.enabled >> light & 1 != 0) {
            self.write_light(glsl, light);
        }
        for (face, (side, _)) in self.sides().iter().enumerate() {
            use MaterialColor::{Ambient, Diffuse, Emission, Specular};
            let [ambient, diffuse, specular, emission] =
                [(Ambient, "ambient"), (Diffuse, "diffuse"), (Specular, "specular"), (Emission, "emission")].map(
                    |(part, name)| {
                        let tracked = self.tracked.is_some_and(|(faces, parts)| {
                            faces.indices().contains(&face) && parts.places().contains(&part.index())
                        });
                        if tracked {
                            "gl_Color".into()
                        } else {
                            glsl.uniform("vec4", &format!("{side}Material_{name}"))
                        }
                    },
                );
            let highlight = format!("specular{side} * {specular}.rgb");
            let (primary, secondary) =
                if self.separate_specular { ("vec3(0.0)", &*highlight) } else { (&*highlight, "vec3(0.0)") };
            glsl.line(format!(
                "gl_{side}Color = vec4({emission}.rgb + ambient * {ambient}.rgb + diffuse{side} * {diffuse}.rgb + {primary}, {diffuse}.a);"
            ));
            glsl.line(format!("gl_{side}SecondaryColor = vec4({secondary}, 1.0);"));
        }
    }

    fn write_light(&self, glsl: &mut Glsl, light: usize) {
        let field = |glsl: &mut Glsl, data_type, name| glsl.uniform(data_type, &format!("LightSource_{light}_{name}"));
        let place = field(glsl, "vec3", "place");
        glsl.line(format!("{{ vec3 toward = {place}; float strength = 1.0;"));
        if self.positional >> light & 1 != 0 {
            let attenuation = field(glsl, "vec3", "attenuation");
            glsl.line("toward -= eye.xyz / eye.w; float far = length(toward); toward /= far;");
            glsl.line(format!("strength /= dot({attenuation}, vec3(1.0, far, far * far));"));
        }
        if self.spots >> light & 1 != 0 {
            let direction = field(glsl, "vec3", "spotDirection");
            let [cutoff, exponent] = ["spotCosCutoff", "spotExponent"].map(|name| field(glsl, "float", name));
            glsl.line(format!("float spot = dot(-toward, normalize({direction}));"));
            glsl.line(format!("strength *= spot >= {cutoff} ? pow(max(spot, 1e-30), {exponent}) : 0.0;"));
        }
        let [ambient, diffuse, specular] = ["ambient", "diffuse", "specular"].map(|name| field(glsl, "vec4", name));
        glsl.line(format!("ambient += strength * {ambient}.rgb; vec3 halfway = normalize(toward + viewer);"));
        for (side, normal) in self.sides() {
            let shininess = glsl.uniform("float", &format!("{side}Material_shininess"));
            glsl.line(format!("if (dot({normal}, toward) > 0.0) {{"));
            glsl.line(format!("    diffuse{side} += strength * dot({normal}, toward) * {diffuse}.rgb;"));
            glsl.line(format!("    specular{side} += strength * pow(max(dot({normal}, halfway), 1e-30), {shininess}) * {specular}.rgb; }}"));
        }
        glsl.line("}");
    }
}
