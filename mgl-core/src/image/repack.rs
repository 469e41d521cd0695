//! Copying the bits of texels with a draw, where the device has no such copy or keeps a format in a wider one.
//!
//! The shader turns a texel's values back into the bits that GL defines for them, and reads those bits as the other
//! format. Components lie side by side from bit 0 in every format that can be copied to another.

use mgl_hal::{Aspects, TextureUses};
use mgl_state::format::{ComponentKind, InternalFormat};

use super::Image;
use super::blit::Mapping;
use super::internal_draw::prefix;
use crate::{Context, Result};

/// Each component's channel, first bit and width.
fn fields(format: InternalFormat) -> impl Iterator<Item = (usize, u32, u32)> {
    let widths = format.bits().into_iter().map(u32::from).enumerate().filter(|&(_, width)| width > 0);
    widths.scan(0, |start, (channel, width)| Some((channel, std::mem::replace(start, *start + width), width)))
}

/// The greatest number of this many bits.
fn greatest(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

/// GLSL for the bits of `value`. Small floats are the upper bits of a half.
fn encoded(kind: ComponentKind, width: u32, value: &str) -> String {
    match (kind, width) {
        (ComponentKind::Unorm, _) => format!("uint(clamp({value}, 0.0, 1.0) * {}.0 + 0.5)", greatest(width)),
        (ComponentKind::Snorm, _) => format!("uint(int(round(clamp({value}, -1.0, 1.0) * {}.0)))", greatest(width - 1)),
        (ComponentKind::Float, 32) => format!("floatBitsToUint({value})"),
        (ComponentKind::Float, _) => format!("(packHalf2x16(vec2({value}, 0.0)) >> {}u)", 15u32.saturating_sub(width)),
        _ => format!("uint({value})"),
    }
}

/// GLSL for the value of `bits`.
fn decoded(kind: ComponentKind, width: u32, bits: &str) -> String {
    let signed = format!("(int({bits} << {0}u) >> {0})", 32 - width);
    match (kind, width) {
        (ComponentKind::Unorm, _) => format!("float({bits}) / {}.0", greatest(width)),
        (ComponentKind::Snorm, _) => format!("max(float({signed}) / {}.0, -1.0)", greatest(width - 1)),
        (ComponentKind::Float, 32) => format!("uintBitsToFloat({bits})"),
        (ComponentKind::Float, _) => format!("unpackHalf2x16({bits} << {}u).x", 15u32.saturating_sub(width)),
        (ComponentKind::Int, _) => signed,
        _ => bits.into(),
    }
}

/// The output of a copying shader that reads the bits of `source` as `destination`.
fn output(source: &Image, destination: &Image) -> String {
    let (from, to) = (source.format.gl, destination.format.gl);
    let ty = format!("{}vec4", prefix(destination.format.encoding()));
    let mut write = format!("uvec4 words = uvec4(0u); color = {ty}(0, 0, 0, 1);");
    for (channel, start, width) in fields(from) {
        let bits = encoded(from.kind(), width, &format!("value[{channel}]"));
        write += &format!(" words[{}] |= ({bits} & {}u) << {}u;", start / 32, greatest(width), start % 32);
    }
    for (channel, start, width) in fields(to) {
        let bits = format!("(words[{}] >> {}u & {}u)", start / 32, start % 32, greatest(width));
        write += &format!(" color[{channel}] = {};", decoded(to.kind(), width, &bits));
    }
    if to.is_srgb() {
        write += " color = curve(color, arguments[2].y);";
    }
    format!("#define OUTPUT {ty}\n#define WRITE {write}")
}

/// Whether every pattern of bits comes back from its value. NaNs, denormals and the least signed number do not.
pub(super) fn survives_as_value(format: InternalFormat) -> bool {
    !matches!(format.kind(), ComponentKind::Float | ComponentKind::Snorm)
}

impl Context {
    /// Whether a draw can copy between images in their storages' own formats.
    pub(super) fn can_repack(&self, source: &Image, destination: &Image) -> bool {
        let is_plain = |image: &&Image| {
            let format = image.storage.format.gl;
            format.is_color_renderable() && format.exact_client_pixels().is_some()
        };
        [source, destination].iter().all(is_plain)
            && self.can_sample(source, Aspects::COLOR)
            && destination.storage.shape.uses.contains(TextureUses::RENDER)
    }

    pub(super) fn repack(&mut self, source: &Image, destination: &Image) -> Result<()> {
        let [source, destination] = [source, destination].map(|image| image.seen_as(image.storage.format.linear()));
        let output = output(&source, &destination);
        source.each_layer().zip(destination.each_layer()).try_for_each(|(from, to)| {
            let from = if from.shares_layer(&to) { self.copied(&from)? } else { from };
            self.draw_color(&from, Aspects::COLOR, &to, Mapping::IDENTITY, &output)
        })
    }
}
