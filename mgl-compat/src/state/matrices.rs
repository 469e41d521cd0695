//! The matrix stacks (compatibility profile §12.1.1).

use super::MAX_TEXTURE_UNITS;
use crate::Matrix;
use mgl_state::{Result, gl_enum, gl_error, require};

gl_enum! {
    /// The stack that matrix commands work on.
    #[derive(Default)]
    pub enum MatrixMode {
        #[default]
        Modelview = MODELVIEW,
        Projection = PROJECTION,
        Texture = TEXTURE,
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MatrixStack {
    pub top: Matrix,
    below: Vec<Matrix>,
}

impl Default for MatrixStack {
    fn default() -> Self {
        Self { top: Matrix::IDENTITY, below: Vec::new() }
    }
}

impl MatrixStack {
    pub const MAX_DEPTH: usize = 64;

    pub fn depth(&self) -> usize {
        self.below.len() + 1
    }

    #[inline]
    pub fn push(&mut self) -> Result<()> {
        require!(self.depth() < Self::MAX_DEPTH, StackOverflow, "the matrix stack is full");
        self.below.push(self.top);
        Ok(())
    }

    #[inline]
    pub fn pop(&mut self) -> Result<()> {
        self.top = self.below.pop().ok_or_else(|| gl_error!(StackUnderflow, "the matrix stack has only one matrix"))?;
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Matrices {
    pub modelview: MatrixStack,
    pub projection: MatrixStack,
    pub texture: [MatrixStack; MAX_TEXTURE_UNITS],
}
