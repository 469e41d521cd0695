//! The vectors and matrices of the fixed-function pipeline.

use std::array::from_fn;
use std::ops::Mul;

pub(crate) type Vec3 = [f32; 3];
pub(crate) type Vec4 = [f32; 4];

pub(crate) fn dot<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    (0..N).map(|at| a[at] * b[at]).sum()
}

pub(crate) fn add<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    from_fn(|at| a[at] + b[at])
}

pub(crate) fn product<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    from_fn(|at| a[at] * b[at])
}

pub(crate) fn scale<const N: usize>(a: [f32; N], by: f32) -> [f32; N] {
    from_fn(|at| a[at] * by)
}

pub(crate) fn lerp<const N: usize>(a: [f32; N], b: [f32; N], t: f32) -> [f32; N] {
    from_fn(|at| a[at] + (b[at] - a[at]) * t)
}

pub(crate) fn saturate<const N: usize>(a: [f32; N]) -> [f32; N] {
    a.map(|value| value.clamp(0.0, 1.0))
}

pub(crate) fn cross(a: Vec3, b: Vec3) -> Vec3 {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn length(a: Vec3) -> f32 {
    dot(a, a).sqrt()
}

/// A vector of no length stays as it is.
pub(crate) fn normalize(a: Vec3) -> Vec3 {
    let length = length(a);
    if length == 0.0 { a } else { scale(a, 1.0 / length) }
}

pub(crate) fn xyz([x, y, z, _]: Vec4) -> Vec3 {
    [x, y, z]
}

pub(crate) fn extend([x, y, z]: Vec3, w: f32) -> Vec4 {
    [x, y, z, w]
}

/// A 4 by 4 matrix, as its columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matrix(pub [[f32; 4]; 4]);

impl Matrix {
    /// The matrix that changes nothing.
    pub const IDENTITY: Self =
        Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]);

    /// The matrix with rows and columns exchanged.
    pub fn transpose(&self) -> Self {
        Self(from_fn(|column| from_fn(|row| self.0[row][column])))
    }

    /// The inverse; the identity if there is none.
    pub fn inverse(&self) -> Self {
        let mut rows: [[f64; 8]; 4] =
            from_fn(|row| from_fn(|at| if at < 4 { self.0[at][row].into() } else { f64::from(at - 4 == row) }));
        for column in 0..4 {
            let largest = (column..4).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
            rows.swap(column, largest.unwrap_or(column));
            let pivot = rows[column][column];
            if pivot == 0.0 {
                return Self::IDENTITY;
            }
            let unit = rows[column].map(|value| value / pivot);
            rows = rows.map(|row| from_fn(|at| row[at] - row[column] * unit[at]));
            rows[column] = unit;
        }
        Self(from_fn(|column| from_fn(|row| rows[row][4 + column] as f32)))
    }

    /// A matrix whose upper left 3 by 3 turns normals: that of the inverse transpose, which is quick to find if this
    /// is affine.
    pub fn normal_matrix(&self) -> Self {
        let [x, y, z, w] = self.0;
        if [x[3], y[3], z[3], w[3]] != Self::IDENTITY.0[3] {
            return self.inverse().transpose();
        }
        let (x, y, z) = (xyz(x), xyz(y), xyz(z));
        let determinant = dot(x, cross(y, z));
        if determinant == 0.0 {
            return Self::IDENTITY;
        }
        let column = |a, b| extend(scale(cross(a, b), 1.0 / determinant), 0.0);
        Self([column(y, z), column(z, x), column(x, y), Self::IDENTITY.0[3]])
    }

    /// What `GL_RESCALE_NORMAL` multiplies normals by.
    pub fn normal_scale(&self) -> f32 {
        1.0 / length(xyz(self.normal_matrix().0[2]))
    }

    /// The plane's equation in the space that this matrix leads to.
    pub fn move_plane(&self, plane: Vec4) -> Vec4 {
        self.inverse().0.map(|column| dot(plane, column))
    }

    /// Multiplies from the right by a scaling.
    pub fn scale(&mut self, by: Vec3) {
        self.0.iter_mut().zip(by).for_each(|(column, by)| *column = scale(*column, by));
    }

    /// Multiplies from the right by a counter-clockwise rotation.
    pub fn rotate(&mut self, degrees: f32, axis: Vec3) {
        if length(axis) == 0.0 {
            return;
        }
        let [x, y, z] = normalize(axis);
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let (sin, cos, [a, b, c, w]) = (sin as f32, cos as f32, self.0);
        // Written so, the axis of a rotation about x, y or z stays exactly as it is.
        let (diagonal, rest) = (|along: f32| along * along + (1.0 - along * along) * cos, 1.0 - cos);
        let turned = |[x, y, z]: Vec3| from_fn(|row| a[row] * x + b[row] * y + c[row] * z);
        self.0 = [
            turned([diagonal(x), x * y * rest + z * sin, x * z * rest - y * sin]),
            turned([x * y * rest - z * sin, diagonal(y), y * z * rest + x * sin]),
            turned([x * z * rest + y * sin, y * z * rest - x * sin, diagonal(z)]),
            w,
        ];
    }

    pub fn ortho([left, right, bottom, top, near, far]: [f64; 6]) -> Self {
        let (width, height, depth) = (right - left, top - bottom, far - near);
        Self::narrow([
            [2.0 / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 / height, 0.0, 0.0],
            [0.0, 0.0, -2.0 / depth, 0.0],
            [-(right + left) / width, -(top + bottom) / height, -(far + near) / depth, 1.0],
        ])
    }

    pub fn frustum([left, right, bottom, top, near, far]: [f64; 6]) -> Self {
        let (width, height, depth) = (right - left, top - bottom, far - near);
        Self::narrow([
            [2.0 * near / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 * near / height, 0.0, 0.0],
            [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
            [0.0, 0.0, -2.0 * far * near / depth, 0.0],
        ])
    }

    fn narrow(columns: [[f64; 4]; 4]) -> Self {
        Self(columns.map(|column| column.map(|value| value as f32)))
    }
}

impl Mul<Vec4> for &Matrix {
    type Output = Vec4;

    #[inline(always)]
    fn mul(self, [x, y, z, w]: Vec4) -> Vec4 {
        let [a, b, c, d] = self.0;
        from_fn(|row| a[row] * x + b[row] * y + c[row] * z + d[row] * w)
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    #[inline]
    fn mul(self, other: Self) -> Matrix {
        let [x, y, z, w] = other.0;
        Matrix([self * x, self * y, self * z, self * w])
    }
}
