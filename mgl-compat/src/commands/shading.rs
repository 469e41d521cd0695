//! Lighting, texturing, fog and the other state that colours fragments (compatibility profile §12, §14, §16).

use crate::Layer;
use crate::layer::Sealed;
use crate::state::*;
use mgl_core::{CompareFunc, Face, Value};
use mgl_state::{Result, gl, gl_error, require};

/// Lighting, texturing, fog and the other state that colours fragments (compatibility profile §12, §14, §16).
///
/// Lights are counted from 0. A query takes the GL name of a parameter, such as [`gl::DIFFUSE`].
pub trait Shading: Sealed {
    /// `glEnable` and `glDisable`, for what core's [`Capability`](mgl_core::Capability) lacks.
    fn set_switch(&mut self, switch: Switch, enabled: bool) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let switches = layer.switches(switch)?;
            if switches.has(switch) != enabled {
                switches.set(switch, enabled);
                layer.state.changes |=
                    if switch.is_per_unit() { Changes::KEYS | Changes::TEXTURE_TARGETS } else { Changes::KEYS };
                match switch {
                    Switch::ColorMaterial => layer.track_color(),
                    Switch::LineStipple => layer.state.wake(),
                    _ => {}
                }
            }
            Ok(())
        })
    }

    /// `glIsEnabled`, for the same.
    fn is_switched(&mut self, switch: Switch) -> Result<bool> {
        let mut layer = self.layer();
        layer.settled()?;
        Ok(layer.switches(switch)?.has(switch))
    }

    /// Sets a parameter of a light.
    fn light(&mut self, light: u32, parameter: LightParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let state = &mut *layer.state;
            let light = &mut state.settings.lighting.lights[light_index(light)?];
            let kind = (light.is_positional(), light.is_spot());
            light.set(parameter, &state.matrices.modelview.top)?;
            state.changes |= Changes::LIGHTS.and_keys(kind != (light.is_positional(), light.is_spot()));
            Ok(())
        })
    }

    /// `glGetLight*`. The position and the direction are in eye coordinates.
    fn get_light(&mut self, light: u32, name: u32) -> Result<Value> {
        self.layer().query(name, |layer| {
            Ok(LightParameter::query(&layer.state.settings.lighting.lights[light_index(light)?], name))
        })
    }

    /// Sets a parameter of the lighting model.
    fn light_model(&mut self, parameter: LightModelParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.settings.lighting.set_model(parameter);
            layer.state.changes |= Changes::LIGHTS.and_keys(!matches!(parameter, LightModelParameter::Ambient(_)));
            Ok(())
        })
    }

    /// `glGetMaterial*`, for one face.
    fn get_material(&mut self, face: Face, name: u32) -> Result<Value> {
        self.layer().query(name, |layer| {
            require!(face != Face::FrontAndBack, InvalidEnum, "{face} has two materials");
            Ok(MaterialParameter::query(&layer.state.settings.lighting.materials.0[face.index()], name))
        })
    }

    /// Chooses what follows the current colour while [`Switch::ColorMaterial`] is on.
    fn color_material(&mut self, face: Face, part: MaterialColor) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.settings.lighting.tracked = (face, part);
            layer.state.changes |= Changes::KEYS;
            layer.track_color();
            Ok(())
        })
    }

    /// Chooses whether colours are interpolated.
    fn shade_model(&mut self, model: ShadeModel) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let flat = model == ShadeModel::Flat;
            if layer.gl.pipeline_state().legacy.flat_shading != flat {
                layer.gl.legacy_raster().flat_shading = flat;
            }
            Ok(())
        })
    }

    /// Sets the alpha test, which [`Capability::AlphaTest`](mgl_core::Capability) turns on.
    fn alpha_func(&mut self, compare: CompareFunc, reference: f32) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let legacy = &layer.gl.pipeline_state().legacy;
            if (legacy.alpha_compare, legacy.alpha_reference) != (compare, reference) {
                let legacy = layer.gl.legacy_raster();
                (legacy.alpha_compare, legacy.alpha_reference) = (compare, reference);
            }
            Ok(())
        })
    }

    /// Sets a parameter of fog.
    fn fog(&mut self, parameter: FogParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let fog = &mut layer.state.settings.fog;
            let kind = (fog.mode, fog.measure());
            fog.set(parameter)?;
            layer.state.changes |= Changes::FOG.and_keys(kind != (fog.mode, fog.measure()));
            Ok(())
        })
    }

    /// Sets how the size of points falls with distance.
    fn point_size_parameter(&mut self, parameter: PointSizeParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.changes |= Changes::KEYS;
            layer.state.settings.points.set(parameter)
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
    fn tex_env(&mut self, parameter: TexEnvParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let unit = layer.active_unit();
            match parameter {
                TexEnvParameter::LodBias(bias) => layer.gl.set_unit_lod_bias(unit as u32, bias),
                TexEnvParameter::CoordReplace(replaces) => {
                    layer.unit()?;
                    let replaced = &mut layer.gl.legacy_raster().coord_replace;
                    *replaced = *replaced & !(1 << unit) | u8::from(replaces) << unit;
                }
                _ => {
                    // The units that only shaders can use have an environment without effect.
                    layer.unit().unwrap_or(&mut TextureUnit::default()).set_env(parameter)?;
                    layer.state.changes |= Changes::TEXTURING.and_keys(!matches!(parameter, TexEnvParameter::Color(_)));
                }
            }
            Ok(())
        })
    }

    /// `glGetTexEnv*`.
    fn get_tex_env(&mut self, name: u32) -> Result<Value> {
        self.layer().query(name, |layer| {
            let unit = layer.gl.active_unit();
            let value = TexEnvParameter::query(layer.unit().unwrap_or(&mut TextureUnit::default()), name);
            Ok(match name {
                gl::TEXTURE_LOD_BIAS => Some(layer.gl.unit_lod_bias(unit).into()),
                gl::COORD_REPLACE => {
                    layer.unit()?;
                    Some((layer.gl.pipeline_state().legacy.coord_replace >> unit & 1 != 0).into())
                }
                gl::TEXTURE_ENV_COLOR => value.map(|color| layer.reported_color(&color)),
                _ => value,
            })
        })
    }

    /// Sets how a coordinate of the active unit is generated.
    fn tex_gen(&mut self, coord: TexCoord, parameter: TexGenParameter) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.changes |= Changes::TEXTURING.and_keys(matches!(parameter, TexGenParameter::Mode(_)));
            let modelview = layer.state.matrices.modelview.top;
            layer.unit()?.set_generator(coord, parameter, &modelview)
        })
    }

    /// `glGetTexGen*`.
    fn get_tex_gen(&mut self, coord: TexCoord, name: u32) -> Result<Value> {
        self.layer().query(name, |layer| Ok(TexGenParameter::query(&layer.unit()?.generators[coord.index()], name)))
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

impl Layer<'_> {
    /// A command that sets something on which no uniform or key depends.
    pub(crate) fn set(&mut self, set: impl Fn(&mut Settings) + Send + Sync + 'static) -> Result<()> {
        self.command(move |layer: &mut Layer<'_>| {
            set(&mut layer.state.settings);
            Ok(())
        })
    }

    /// `answer` gives nothing if there is no parameter of that name.
    fn query(&mut self, name: u32, answer: impl FnOnce(&mut Self) -> Result<Option<Value>>) -> Result<Value> {
        self.settled()?;
        answer(self)?.ok_or_else(|| unknown(name))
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
