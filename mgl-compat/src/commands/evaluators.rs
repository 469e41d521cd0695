//! Evaluators (compatibility profile §21.1). They run on the CPU, and feed immediate mode.

use crate::Layer;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use crate::math::{Vec4, add, cross, extend, normalize, scale, xyz};
use crate::state::{GridAxis, Map, MapAxis, MapQuery, MapTarget, Switch};
use mgl_core::{AttribValue, PolygonMode, Primitive, Value};
use mgl_state::{Result, require};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// The most vertices of one mesh.
const MAX_MESH_POINTS: u64 = 1 << 22;
/// The most [work](Map::work) for all of them, which leaves fewer to maps of high order.
const MAX_MESH_WORK: u64 = 1 << 28;

/// Evaluators (compatibility profile §21.1). A slice of one axis or coordinate is for curves, and of two for surfaces.
pub trait Evaluators: Sealed {
    /// Defines a map from control points.
    fn map(&mut self, target: MapTarget, axes: &[MapAxis], numbers: &[f32]) -> Result<()> {
        let map = Map::new(target, axes, numbers);
        self.layer().command(move |layer: &mut Layer<'_>| {
            let map = map.clone()?;
            require!(layer.active_unit() == 0, InvalidOperation, "maps are defined with texture unit 0 active");
            layer.state.maps[target.index()] = map;
            Ok(())
        })
    }

    /// `glEnable` and `glDisable`, for a map.
    fn set_map_enabled(&mut self, target: MapTarget, enabled: bool) -> Result<()> {
        let bit = if enabled { target.bit() } else { 0 };
        self.layer().set(move |settings| settings.enabled_maps = settings.enabled_maps & !target.bit() | bit)
    }

    /// `glIsEnabled`, for a map.
    fn is_map_enabled(&mut self, target: MapTarget) -> Result<bool> {
        let mut layer = self.layer();
        layer.settled()?;
        Ok(layer.state.settings.enabled_maps & target.bit() != 0)
    }

    /// `glGetMap*`.
    fn get_map(&mut self, target: MapTarget, query: MapQuery) -> Result<Value> {
        let mut layer = self.layer();
        layer.settled()?;
        Ok(layer.state.maps[target.index()].get(target, query))
    }

    /// Sets the grid of curves or, with `v`, of surfaces.
    fn map_grid(&mut self, u: GridAxis, v: Option<GridAxis>) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            require!(u.segments > 0 && v.is_none_or(|v| v.segments > 0), InvalidValue, "a grid needs a segment");
            let grids = &mut layer.state.settings.grids;
            match v {
                None => grids.curve = u,
                Some(v) => grids.surface = [u, v],
            }
            Ok(())
        })
    }

    /// Makes a vertex from the enabled curves or, with `v`, surfaces.
    fn eval_coord(&mut self, u: f32, v: Option<f32>) -> Result<()> {
        self.layer().primitive_command(move |layer: &mut Layer<'_>| {
            layer.evaluate(u, v);
            Ok(())
        })
    }

    /// The same, at a point of the grid.
    fn eval_point(&mut self, i: i32, j: Option<i32>) -> Result<()> {
        self.layer().primitive_command(move |layer: &mut Layer<'_>| {
            layer.evaluate_step(i, j);
            Ok(())
        })
    }

    /// Draws part of the grid of curves or, with `rows`, of surfaces.
    fn eval_mesh(
        &mut self,
        mode: PolygonMode,
        columns: RangeInclusive<i32>,
        rows: Option<RangeInclusive<i32>>,
    ) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let length =
                |steps: &RangeInclusive<i32>| (i64::from(*steps.end()) - i64::from(*steps.start()) + 1).max(1) as u64;
            let points = length(&columns).saturating_mul(rows.as_ref().map_or(1, length));
            let enabled = targets(rows.is_some()).iter().filter(|it| layer.state.settings.enabled_maps & it.bit() != 0);
            let work: u64 = enabled.map(|target| layer.state.maps[target.index()].work()).sum();
            let most = MAX_MESH_POINTS.min(MAX_MESH_WORK / work.max(1));
            require!(points <= most, OutOfMemory, "a mesh of these maps can have at most {most} points");
            let thin = if mode == PolygonMode::Point { Primitive::Points } else { Primitive::LineStrip };
            let Some(rows) = &rows else {
                require!(mode != PolygonMode::Fill, InvalidEnum, "a curve cannot be filled");
                return layer.draw_steps(thin, columns.clone().map(|i| (i, None)));
            };
            if mode == PolygonMode::Fill {
                let strip = |j| columns.clone().flat_map(move |i| [(i, Some(j)), (i, Some(j + 1))]);
                return (*rows.start()..*rows.end()).try_for_each(|j| layer.draw_steps(Primitive::QuadStrip, strip(j)));
            }
            rows.clone().try_for_each(|j| layer.draw_steps(thin, columns.clone().map(|i| (i, Some(j)))))?;
            let mut crossing = columns.clone().filter(|_| mode == PolygonMode::Line);
            crossing.try_for_each(|i| layer.draw_steps(thin, rows.clone().map(|j| (i, Some(j)))))
        })
    }
}

/// The maps of surfaces, or of curves.
fn targets(surfaces: bool) -> &'static [MapTarget] {
    &MapTarget::ALL[usize::from(surfaces) * MapTarget::PER_DIMENSION..][..MapTarget::PER_DIMENSION]
}

/// The normal of a surface, from its homogeneous point and derivatives.
fn surface_normal([point, along_u, along_v]: [Vec4; 3]) -> Vec4 {
    let tangent = |along: Vec4| add(scale(xyz(along), point[3]), scale(xyz(point), -along[3]));
    extend(normalize(cross(tangent(along_u), tangent(along_v))), 1.0)
}

impl Layer<'_> {
    fn draw_steps(&mut self, mode: Primitive, steps: impl Iterator<Item = (i32, Option<i32>)>) -> Result<()> {
        self.open_primitive(mode)?;
        steps.for_each(|(i, j)| self.evaluate_step(i, j));
        self.close_primitive()
    }

    fn evaluate_step(&mut self, i: i32, j: Option<i32>) {
        let grids = self.state.settings.grids;
        let u = if j.is_some() { grids.surface[0] } else { grids.curve };
        self.evaluate(u.at(i), j.map(|j| grids.surface[1].at(j)));
    }

    fn evaluate(&mut self, u: f32, v: Option<f32>) {
        let (switches, enabled) = (self.state.settings.switches, self.state.settings.enabled_maps);
        // Of the maps that give the same attribute, the one with the most components counts.
        let last_enabled = |maps: RangeInclusive<usize>| {
            let target = targets(v.is_some())[maps].iter().rfind(|target| enabled & target.bit() != 0)?;
            Some(self.state.maps[target.index()].evaluate([u, v.unwrap_or(0.0)]))
        };
        let Some(position) = last_enabled(7..=8) else { return };
        let value = |maps| last_enabled(maps).map(|[value, ..]| value);
        let automatic = (v.is_some() && switches.has(Switch::AutoNormal)).then(|| surface_normal(position));
        let attributes = [
            (Attribute::COLOR, value(0..=0)),
            (Attribute::NORMAL, automatic.or_else(|| value(2..=2))),
            (Attribute::TEX_COORD, value(3..=6)),
        ];

        // Evaluation leaves the current values as they were.
        let mut before = SmallVec::<[_; 3]>::new();
        for (attribute, value) in attributes {
            let Some(value) = value else { continue };
            before.push((attribute, self.current(attribute)));
            self.set_attribute(attribute, AttribValue::Float(value));
        }
        self.set_attribute(Attribute::POSITION, AttribValue::Float(position[0]));
        before.into_iter().for_each(|(attribute, value)| self.set_attribute(attribute, value));
    }
}
