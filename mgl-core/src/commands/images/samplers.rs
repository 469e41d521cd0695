//! Sampler objects (GL 4.6 §8.2).

use std::sync::Arc;

use mgl_state::{gl_error, require};

use super::bind_each;
use crate::context::Dirty;
use crate::image::sampler::SamplerObject;
use crate::{Context, ParameterValue, Result, Sampler, SamplerParameter, Samplers};

impl Context {
    #[inline]
    fn sampler_object(&mut self, sampler: Sampler) -> Result<&Arc<SamplerObject>> {
        self.images
            .samplers
            .get(sampler.name())
            .ok_or_else(|| gl_error!(InvalidOperation, "{sampler} is not a sampler"))
    }
}

impl Samplers for Context {
    fn create_sampler(&mut self) -> Sampler {
        Sampler(self.images.samplers.create(SamplerObject::new))
    }

    fn delete_sampler(&mut self, sampler: Sampler) {
        let Some(sampler) = self.images.samplers.remove(sampler.name()) else { return };
        for unit in &mut self.images.units {
            unit.sampler.take_if(|bound| Arc::ptr_eq(bound, &sampler));
        }
        self.shared_change(Dirty::TEXTURES);
    }

    fn is_sampler(&mut self, sampler: Sampler) -> bool {
        self.images.samplers.get(sampler.name()).is_some()
    }

    #[inline]
    fn bind_sampler(&mut self, unit: u32, sampler: Option<Sampler>) -> Result<()> {
        require!((unit as usize) < self.images.units.len(), InvalidValue, "there is no texture unit {unit}");
        let sampler = sampler.map(|sampler| self.sampler_object(sampler).cloned()).transpose()?;
        let bound = &mut self.images.units[unit as usize].sampler;
        if bound.as_ref().map(Arc::as_ptr) != sampler.as_ref().map(Arc::as_ptr) {
            *bound = sampler;
            self.unit_changed(unit);
        }
        Ok(())
    }

    fn bind_samplers(&mut self, first: u32, samplers: &[Option<Sampler>]) -> Result<()> {
        bind_each(first, samplers, self.images.units.len(), |unit, sampler| self.bind_sampler(unit, sampler))
    }

    fn sampler_parameter(&mut self, sampler: Sampler, parameter: SamplerParameter) -> Result<()> {
        let compatibility = self.is_compatibility();
        let sampler = self.sampler_object(sampler)?;
        if sampler.state.lock().set(parameter, compatibility)? {
            sampler.changed();
            self.shared_change(Dirty::TEXTURES);
        }
        Ok(())
    }

    fn get_sampler_parameter(&mut self, sampler: Sampler, name: u32) -> Result<ParameterValue> {
        self.sampler_object(sampler)?.state.lock().get(name)
    }
}
