//! Vertices given one at a time (compatibility profile §10.2, §10.7).

use crate::Layer;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use crate::list::Node;
use crate::state::{Changes, MaterialParameter};
use mgl_core::{AttribValue, Face, Primitive};
use mgl_state::{Result, gl_error};

/// Vertices given one at a time (compatibility profile §10.2, §10.7).
pub trait Vertices: Sealed {
    /// Opens a primitive.
    fn begin(&mut self, mode: Primitive) -> Result<()> {
        let mut layer = self.layer();
        if layer.state.is_recording() { layer.record(Node::Begin(mode)) } else { layer.open_primitive(mode) }
    }

    /// Closes the primitive.
    fn end(&mut self) -> Result<()> {
        let mut layer = self.layer();
        if layer.state.is_recording() { layer.record(Node::End) } else { layer.close_primitive() }
    }

    /// Closes the primitive, and opens another of the same mode: `glPrimitiveRestartNV`.
    fn restart_primitive(&mut self) -> Result<()> {
        let mut layer = self.layer();
        match layer.open_mode() {
            Some(mode) => layer.end().and(layer.begin(mode)),
            // A list may be called inside a primitive.
            None => layer.primitive_command(|layer: &mut Layer<'_>| {
                let mode = layer.state.open.ok_or_else(|| gl_error!(InvalidOperation, "no primitive is open"))?;
                layer.close_primitive().and_then(|()| layer.open_primitive(mode))
            }),
        }
    }

    /// Sets an attribute: `glVertex`, `glColor`, `glTexCoord`, `glVertexAttrib` and their kin.
    #[inline(always)]
    fn attribute(&mut self, attribute: Attribute, value: [f32; 4]) -> Result<()> {
        let state = self.layer().state;
        let column = if attribute.is_position() { Attribute::ZERO } else { attribute };
        let may_join = state.open.is_some() || !attribute.is_position();
        if may_join && !state.is_recording() && state.batch.set_floats(column, value) {
            if attribute.is_position() {
                state.batch.emit();
            }
            return Ok(());
        }
        self.attribute_value(attribute, AttribValue::Float(value))
    }

    /// Sets an attribute to numbers of any kind.
    #[inline(never)]
    fn attribute_value(&mut self, attribute: Attribute, value: AttribValue) -> Result<()> {
        self.layer().record(Node::Attribute(attribute, value))
    }

    /// Draws a rectangle between two corners.
    fn rect(&mut self, [x1, y1]: [f32; 2], [x2, y2]: [f32; 2]) -> Result<()> {
        self.begin(Primitive::Quads)?;
        for [x, y] in [[x1, y1], [x2, y1], [x2, y2], [x1, y2]] {
            self.attribute(Attribute::POSITION, [x, y, 0.0, 1.0])?;
        }
        self.end()
    }

    /// Sets a property of a material. This may come inside a primitive.
    fn material(&mut self, face: Face, parameter: MaterialParameter) -> Result<()> {
        self.layer().primitive_command(move |layer: &mut Layer<'_>| {
            let before = layer.state.settings.lighting.materials;
            let mut after = before;
            after.set(face, parameter)?;
            if after == before {
                return Ok(());
            }
            layer.flush();
            let batch = &mut layer.state.batch;
            if batch.count > 0 {
                batch.material_changes.extend(batch.material_changes.is_empty().then_some((0, before)));
                batch.material_changes.push((batch.count, after));
            }
            layer.state.settings.lighting.materials = after;
            layer.state.changes |= Changes::MATERIAL;
            layer.track_color();
            Ok(())
        })
    }
}
