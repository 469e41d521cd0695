//! A device that refuses whatever goes beyond its capabilities.
//!
//! A lowered device still works past its mask, so a missing emulation would go unnoticed until it met a real phone.
//! This layer is what notices. It also refuses what would meet one of the device's quirks. That handles are live and
//! ranges fit is core's business.

mod device;
mod essl;
mod queue;

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;

use parking_lot::RwLock;

use crate::*;

/// Wraps a device so that each use of a feature, format or size beyond `capabilities` is logged and refused.
pub fn checked(device: Box<dyn Device>, capabilities: &Capabilities) -> Box<dyn Device> {
    let checker = Checker { capabilities: *capabilities, textures: RwLock::default(), blocks: RwLock::default() };
    device::CheckedDevice(Arc::new(checker)).wrap(device)
}

struct Checker {
    capabilities: Capabilities,
    textures: RwLock<HashMap<Texture, TextureDesc>>,
    /// The slots of each program's uniform and storage blocks.
    blocks: RwLock<HashMap<Program, Vec<(BindingKind, u32)>>>,
}

fn refuse(reason: std::fmt::Arguments<'_>) -> Result<()> {
    log::error!("beyond the device's capabilities: {reason}");
    Err(Error::refused(format!("beyond the device's capabilities: {reason}")))
}

fn at_most<T: PartialOrd + Debug>(what: &str, value: T, limit: T) -> Result<()> {
    if value <= limit { Ok(()) } else { refuse(format_args!("{what} is {value:?}, and the limit is {limit:?}")) }
}

fn aligned(what: &str, offset: u64, alignment: u32) -> Result<()> {
    let is_aligned = offset.is_multiple_of(alignment.max(1).into());
    if is_aligned { Ok(()) } else { refuse(format_args!("{what} is {offset}, not a multiple of {alignment}")) }
}

impl Checker {
    /// Checks rows of whether something is used, and the features that it needs.
    fn needs(&self, rows: &[(bool, Features)]) -> Result<()> {
        let needed: Features = rows.iter().filter(|row| row.0).map(|row| row.1).collect();
        let lacking = needed - self.capabilities.features;
        if lacking.is_empty() { Ok(()) } else { refuse(format_args!("it lacks {lacking:?}")) }
    }

    fn avoids(&self, quirk: Quirks, is_met: bool) -> Result<()> {
        if is_met && self.capabilities.quirks.contains(quirk) {
            refuse(format_args!("it has {quirk:?}"))
        } else {
            Ok(())
        }
    }

    fn supports(&self, format: Format, uses: FormatUses) -> Result<()> {
        let lacking = uses - self.capabilities.format(format).uses;
        if lacking.is_empty() { Ok(()) } else { refuse(format_args!("{format:?} lacks {lacking:?}")) }
    }

    fn texture(&self, texture: Texture) -> Result<TextureDesc> {
        self.textures
            .read()
            .get(&texture)
            .copied()
            .ok_or_else(|| Error::refused("a texture was used after it was destroyed"))
    }

    /// Checks that a texture may be seen in another format.
    fn reinterprets(&self, own: Format, seen: Format) -> Result<()> {
        let is_twin = own.encoding() == Encoding::Srgb && seen as u32 + 1 == own as u32
            || (own, seen) == (Format::Rgba8Srgb, Format::Rgba8Unorm);
        self.needs(&[(own != seen, if is_twin { Features::SRGB_VIEWS } else { Features::TEXTURE_VIEWS })])
    }
}
