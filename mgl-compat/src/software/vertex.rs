//! Transformation, lighting and coordinate generation of one vertex (compatibility profile §12).

use super::{Attributes, Outputs, Software};
use crate::fixed::BACK_COLOR_LOCATIONS;
use crate::geometry::{Attribute, VertexRows};
use crate::math::*;
use crate::state::*;
use mgl_state::Result;
use mgl_state::pipeline::Capability;
use mgl_state::vertex::AttribValue;

/// A vertex after the vertex stage, with what feedback reports of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shaded {
    pub eye: Vec4,
    pub clip: Vec4,
    /// The primary colour of the front and of the back.
    pub colors: [Vec4; 2],
    pub tex_coord: Vec4,
}

impl Shaded {
    pub fn lerp(&self, other: &Self, t: f32) -> Self {
        Self {
            eye: lerp(self.eye, other.eye, t),
            clip: lerp(self.clip, other.clip, t),
            colors: [0, 1].map(|face| lerp(self.colors[face], other.colors[face], t)),
            tex_coord: lerp(self.tex_coord, other.tex_coord, t),
        }
    }
}

impl Software<'_> {
    fn eye(&self, attributes: &Attributes) -> Vec4 {
        &self.matrices.modelview.top * attributes[0]
    }

    fn normal(&self, attributes: &Attributes) -> Vec3 {
        let (modelview, switches) = (&self.matrices.modelview.top, self.settings.switches);
        let normal = xyz(&modelview.normal_matrix() * extend(xyz(attributes[Attribute::NORMAL.location()]), 0.0));
        match () {
            _ if switches.has(Switch::Normalize) => normalize(normal),
            _ if switches.has(Switch::RescaleNormal) => scale(normal, modelview.normal_scale()),
            _ => normal,
        }
    }

    /// The primary and secondary colour of one face.
    fn colors(&self, attributes: &Attributes, materials: &Materials, face: usize) -> [Vec4; 2] {
        let colors = if self.settings.switches.has(Switch::Lighting) {
            self.light(attributes, *materials, face.min(self.settings.lighting.two_sided.into()))
        } else {
            [Attribute::COLOR, Attribute::SECONDARY_COLOR].map(|color| attributes[color.location()])
        };
        self.clamped(colors)
    }

    fn light(&self, attributes: &Attributes, mut materials: Materials, face: usize) -> [Vec4; 2] {
        let (lighting, switches) = (&self.settings.lighting, self.settings.switches);
        if switches.has(Switch::ColorMaterial) {
            materials.paint(lighting.tracked, attributes[Attribute::COLOR.location()]);
        }
        let ([ambient, diffuse, _, emission], shininess) = (materials.0[face].colors, materials.0[face].shininess);
        let eye = self.eye(attributes);
        let from_eye = scale(xyz(eye), -1.0 / eye[3]);
        let normal = scale(self.normal(attributes), if face == 0 { 1.0 } else { -1.0 });
        let viewer = if lighting.local_viewer { normalize(from_eye) } else { [0.0, 0.0, 1.0] };
        let mut primary = add(emission, product(ambient, lighting.ambient));
        let mut highlight = [0.0; 4];
        for (light, _) in lighting.lights.iter().zip(Switch::ALL).filter(|&(_, &switch)| switches.has(switch)) {
            let (mut toward, mut strength) = (light.place(), 1.0);
            if light.is_positional() {
                let far = length(add(toward, from_eye));
                toward = normalize(add(toward, from_eye));
                strength /= dot(light.attenuation, [1.0, far, far * far]);
            }
            if light.is_spot() {
                let spot = -dot(toward, normalize(light.spot_direction));
                strength *= if spot >= light.spot_cosine() { spot.max(0.0).powf(light.spot_exponent) } else { 0.0 };
            }
            let term = |part: MaterialColor, by: f32| {
                scale(product(light.colors[part.index()], materials.0[face].colors[part.index()]), strength * by)
            };
            let facing = dot(normal, toward).max(0.0);
            primary = add(primary, add(term(MaterialColor::Ambient, 1.0), term(MaterialColor::Diffuse, facing)));
            if facing > 0.0 {
                let gloss = dot(normal, normalize(add(toward, viewer))).max(0.0).powf(shininess);
                highlight = add(highlight, term(MaterialColor::Specular, gloss));
            }
        }
        if lighting.color_control == ColorControl::Single {
            primary = add(primary, std::mem::take(&mut highlight));
        }
        [extend(xyz(primary), diffuse[3]), extend(xyz(highlight), 1.0)]
    }

    fn tex_coord(&self, attributes: &Attributes, unit: usize) -> Vec4 {
        let settings = &self.settings.units[unit];
        let mut coord = attributes[Attribute::TEX_COORD.location() + unit];
        let reflection = || {
            let (incident, normal) = (normalize(xyz(self.eye(attributes))), self.normal(attributes));
            add(incident, scale(normal, -2.0 * dot(normal, incident)))
        };
        for (at, mode) in settings.generation().into_iter().enumerate() {
            coord[at] = match mode {
                None => coord[at],
                Some(TexGenMode::ObjectLinear) => dot(attributes[0], settings.generators[at].object_plane),
                Some(TexGenMode::EyeLinear) => dot(self.eye(attributes), settings.generators[at].eye_plane),
                Some(TexGenMode::Sphere) => reflection()[at] / (2.0 * length(add(reflection(), [0.0, 0.0, 1.0]))) + 0.5,
                Some(TexGenMode::Reflection) => reflection()[at],
                Some(TexGenMode::Normal) => self.normal(attributes)[at],
            };
        }
        &self.matrices.texture[unit].top * coord
    }

    fn shade(&self, attributes: &Attributes, materials: &Materials) -> Shaded {
        let eye = self.eye(attributes);
        let colors = [0, 1].map(|face| self.colors(attributes, materials, face)[0]);
        Shaded { eye, clip: &self.matrices.projection.top * eye, colors, tex_coord: self.tex_coord(attributes, 0) }
    }

    fn shaded_by_program(&self, outputs: &Outputs) -> Shaded {
        let back = usize::from(self.pipeline.enabled.has(Capability::VertexProgramTwoSide));
        let colors = self.clamped([outputs.colors[0], outputs.colors[back]]);
        Shaded { eye: outputs.clip_vertex, clip: outputs.position, colors, tex_coord: outputs.tex_coords[0] }
    }

    fn clamped(&self, colors: [Vec4; 2]) -> [Vec4; 2] {
        if self.clamps_colors { colors.map(saturate) } else { colors }
    }

    fn materials<'a>(&'a self, rows: &'a VertexRows, vertex: u32) -> &'a Materials {
        let earlier = &rows.material_changes[..rows.material_changes.partition_point(|&(from, _)| from <= vertex)];
        earlier.last().map_or(&self.settings.lighting.materials, |(_, materials)| materials)
    }

    pub(super) fn shade_all(&self, rows: &VertexRows) -> Vec<Shaded> {
        if !self.outputs.is_empty() {
            return self.outputs.iter().map(|outputs| self.shaded_by_program(outputs)).collect();
        }
        (0..rows.count).map(|vertex| self.shade(&self.attributes(rows, vertex), self.materials(rows, vertex))).collect()
    }

    /// The same geometry with lit colours in place of its own.
    pub fn light_all(&self, rows: &VertexRows) -> Result<VertexRows> {
        let [primary, secondary] = BACK_COLOR_LOCATIONS.map(Attribute::generic);
        let places = [[Attribute::COLOR, Attribute::SECONDARY_COLOR], [primary?, secondary?]];
        let mut lit = rows.emptied();
        lit.runs.clone_from(&rows.runs);
        for vertex in 0..rows.count {
            lit.template[..rows.template.len()].copy_from_slice(rows.row(vertex));
            for (face, places) in places.into_iter().enumerate() {
                let colors = self.colors(&self.attributes(rows, vertex), self.materials(rows, vertex), face);
                places
                    .into_iter()
                    .zip(colors)
                    .for_each(|(place, color)| lit.set_or_add(place, AttribValue::Float(color)));
            }
            lit.emit();
        }
        Ok(lit)
    }

    /// What `glRasterPos` makes of a point; `None` if it is clipped.
    pub fn raster_position(&self, position: Vec4) -> Option<RasterPosition> {
        if let Some(outputs) = self.outputs.first() {
            let shaded = self.shaded_by_program(outputs);
            return self.is_inside(&shaded).then(|| RasterPosition {
                valid: true,
                window: self.window(&shaded),
                distance: outputs.fog_coord,
                colors: self.clamped([outputs.colors[0], outputs.secondary_color]),
                tex_coords: outputs.tex_coords,
            });
        }
        let mut attributes = self.current;
        attributes[0] = position;
        let materials = &self.settings.lighting.materials;
        let shaded = self.shade(&attributes, materials);
        self.is_inside(&shaded).then(|| RasterPosition {
            valid: true,
            window: self.window(&shaded),
            distance: self
                .settings
                .fog
                .measure()
                .map_or(attributes[Attribute::FOG_COORD.location()][0], |_| length(xyz(shaded.eye))),
            colors: self.colors(&attributes, materials, 0),
            tex_coords: std::array::from_fn(|unit| self.tex_coord(&attributes, unit)),
        })
    }

    /// What `glWindowPos` makes of a point.
    pub fn window_position(&self, [x, y, z]: Vec3) -> RasterPosition {
        let [near, far] = self.pipeline.depth_ranges[0].map(|depth| depth as f32);
        let colors = [Attribute::COLOR, Attribute::SECONDARY_COLOR].map(|color| self.current[color.location()]);
        RasterPosition {
            valid: true,
            window: [x, y, near + z.clamp(0.0, 1.0) * (far - near), 1.0],
            distance: self.settings.fog.measure().map_or(self.current[Attribute::FOG_COORD.location()][0], |_| 0.0),
            colors: self.clamped(colors),
            tex_coords: std::array::from_fn(|unit| self.current[Attribute::TEX_COORD.location() + unit]),
        }
    }
}
