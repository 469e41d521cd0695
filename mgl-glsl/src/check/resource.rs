//! The rules for uniforms outside blocks: values, samplers, images, atomic counters and subroutines
//! (GLSL 4.60 §4.4.3 to §4.4.6).

use mgl_ir::{Flags, ImageFormat, ImageType, Type, Variable};

use super::Checker;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use crate::dialect::{DESKTOP, Gate};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

pub const UNIFORM_LOCATIONS: Gate = gate!(430, 310, ARB_explicit_uniform_location);

impl Checker<'_> {
    pub(super) fn check_uniform(&mut self, declared: &Declared, variable: &mut Variable, at: Position) -> Result<()> {
        let (limits, ty) = (self.limits, &variable.ty);
        let (words, ids, units) = match ty.innermost() {
            Type::Sampler(_) => (Words::empty(), Ids::LOCATION | Ids::BINDING, limits.max_combined_texture_image_units),
            Type::Image(_) => (Words::MEMORY, Ids::LOCATION | Ids::BINDING | Ids::FORMAT, limits.max_image_units),
            Type::AtomicCounter => (Words::empty(), Ids::BINDING | Ids::OFFSET, 0),
            Type::Subroutine(_) => (Words::SUBROUTINE, Ids::LOCATION, 0),
            _ => (Words::PRECISE, Ids::LOCATION, 0),
        };
        self.allow(declared, words | Words::STORAGE | Words::PRECISION, ids, format_args!("a uniform `{ty}`"))?;
        if declared.ir.location.is_some() {
            self.dialect.require(UNIFORM_LOCATIONS, at, "a location for a uniform");
        }
        match ty.innermost() {
            Type::AtomicCounter => return self.place_counter(variable, at),
            Type::Image(image) => self.check_image(*image, declared, at)?,
            Type::Subroutine(_) => {
                ensure!(
                    self,
                    declared.has(Qualifier::Subroutine),
                    at,
                    "a uniform of a subroutine type must be `subroutine`"
                );
            }
            _ => {}
        }
        self.check_binding(variable, units, at)
    }

    /// Checks that a variable's elements are all bound below `count`.
    pub(super) fn check_binding(&self, variable: &Variable, count: u32, at: Position) -> Result<()> {
        let end = variable.qualifiers.binding.map_or(0, |binding| binding.saturating_add(variable.ty.flat_length()));
        ensure!(self, end <= count, at, "`binding` reaches {}, but must stay below {count}", end - 1);
        Ok(())
    }

    fn check_image(&self, image: ImageType, declared: &Declared, at: Position) -> Result<()> {
        let flags = declared.ir.flags;
        let Some(format) = declared.ir.format else {
            self.dialect.require(DESKTOP, at, "an image without a format");
            if !flags.contains(Flags::WRITEONLY) {
                tolerate!(self, at, "an image without a format must be `writeonly`");
            }
            return Ok(());
        };
        ensure!(
            self,
            format.kind() == image.kind,
            at,
            "`{}` cannot have the format `{}`",
            Type::Image(image),
            format.name()
        );
        if !is_one_word(format) && !flags.intersects(Flags::READONLY | Flags::WRITEONLY) {
            self.dialect.require(DESKTOP, at, format_args!("reading and writing an `{}` image", format.name()));
        }
        Ok(())
    }

    /// The binding of an atomic counter.
    fn counter_binding(&self, qualifiers: &mgl_ir::Qualifiers, at: Position) -> Result<u32> {
        let count = self.limits.max_atomic_counter_buffer_bindings;
        let Some(binding) = qualifiers.binding.filter(|&binding| binding < count) else {
            fail!(self, at, "an atomic counter needs a `binding` below {count}");
        };
        ensure!(
            self,
            qualifiers.offset.unwrap_or(0).is_multiple_of(4),
            at,
            "an atomic counter's offset must be a multiple of 4"
        );
        Ok(binding)
    }

    fn place_counter(&mut self, variable: &mut Variable, at: Position) -> Result<()> {
        variable.qualifiers.binding = variable.qualifiers.binding.or(self.defaults.counter_binding);
        let binding = self.counter_binding(&variable.qualifiers, at)?;
        let next = self.defaults.counter_offsets.entry(binding).or_default();
        let offset = *variable.qualifiers.offset.get_or_insert(*next);
        *next = offset.saturating_add(variable.ty.flat_length().saturating_mul(4));
        let size = self.limits.max_atomic_counter_buffer_size;
        ensure!(self, *next <= size, at, "the counter lies beyond the {size} bytes of its buffer");
        Ok(())
    }

    /// `layout(binding = 1, offset = 4) uniform atomic_uint;`
    pub(super) fn default_counter_offset(&mut self, declared: &Declared, at: Position) -> Result<()> {
        if let Some(offset) = declared.ir.offset {
            let binding = self.counter_binding(&declared.ir, at)?;
            self.defaults.counter_offsets.insert(binding, offset);
        }
        Ok(())
    }
}

/// Whether a format's texel is a single 32-bit component, as atomic functions need.
pub fn is_one_word(format: ImageFormat) -> bool {
    matches!(format, ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)
}
