//! Finding a program's resources by name (GL 4.6 §7.3.1.1).

use super::interface::Resource;
use super::{ProgramInterface, Reflection};
use crate::{Result, require};

/// Splits a final subscript off a name. GL allows no sign, space or leading zero in it.
fn split_subscript(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    let plain = digits.bytes().all(|byte| byte.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
    Some((stem, digits.parse().ok().filter(|_| plain)?))
}

/// Whether `name` is the resource's name, or would be with `[0]` after it.
fn names_resource(name: &str, resource: &str) -> bool {
    !name.is_empty() && matches!(resource.strip_prefix(name), Some("" | "[0]"))
}

/// The element of a resource that `name` stands for.
fn named_element(name: &str, resource: &str) -> Option<u32> {
    if names_resource(name, resource) {
        return Some(0);
    }
    let (stem, element) = split_subscript(name)?;
    (resource.strip_suffix("[0]")? == stem).then_some(element)
}

impl Reflection {
    /// `glGetProgramResourceIndex`; `None` is `GL_INVALID_INDEX`.
    pub fn resource_index(&self, interface: ProgramInterface, name: &str) -> Result<Option<u32>> {
        require!(interface.has_names(), InvalidEnum, "a {interface} has no name");
        let is_marker = |resource| matches!(resource, Resource::Varying(varying) if varying.buffer.is_none());
        let mut resources = self.resources(interface);
        Ok(resources
            .find(|&(_, resource)| names_resource(name, resource.name()) && !is_marker(resource))
            .map(|(at, _)| at))
    }

    /// `glGetProgramResourceName`.
    pub fn resource_name(&self, interface: ProgramInterface, index: u32) -> Result<&str> {
        require!(interface.has_names(), InvalidEnum, "a {interface} has no name");
        Ok(self.resource(interface, index)?.name())
    }

    /// `glGetProgramResourceLocation`, `glGetAttribLocation` and `glGetFragDataLocation`; `None` is -1.
    pub fn resource_location(&self, interface: ProgramInterface, name: &str) -> Result<Option<u32>> {
        use ProgramInterface as I;
        let has_locations = matches!(interface, I::Uniform | I::ProgramInput | I::ProgramOutput)
            || interface.lists_subroutine_uniforms();
        require!(has_locations, InvalidEnum, "a {interface} has no location");
        Ok(self.locate(interface, name).map(|(_, location)| location))
    }

    /// `glGetProgramResourceLocationIndex` and `glGetFragDataIndex`; `None` is -1.
    pub fn resource_location_index(&self, interface: ProgramInterface, name: &str) -> Result<Option<u32>> {
        require!(interface == ProgramInterface::ProgramOutput, InvalidEnum, "a {interface} has no blend index");
        Ok(match self.locate(interface, name) {
            Some((Resource::Interface(output), _)) => output.index,
            _ => None,
        })
    }

    fn locate(&self, interface: ProgramInterface, name: &str) -> Option<(Resource<'_>, u32)> {
        self.resources(interface).find_map(|(_, resource)| {
            let element = named_element(name, resource.name())?;
            let (first, elements, stride) = match resource {
                Resource::Uniform(uniform) => (uniform.location?, uniform.elements(), 1),
                Resource::Interface(variable) => (variable.location?, variable.array_size, variable.location_stride),
                Resource::SubroutineUniform(uniform) => (uniform.location, uniform.array_size, 1),
                _ => return None,
            };
            let location = element.checked_mul(stride)?.checked_add(first)?;
            (element < elements).then_some((resource, location))
        })
    }
}
