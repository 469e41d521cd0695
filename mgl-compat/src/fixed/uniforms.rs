//! The values of built-in uniforms, for applications' shaders and generated ones alike (GLSL 4.60 §7.4.1).
//!
//! A program's uniforms are matched by name to their sources once. A draw rewrites only those whose state changed.

use super::glsl::UNIFORM_PREFIX;
use crate::Matrix;
use crate::math::{Vec4, add, extend, product, saturate, xyz};
use crate::state::{Changes, Light, MAX_LIGHTS, Material, Matrices, Settings};
use mgl_state::pipeline::PipelineState;
use mgl_state::program::{DataType, Reflection, UniformStorage, UniformValues};
use std::ops::Range;

/// All that built-in uniforms are computed from.
pub(crate) struct Sources<'a> {
    pub settings: &'a Settings,
    pub matrices: &'a Matrices,
    pub pipeline: &'a PipelineState,
    pub clamps_fragments: bool,
    pub image_place: Vec4,
}

impl Sources<'_> {
    fn light(&self, at: usize) -> &Light {
        &self.settings.lighting.lights[at]
    }

    fn material(&self, face: usize) -> &Material {
        &self.settings.lighting.materials.0[face]
    }

    fn color(&self, color: Vec4) -> Vec4 {
        if self.clamps_fragments { saturate(color) } else { color }
    }
}

/// An element's index in its array, and a second number whose meaning depends on the uniform.
type Indices = (usize, usize);

#[derive(Clone, Copy)]
enum Compute {
    Vector(fn(&Sources<'_>, Indices) -> Vec4),
    Matrix { matrix: fn(&Sources<'_>, usize) -> Matrix, inverse: bool, transpose: bool },
}

/// A uniform's formula, its second index, and what it depends on.
type Source = (Compute, usize, Changes);

fn vector(changes: Changes, second: usize, compute: fn(&Sources<'_>, Indices) -> Vec4) -> Option<Source> {
    Some((Compute::Vector(compute), second, changes))
}

fn position(names: &[&str], name: &str) -> Option<usize> {
    names.iter().position(|own| *own == name)
}

fn matrix_source(name: &str) -> Option<Source> {
    let (name, transpose) = name.strip_suffix("Transpose").map_or((name, false), |stem| (stem, true));
    let (name, inverse) = name.strip_suffix("Inverse").map_or((name, false), |stem| (stem, true));
    let (changes, matrix): (_, fn(&Sources<'_>, usize) -> Matrix) = match name {
        "ModelViewMatrix" => (Changes::MODELVIEW, |s, _| s.matrices.modelview.top),
        "NormalMatrix" => (Changes::MODELVIEW, |s, _| s.matrices.modelview.top.normal_matrix()),
        "ProjectionMatrix" => (Changes::PROJECTION, |s, _| s.matrices.projection.top),
        "ModelViewProjectionMatrix" => {
            (Changes::MODELVIEW | Changes::PROJECTION, |s, _| &s.matrices.projection.top * &s.matrices.modelview.top)
        }
        "TextureMatrix" => (Changes::TEXTURE_MATRIX, |s, unit| s.matrices.texture[unit].top),
        _ => return None,
    };
    Some((Compute::Matrix { matrix, inverse, transpose }, 0, changes))
}

const COLORS: [&str; 4] = ["ambient", "diffuse", "specular", "emission"];

fn light_source(field: &str) -> Option<Source> {
    const ATTENUATION: [&str; 3] = ["constantAttenuation", "linearAttenuation", "quadraticAttenuation"];
    let (second, compute): (_, fn(&Sources<'_>, Indices) -> Vec4) = match field {
        "position" => (0, |s, (light, _)| s.light(light).position),
        "place" => (0, |s, (light, _)| extend(s.light(light).place(), 0.0)),
        "halfVector" => (0, |s, (light, _)| s.light(light).half_vector()),
        "spotDirection" => (0, |s, (light, _)| extend(s.light(light).spot_direction, 0.0)),
        "spotExponent" => (0, |s, (light, _)| [s.light(light).spot_exponent; 4]),
        "spotCutoff" => (0, |s, (light, _)| [s.light(light).spot_cutoff; 4]),
        "spotCosCutoff" => (0, |s, (light, _)| [s.light(light).spot_cosine(); 4]),
        "attenuation" => (0, |s, (light, _)| extend(s.light(light).attenuation, 0.0)),
        _ => match position(&ATTENUATION, field) {
            Some(factor) => (factor, |s, (light, factor)| [s.light(light).attenuation[factor]; 4]),
            None => (position(&COLORS[..3], field)?, |s, (light, color)| s.light(light).colors[color]),
        },
    };
    vector(Changes::LIGHTS, second, compute)
}

/// The second index is the face, plus twice the colour's.
fn material_source(name: &str, field: &str, face: usize) -> Option<Source> {
    let both = Changes::LIGHTS | Changes::MATERIAL;
    let part = |colors| Some(position(colors, field)? * 2 + face);
    match name {
        "Material" if field == "shininess" => {
            vector(Changes::MATERIAL, face, |s, (_, face)| [s.material(face).shininess; 4])
        }
        "Material" => vector(Changes::MATERIAL, part(&COLORS)?, |s, (_, at)| s.material(at % 2).colors[at / 2]),
        "LightProduct" => vector(both, part(&COLORS[..3])?, |s, (light, at)| {
            let material = s.material(at % 2).colors[at / 2];
            extend(xyz(product(s.light(light).colors[at / 2], material)), material[3])
        }),
        "LightModelProduct" => vector(both, face, |s, (_, face)| {
            let [ambient, diffuse, _, emission] = s.material(face).colors;
            extend(xyz(add(emission, product(ambient, s.settings.lighting.ambient))), diffuse[3])
        }),
        _ => None,
    }
}

fn source(name: &str, field: &str) -> Option<Source> {
    const POINT: [&str; 7] = [
        "size",
        "sizeMin",
        "sizeMax",
        "fadeThresholdSize",
        "distanceConstantAttenuation",
        "distanceLinearAttenuation",
        "distanceQuadraticAttenuation",
    ];
    let coord = |prefix| position(&["S", "T", "R", "Q"], name.strip_prefix(prefix)?);
    if let Some(coord) = coord("EyePlane") {
        return vector(Changes::TEXTURING, coord, |s, (unit, coord)| {
            s.settings.units[unit].generators[coord].eye_plane
        });
    }
    if let Some(coord) = coord("ObjectPlane") {
        return vector(Changes::TEXTURING, coord, |s, (unit, coord)| {
            s.settings.units[unit].generators[coord].object_plane
        });
    }
    if let Some((face, name)) =
        ["Front", "Back"].iter().enumerate().find_map(|(face, side)| Some((face, name.strip_prefix(side)?)))
    {
        return material_source(name, field, face);
    }
    match name {
        "LightSource" => light_source(field),
        "LightModel" => vector(Changes::LIGHTS, 0, |s, _| s.settings.lighting.ambient),
        "ImagePlace" => vector(Changes::POINTS, 0, |s, _| s.image_place),
        "NormalScale" => vector(Changes::MODELVIEW, 0, |s, _| [s.matrices.modelview.top.normal_scale(); 4]),
        "ClipPlane" => vector(Changes::CLIP_PLANES, 0, |s, (plane, _)| s.pipeline.legacy.eye_clip_planes[plane]),
        "TextureEnvColor" => vector(Changes::TEXTURING, 0, |s, (unit, _)| s.color(s.settings.units[unit].color)),
        "Fog" if field == "color" => vector(Changes::FOG, 0, |s, _| s.color(s.settings.fog.color)),
        "Fog" => vector(Changes::FOG, position(&["density", "start", "end", "scale"], field)?, |s, (_, at)| {
            let fog = &s.settings.fog;
            [[fog.density, fog.start, fog.end, fog.scale()][at]; 4]
        }),
        "Point" => vector(Changes::POINTS, position(&POINT, field)?, |s, (_, at)| {
            let (points, [a, b, c]) = (&s.settings.points, s.settings.points.attenuation);
            [[s.pipeline.point_size, points.min, points.max, s.pipeline.point_fade_threshold, a, b, c][at]; 4]
        }),
        _ => matrix_source(name),
    }
}

struct Entry {
    compute: Compute,
    indices: Indices,
    offset: u32,
    column_stride: u32,
    columns: u8,
    rows: u8,
}

/// Where each built-in uniform of one program comes from.
#[derive(Default)]
pub(crate) struct BuiltinUniforms {
    /// The entries, by what they depend on.
    groups: Vec<(Changes, Vec<Entry>)>,
    depends_on: Changes,
}

impl BuiltinUniforms {
    /// In a `generated` program every uniform is the layer's.
    pub fn new(reflection: &Reflection, generated: bool) -> Self {
        let mut this = Self::default();
        for uniform in reflection.uniforms.iter().filter(|uniform| generated || uniform.builtin) {
            let UniformStorage::Words { offset, array_stride, column_stride } = uniform.storage else { continue };
            let DataType::Numeric { columns, rows, .. } = uniform.data_type else { continue };
            let path = uniform.name.trim_start_matches("gl_").trim_start_matches(UNIFORM_PREFIX);
            let mut parts = path.split(['[', ']', '.', '_']).filter(|part| !part.is_empty()).peekable();
            let name = parts.next().unwrap_or_default();
            let first =
                parts.next_if(|part| part.parse::<usize>().is_ok()).and_then(|part| part.parse().ok()).unwrap_or(0);
            let Some((compute, second, changes)) = source(name, parts.next().unwrap_or_default()) else { continue };
            this.depends_on |= changes;
            let group = this.groups.iter().position(|group| group.0 == changes).unwrap_or_else(|| {
                this.groups.push((changes, Vec::new()));
                this.groups.len() - 1
            });
            // Every array of built-ins is as long as that of the lights.
            for (element, index) in (0..uniform.elements()).zip(first..MAX_LIGHTS) {
                let offset = offset + element * array_stride;
                this.groups[group].1.push(Entry {
                    compute,
                    indices: (index, second),
                    offset,
                    column_stride,
                    columns,
                    rows,
                });
            }
        }
        this
    }

    /// Rewrites the uniforms that depend on `changes`, and widens `written` to their words.
    #[inline]
    pub fn update(&self, changes: Changes, sources: &Sources<'_>, values: &UniformValues, written: &mut Range<u32>) {
        if !self.depends_on.intersects(changes) {
            return;
        }
        for (_, entries) in self.groups.iter().filter(|group| group.0.intersects(changes)) {
            for entry in entries {
                let end = entry.write(sources, values);
                *written = written.start.min(entry.offset)..written.end.max(end);
            }
        }
    }
}

impl Entry {
    /// Stores its value, and tells where that ends.
    #[inline]
    fn write(&self, sources: &Sources<'_>, values: &UniformValues) -> u32 {
        let store = |column: u32, numbers: &[f32]| {
            let first = self.offset + column * self.column_stride;
            values.store_words(first, bytemuck::cast_slice(numbers));
            first + numbers.len() as u32
        };
        let rows = usize::from(self.rows);
        let (mut matrix, inverse, transpose) = match self.compute {
            Compute::Vector(compute) => return store(0, &compute(sources, self.indices)[..rows]),
            Compute::Matrix { matrix, inverse, transpose } => (matrix(sources, self.indices.0), inverse, transpose),
        };
        if inverse {
            matrix = matrix.inverse();
        }
        if transpose {
            matrix = matrix.transpose();
        }
        if (self.columns, rows, self.column_stride) == (4, 4, 4) {
            return store(0, matrix.0.as_flattened());
        }
        (0..self.columns.into()).zip(&matrix.0).fold(0, |_, (column, numbers)| store(column, &numbers[..rows]))
    }
}
