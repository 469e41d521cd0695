//! Sampler objects (GL 4.6 §8.2).

use super::{ParameterValue, SamplerParameter};
use crate::api::Sealed;
use crate::{Result, Sampler};

/// Sampler objects (GL 4.6 §8.2). One that is bound to a unit overrides the sampling parameters of its textures.
///
/// ```
/// # use mgl_core::prelude::*;
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let mut gl = Context::builder().headless(1, 1)?;
/// let sampler = gl.create_sampler();
/// gl.sampler_parameter(sampler, SamplerParameter::MinFilter(MinFilter::Nearest))?;
/// gl.sampler_parameter(sampler, SamplerParameter::WrapS(Wrap::ClampToEdge))?;
/// gl.bind_sampler(0, Some(sampler))?;
/// # Ok(())
/// # }
/// ```
pub trait Samplers: Sealed {
    /// Makes a sampler. This is `glGenSamplers` too.
    fn create_sampler(&mut self) -> Sampler;
    /// Deletes a sampler and unbinds it from this context. An unknown name is ignored.
    fn delete_sampler(&mut self, sampler: Sampler);
    /// Whether this names a sampler.
    fn is_sampler(&mut self, sampler: Sampler) -> bool;
    /// Binds a sampler, or nothing, to a unit, counted from 0.
    fn bind_sampler(&mut self, unit: u32, sampler: Option<Sampler>) -> Result<()>;
    /// Binds samplers to consecutive units. An entry that fails does not stop the others.
    fn bind_samplers(&mut self, first: u32, samplers: &[Option<Sampler>]) -> Result<()>;
    /// Sets a parameter.
    fn sampler_parameter(&mut self, sampler: Sampler, parameter: SamplerParameter) -> Result<()>;
    /// `glGetSamplerParameter*`.
    fn get_sampler_parameter(&mut self, sampler: Sampler, name: u32) -> Result<ParameterValue>;
}
