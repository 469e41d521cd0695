//! The context that Rust programs hold.

use crate::layer::{Layer, LayerState, Sealed};
use mgl_core::Context;
use mgl_state::Result;

/// A context of the compatibility profile. [`Compatibility`](crate::Compatibility) is what it can do, and
/// [`core`](crate::Compatibility::core) leads to the commands that both profiles have.
#[derive(Debug)]
pub struct CompatContext {
    context: Context,
    state: Box<LayerState>,
}

impl CompatContext {
    /// Adds the layer to a context. Contexts that share objects also share display lists.
    ///
    /// # Errors
    /// `InvalidOperation` if the context was not built with [`Profile::Compatibility`](mgl_core::Profile).
    pub fn new(mut context: Context) -> Result<Self> {
        Ok(Self { state: Box::new(LayerState::new(&mut context)?), context })
    }
}

impl Sealed for CompatContext {
    #[inline(always)]
    fn layer(&mut self) -> Layer<'_> {
        Layer::new(&mut self.context, &mut self.state)
    }
}
