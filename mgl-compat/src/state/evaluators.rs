//! Bézier curves and surfaces (compatibility profile §21.1). A curve is a surface of order 1 along v.

use crate::math::{Vec4, add, lerp, scale};
use mgl_core::Value;
use mgl_state::{Result, gl_enum, require};
use smallvec::SmallVec;

gl_enum! {
    /// What an evaluator gives.
    pub enum MapTarget {
        Map1Color4 = MAP1_COLOR_4,
        Map1Index = MAP1_INDEX,
        Map1Normal = MAP1_NORMAL,
        Map1TexCoord1 = MAP1_TEXTURE_COORD_1,
        Map1TexCoord2 = MAP1_TEXTURE_COORD_2,
        Map1TexCoord3 = MAP1_TEXTURE_COORD_3,
        Map1TexCoord4 = MAP1_TEXTURE_COORD_4,
        Map1Vertex3 = MAP1_VERTEX_3,
        Map1Vertex4 = MAP1_VERTEX_4,
        Map2Color4 = MAP2_COLOR_4,
        Map2Index = MAP2_INDEX,
        Map2Normal = MAP2_NORMAL,
        Map2TexCoord1 = MAP2_TEXTURE_COORD_1,
        Map2TexCoord2 = MAP2_TEXTURE_COORD_2,
        Map2TexCoord3 = MAP2_TEXTURE_COORD_3,
        Map2TexCoord4 = MAP2_TEXTURE_COORD_4,
        Map2Vertex3 = MAP2_VERTEX_3,
        Map2Vertex4 = MAP2_VERTEX_4,
    }
}

#[doc(hidden)]
impl MapTarget {
    pub(crate) const PER_DIMENSION: usize = 9;

    /// 1 for a curve, 2 for a surface.
    pub const fn dimensions(self) -> usize {
        self.index() / Self::PER_DIMENSION + 1
    }

    /// The numbers in one control point.
    pub const fn components(self) -> usize {
        [4, 1, 3, 1, 2, 3, 4, 3, 4][self.index() % Self::PER_DIMENSION]
    }

    pub(crate) const fn bit(self) -> u32 {
        1 << self.index()
    }
}

gl_enum! {
    /// What `glGetMap` can ask.
    pub enum MapQuery { Coefficients = COEFF, Order = ORDER, Domain = DOMAIN }
}

/// One direction of an evaluator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapAxis {
    /// The parameter at the first control point and at the last.
    pub domain: [f32; 2],
    /// The numbers from one control point to the next.
    pub stride: usize,
    /// How many control points there are: 1 to 32.
    pub order: usize,
}

impl MapAxis {
    /// `GL_MAX_EVAL_ORDER`.
    pub(crate) const MAX_ORDER: usize = 32;
    const SINGLE: Self = Self { domain: [0.0, 1.0], stride: 0, order: 1 };

    /// How many numbers a map with these axes reads, or the error of `glMap*`.
    #[doc(hidden)]
    pub fn span(target: MapTarget, axes: &[Self]) -> Result<usize> {
        require!(axes.len() == target.dimensions(), InvalidEnum, "{target} has {} dimensions", target.dimensions());
        axes.iter().try_fold(target.components(), |span, axis| {
            require!(axis.domain[0] != axis.domain[1], InvalidValue, "the domain of the map is empty");
            require!((1..=Self::MAX_ORDER).contains(&axis.order), InvalidValue, "the order cannot be {}", axis.order);
            require!(axis.stride >= target.components(), InvalidValue, "the stride is less than a control point");
            Ok(span.saturating_add(axis.stride.saturating_mul(axis.order - 1)))
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Map {
    axes: [MapAxis; 2],
    /// With v varying fastest.
    points: Vec<Vec4>,
}

/// The point of a curve at `t`, and its derivative.
fn de_casteljau(points: impl Iterator<Item = Vec4>, t: f32) -> [Vec4; 2] {
    let mut points: SmallVec<[Vec4; MapAxis::MAX_ORDER]> = points.collect();
    let degree = points.len() - 1;
    let mut derivative = [0.0; 4];
    for count in (1..=degree).rev() {
        derivative = scale(add(points[1], scale(points[0], -1.0)), degree as f32);
        (0..count).for_each(|at| points[at] = lerp(points[at], points[at + 1], t));
    }
    [points[0], derivative]
}

impl Map {
    pub fn initial(target: MapTarget) -> Self {
        let point = match target.index() % MapTarget::PER_DIMENSION {
            0 | 1 => [1.0; 4],
            2 => [0.0, 0.0, 1.0, 1.0],
            _ => [0.0, 0.0, 0.0, 1.0],
        };
        Self { axes: [MapAxis::SINGLE; 2], points: vec![point] }
    }

    pub fn new(target: MapTarget, axes: &[MapAxis], numbers: &[f32]) -> Result<Self> {
        let span = MapAxis::span(target, axes)?;
        require!(numbers.len() >= span, InvalidValue, "the map needs {span} numbers");
        let [u, v] = [axes[0], axes.get(1).copied().unwrap_or(MapAxis::SINGLE)];
        let point = |at: usize| {
            let numbers = &numbers[at / v.order * u.stride + at % v.order * v.stride..][..target.components()];
            std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(f32::from(at == 3)))
        };
        Ok(Self { axes: [u, v], points: (0..u.order * v.order).map(point).collect() })
    }

    /// About how many interpolations one evaluation takes.
    pub fn work(&self) -> u64 {
        let [u, v] = self.axes.map(|axis| axis.order as u64);
        u * (v * v / 2 + u)
    }

    /// The value, and its derivatives along u and v.
    pub fn evaluate(&self, at: [f32; 2]) -> [Vec4; 3] {
        let length = |axis: usize| self.axes[axis].domain[1] - self.axes[axis].domain[0];
        let [u, v] = [0, 1].map(|axis| (at[axis] - self.axes[axis].domain[0]) / length(axis));
        let rows = self.points.chunks(self.axes[1].order);
        let rows: SmallVec<[_; MapAxis::MAX_ORDER]> = rows.map(|row| de_casteljau(row.iter().copied(), v)).collect();
        let [value, along_u] = de_casteljau(rows.iter().map(|row| row[0]), u);
        let [along_v, _] = de_casteljau(rows.iter().map(|row| row[1]), u);
        [value, scale(along_u, 1.0 / length(0)), scale(along_v, 1.0 / length(1))]
    }

    pub fn get(&self, target: MapTarget, query: MapQuery) -> Value {
        let axes = self.axes.iter().take(target.dimensions());
        match query {
            MapQuery::Coefficients => {
                Value::floats(self.points.iter().flat_map(|point| &point[..target.components()]).copied())
            }
            MapQuery::Order => Value::integers(axes.map(|axis| axis.order as u32)),
            MapQuery::Domain => Value::floats(axes.flat_map(|axis| axis.domain)),
        }
    }
}

/// Evenly spaced parameters along one direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridAxis {
    /// The parameter of the first point and of the last.
    pub domain: [f32; 2],
    /// The steps between them.
    pub segments: i32,
}

impl Default for GridAxis {
    fn default() -> Self {
        Self { domain: [0.0, 1.0], segments: 1 }
    }
}

impl GridAxis {
    pub(crate) fn at(&self, step: i32) -> f32 {
        let [first, last] = self.domain;
        if step == self.segments { last } else { first + (last - first) * step as f32 / self.segments as f32 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grids {
    pub curve: GridAxis,
    pub surface: [GridAxis; 2],
}
