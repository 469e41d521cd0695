//! Lighting, texturing, fog and the other state that colours fragments (compatibility profile §12, §14, §16).

use crate::Layer;
use crate::layer::Sealed;
use crate::math::Vec4;
use crate::state::*;
use mgl_core::{CompareFunc, Face, Value};
use mgl_state::{Result, gl, gl_error, require};

/// Lighting, texturing, fog and the other state that colours fragments (compatibility profile §12, §14, §16).
///
/// A parameter whose value is an enumerant takes it as a float. Lights are counted from 0.
pub trait Shading: Sealed {
    /// `glEnable` and `glDisable`, for what core's [`Capability`](mgl_core::Capability) lacks.
    fn set_switch(&mut self, switch: Switch, enabled: bool) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let switches = layer.switches(switch)?;
            if switches.has(switch) != enabled {
                switches.set(switch, enabled);
                layer.state.changes |=
                    if switch.is_per_unit() { Changes::KEYS | Changes::TEXTURE_TARGETS } else { Changes::KEYS };
                layer.track_color();
            }
            Ok(())
        })
    }

    /// `glIsEnabled`, for the same.
    fn is_switched(&mut self, switch: Switch) -> Result<bool> {
        let mut layer = self.layer();
        layer.core()?;
        Ok(layer.switches(switch)?.has(switch))
    }

    /// Sets a parameter of a light.
    fn light(&mut self, light: u32, name: LightParameter, values: &[f32]) -> Result<()> {
        self.layer().set_parameter(name, values, Changes::LIGHTS | Changes::KEYS, move |layer, value| {
            layer.state.settings.lighting.lights[light_index(light)?].set(
                name,
                value,
                &layer.state.matrices.modelview.top,
            )
        })
    }

    /// `glGetLight*`.
    fn get_light(&mut self, light: u32, name: LightParameter) -> Result<Value> {
        Ok(self.layer().settled()?.lighting.lights[light_index(light)?].get(name))
    }

    /// Sets a parameter of the lighting model.
    fn light_model(&mut self, name: LightModelParameter, values: &[f32]) -> Result<()> {
        let set = move |layer: &mut Layer<'_>, value| layer.state.settings.lighting.set_model(name, value);
        self.layer().set_parameter(name, values, Changes::LIGHTS | Changes::KEYS, set)
    }

    /// `glGetMaterial*`.
    fn get_material(&mut self, face: Face, name: MaterialParameter) -> Result<Value> {
        self.layer().settled()?.lighting.materials.get(face, name)
    }

    /// Chooses what follows the current colour while [`Switch::ColorMaterial`] is on.
    fn color_material(&mut self, face: Face, part: MaterialParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            require!(part.is_color(), InvalidEnum, "{part} is not a colour");
            layer.state.settings.lighting.tracked = (face, part);
            layer.state.changes |= Changes::KEYS;
            layer.track_color();
            Ok(())
        })
    }

    /// Chooses whether colours are interpolated.
    fn shade_model(&mut self, model: ShadeModel) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.gl.legacy_raster().flat_shading = model == ShadeModel::Flat;
            Ok(())
        })
    }

    /// Sets the alpha test.
    fn alpha_func(&mut self, compare: CompareFunc, reference: f32) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let legacy = layer.gl.legacy_raster();
            (legacy.alpha_compare, legacy.alpha_reference) = (compare, reference);
            Ok(())
        })
    }

    /// Sets a parameter of fog.
    fn fog(&mut self, name: FogParameter, values: &[f32]) -> Result<()> {
        let changes = if name.is_color() { Changes::FOG } else { Changes::FOG | Changes::KEYS };
        self.layer().set_parameter(name, values, changes, move |layer, value| layer.state.settings.fog.set(name, value))
    }

    /// Sets how the size of points falls with distance.
    fn point_size_parameter(&mut self, name: PointParameter, values: &[f32]) -> Result<()> {
        self.layer().set_parameter(name, values, Changes::KEYS, move |layer, value| {
            layer.state.settings.points.set(name, value)
        })
    }

    /// Sets the dashes of lines: each bit of the pattern, from the lowest, covers `factor` pixels.
    fn line_stipple(&mut self, factor: i32, pattern: u16) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.settings.line_stipple = LineStipple { factor: factor.clamp(1, 256) as u16, pattern };
            Ok(())
        })
    }

    /// Sets a parameter of the active unit's texture environment.
    fn tex_env(&mut self, name: TexEnvParameter, values: &[f32]) -> Result<()> {
        let changes = if name.is_color() { Changes::TEXTURING } else { Changes::KEYS };
        self.layer().set_parameter(name, values, changes, move |layer, value| {
            let unit = layer.active_unit();
            match name {
                TexEnvParameter::LodBias => layer.gl.set_unit_lod_bias(unit as u32, value[0]),
                TexEnvParameter::CoordReplace => {
                    layer.unit()?;
                    require!(value[0] == 0.0 || value[0] == 1.0, InvalidValue, "{name} must be GL_TRUE or GL_FALSE");
                    let replaced = &mut layer.gl.legacy_raster().coord_replace;
                    *replaced = *replaced & !(1 << unit) | (value[0] as u8) << unit;
                }
                // The units that only shaders can use have an environment without effect.
                _ => layer.unit().unwrap_or(&mut TextureUnit::default()).set_env(name, value)?,
            }
            Ok(())
        })
    }

    /// `glGetTexEnv*`.
    fn get_tex_env(&mut self, name: TexEnvParameter) -> Result<Value> {
        let mut layer = self.layer();
        let unit = layer.core()?.active_unit();
        Ok(match name {
            TexEnvParameter::LodBias => layer.gl.unit_lod_bias(unit).into(),
            TexEnvParameter::CoordReplace => {
                layer.unit()?;
                (layer.gl.pipeline_state().legacy.coord_replace >> unit & 1 != 0).into()
            }
            _ => {
                let value = layer.unit().map_or_else(|_| TextureUnit::default().env(name), |unit| unit.env(name));
                if name.is_color() { layer.reported_color(&value) } else { value }
            }
        })
    }

    /// Sets how a coordinate of the active unit is generated.
    fn tex_gen(&mut self, coord: TexCoord, name: TexGenParameter, values: &[f32]) -> Result<()> {
        self.layer().set_parameter(name, values, Changes::TEXTURING | Changes::KEYS, move |layer, value| {
            let modelview = layer.state.matrices.modelview.top;
            layer.unit()?.set_generator(coord, name, value, &modelview)
        })
    }

    /// `glGetTexGen*`.
    fn get_tex_gen(&mut self, coord: TexCoord, name: TexGenParameter) -> Result<Value> {
        let mut layer = self.layer();
        layer.core()?;
        Ok(layer.unit()?.generator(coord, name))
    }

    /// `glClearIndex`, which has no effect, since no framebuffer holds colour indices.
    fn clear_index(&mut self, index: f32) -> Result<()> {
        self.layer().set(move |settings| settings.index.clear = index)
    }

    /// `glIndexMask`, which has no effect either.
    fn index_mask(&mut self, mask: u32) -> Result<()> {
        self.layer().set(move |settings| settings.index.mask = mask)
    }
}

fn light_index(light: u32) -> Result<usize> {
    require!((light as usize) < MAX_LIGHTS, InvalidEnum, "{:#06x} is not a light", light.wrapping_add(gl::LIGHT0));
    Ok(light as usize)
}

impl<'a> Layer<'a> {
    /// A command that sets something on which no uniform or key depends.
    pub(crate) fn set(&mut self, set: impl Fn(&mut Settings) + Send + Sync + 'static) -> Result<()> {
        self.command(move |layer: &mut Layer<'_>| {
            set(&mut layer.state.settings);
            Ok(())
        })
    }

    fn set_parameter(
        &mut self,
        name: impl ParameterName,
        values: &[f32],
        changes: Changes,
        set: impl Fn(&mut Layer<'_>, Vec4) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let value = padded(name, values);
        self.command(move |layer: &mut Layer<'_>| {
            layer.state.changes |= changes;
            set(layer, value.clone()?)
        })
    }

    /// The settings, for a query.
    fn settled(mut self) -> Result<&'a Settings> {
        self.core()?;
        Ok(&self.state.settings)
    }

    /// The active unit, if fixed function has it.
    fn unit(&mut self) -> Result<&mut TextureUnit> {
        let unit = self.active_unit();
        self.state
            .settings
            .units
            .get_mut(unit)
            .ok_or_else(|| gl_error!(InvalidOperation, "only shaders can use texture unit {unit}"))
    }

    pub(crate) fn switches(&mut self, switch: Switch) -> Result<&mut Switches> {
        Ok(if switch.is_per_unit() { &mut self.unit()?.switches } else { &mut self.state.settings.switches })
    }
}
