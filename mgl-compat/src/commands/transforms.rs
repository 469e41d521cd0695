//! Matrices and clip planes (compatibility profile §12.1, §13.7).

use crate::layer::Sealed;
use crate::math::extend;
use crate::state::{Changes, MatrixMode, MatrixStack};
use crate::{Layer, Matrix};
use mgl_state::{Result, gl_error, require};

/// Matrices and clip planes (compatibility profile §12.1, §13.7).
pub trait Transforms: Sealed {
    /// Chooses the stack that the other commands work on.
    fn matrix_mode(&mut self, mode: MatrixMode) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            layer.state.settings.matrix_mode = mode;
            Ok(())
        })
    }

    /// Replaces the top matrix with the identity.
    fn load_identity(&mut self) -> Result<()> {
        self.load_matrix(Matrix::IDENTITY.0)
    }

    /// Replaces the top matrix.
    fn load_matrix(&mut self, columns: [[f32; 4]; 4]) -> Result<()> {
        self.layer().edit_stack(move |stack| {
            stack.top = Matrix(columns);
            Ok(())
        })
    }

    /// Multiplies the top matrix from the right.
    fn mult_matrix(&mut self, columns: [[f32; 4]; 4]) -> Result<()> {
        self.layer().edit_stack(move |stack| {
            stack.top = &stack.top * &Matrix(columns);
            Ok(())
        })
    }

    /// Multiplies by a translation.
    fn translate(&mut self, by: [f32; 3]) -> Result<()> {
        self.layer().edit_stack(move |stack| {
            stack.top.0[3] = &stack.top * extend(by, 1.0);
            Ok(())
        })
    }

    /// Multiplies by a scaling.
    fn scale(&mut self, by: [f32; 3]) -> Result<()> {
        self.layer().edit_stack(move |stack| {
            stack.top.scale(by);
            Ok(())
        })
    }

    /// Multiplies by a counter-clockwise rotation.
    fn rotate(&mut self, degrees: f32, axis: [f32; 3]) -> Result<()> {
        self.layer().edit_stack(move |stack| {
            stack.top.rotate(degrees, axis);
            Ok(())
        })
    }

    /// Multiplies by a parallel projection. The planes are left, right, bottom, top, near and far.
    fn ortho(&mut self, planes: [f64; 6]) -> Result<()> {
        self.layer().edit_stack(move |stack| project(stack, planes, Matrix::ortho))
    }

    /// Multiplies by a perspective projection. The planes are left, right, bottom, top, near and far.
    fn frustum(&mut self, planes: [f64; 6]) -> Result<()> {
        self.layer().edit_stack(move |stack| {
            require!(
                planes[4] > 0.0 && planes[5] > 0.0,
                InvalidValue,
                "the near and far planes must be in front of the eye"
            );
            project(stack, planes, Matrix::frustum)
        })
    }

    /// Doubles the top matrix.
    fn push_matrix(&mut self) -> Result<()> {
        self.layer().edit_stack(MatrixStack::push)
    }

    /// Drops the top matrix.
    fn pop_matrix(&mut self) -> Result<()> {
        self.layer().edit_stack(MatrixStack::pop)
    }

    /// Sets a clip plane, counted from 0, in the coordinates of the present model.
    fn clip_plane(&mut self, plane: u32, equation: [f32; 4]) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let equation = layer.state.matrices.modelview.top.move_plane(equation);
            layer.gl.legacy_raster().eye_clip_planes[plane_index(plane)?] = equation;
            layer.state.changes |= Changes::CLIP_PLANES;
            layer.state.wake();
            Ok(())
        })
    }

    /// A clip plane in eye coordinates.
    fn get_clip_plane(&mut self, plane: u32) -> Result<[f32; 4]> {
        Ok(self.layer().settled()?.pipeline_state().legacy.eye_clip_planes[plane_index(plane)?])
    }
}

fn plane_index(plane: u32) -> Result<usize> {
    require!(plane < 8, InvalidEnum, "there is no clip plane {plane}");
    Ok(plane as usize)
}

fn project(stack: &mut MatrixStack, planes: [f64; 6], projection: fn([f64; 6]) -> Matrix) -> Result<()> {
    require!(planes.chunks(2).all(|pair| pair[0] != pair[1]), InvalidValue, "two opposite planes coincide");
    stack.top = &stack.top * &projection(planes);
    Ok(())
}

impl Layer<'_> {
    #[inline]
    fn edit_stack(&mut self, edit: impl Fn(&mut MatrixStack) -> Result<()> + Send + Sync + 'static) -> Result<()> {
        self.command(move |layer: &mut Layer<'_>| {
            if layer.state.settings.matrix_mode == MatrixMode::Modelview {
                layer.state.changes |= Changes::MODELVIEW;
                return edit(&mut layer.state.matrices.modelview);
            }
            layer.edit_other_stack(&edit)
        })
    }

    #[inline(never)]
    fn edit_other_stack(&mut self, edit: &dyn Fn(&mut MatrixStack) -> Result<()>) -> Result<()> {
        let (unit, state) = (self.active_unit(), &mut *self.state);
        if state.settings.matrix_mode == MatrixMode::Projection {
            state.changes |= Changes::PROJECTION;
            return edit(&mut state.matrices.projection);
        }
        let stack = state.matrices.texture.get_mut(unit);
        let stack = stack.ok_or_else(|| gl_error!(InvalidOperation, "texture unit {unit} has no matrix"))?;
        // Coordinates skip a texture matrix that is the identity.
        let was_skipped = stack.top == Matrix::IDENTITY;
        edit(stack)?;
        state.changes |= Changes::TEXTURE_MATRIX.and_keys(was_skipped != (stack.top == Matrix::IDENTITY));
        Ok(())
    }
}
