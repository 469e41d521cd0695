//! Conversion between two texel layouts.
//!
//! The general way decodes each texel to four numbers and encodes it again. Nearly all real traffic only moves whole
//! components about, so a conversion first looks for a plain copy, then for a [loop of its own](kernels), then for
//! any shuffle of bytes.

use super::PixelTransfer;
use super::kernels::{self, CONSTANT, Kernel};
use super::layout::{Channel, TexelLayout};
use super::number::Number;
use crate::format::{ComponentKind, InternalFormat};

/// What `glReadPixels` does beyond `glGetTexImage`, whose behaviour is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct PackOptions<'a> {
    /// Whether luminance is the sum of red, green and blue, and not red alone.
    pub sum_luminance: bool,
    /// Whether colours are clamped to 0..1 even for a floating-point type (`GL_CLAMP_READ_COLOR`).
    pub clamp: bool,
    /// The compatibility profile's pixel transfer.
    pub transfer: Option<&'a PixelTransfer>,
}

const MISSING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const UNIT: (f64, f64) = (0.0, 1.0);

#[derive(Clone, Copy, Debug)]
enum Method {
    Copy,
    Kernel(Kernel),
    /// For each byte of the result: a byte of the source, or [`CONSTANT`].
    Shuffle([u8; 16]),
    General,
}

/// A way from one texel layout to another, chosen once for an image.
#[derive(Clone, Copy, Debug)]
pub struct Conversion<'a> {
    pub(super) from: TexelLayout,
    pub(super) to: TexelLayout,
    /// The channels of the source that mean anything.
    present: [bool; 4],
    /// The channels that reach the result.
    kept: [bool; 4],
    range: Option<(f64, f64)>,
    sum_luminance: bool,
    transfer: Option<&'a PixelTransfer>,
    method: Method,
    /// The result where the source gives nothing.
    constant: [u8; 16],
}

impl<'a> Conversion<'a> {
    /// Keeps every number, as nearly as the new layout can.
    pub fn new(from: TexelLayout, to: TexelLayout) -> Self {
        Self::general(from, to).with_method()
    }

    /// Keeps every bit.
    pub fn copy(layout: TexelLayout) -> Self {
        Self { method: Method::Copy, ..Self::general(layout, layout) }
    }

    fn general(from: TexelLayout, to: TexelLayout) -> Self {
        Self {
            from,
            to,
            present: [true; 4],
            kept: [true; 4],
            range: None,
            sum_luminance: false,
            transfer: None,
            method: Method::General,
            constant: [0; 16],
        }
    }

    /// From the application's pixels to the storage of an image of `format`.
    pub fn unpack(
        from: TexelLayout,
        to: TexelLayout,
        format: InternalFormat,
        transfer: Option<&'a PixelTransfer>,
    ) -> Self {
        let range = match format.kind() {
            _ if format.base().has_depth() => Some(UNIT),
            ComponentKind::Unorm => Some(UNIT),
            ComponentKind::Snorm => Some((-1.0, 1.0)),
            ComponentKind::Float if !format.is_signed() => Some((0.0, f64::INFINITY)),
            _ => None,
        };
        let transfer = transfer.filter(|transfer| !format.is_integer() && transfer.affects(&from));
        Self { kept: format.base().channels(), range, transfer, ..Self::general(from, to) }.with_method()
    }

    /// From the storage of an image of `format` to the application's pixels.
    pub fn pack(from: TexelLayout, to: TexelLayout, format: InternalFormat, options: PackOptions<'a>) -> Self {
        let is_color = format.base().is_color() && !format.is_integer();
        let transfer = options.transfer.filter(|transfer| !format.is_integer() && transfer.affects(&from));
        let clamps = if is_color { options.clamp } else { transfer.is_some() && format.kind() == ComponentKind::Unorm };
        Self {
            present: format.base().channels(),
            range: clamps.then_some(UNIT),
            sum_luminance: options.sum_luminance && to.has(Channel::Luminance),
            transfer,
            ..Self::general(from, to)
        }
        .with_method()
    }

    fn with_method(mut self) -> Self {
        self.to.encode(MISSING, &mut self.constant);
        let (from, to) = (self.from.bytes(), self.to.bytes());
        let all_pass = || self.to.fields().iter().all(|field| self.passes(field.channel, field.number));
        self.method = match self.shuffle() {
            Some(sources) if from == to && (0..to).all(|at| usize::from(sources[at]) == at) => Method::Copy,
            Some(sources) => {
                kernels::for_shuffle(from, &sources[..to]).map_or(Method::Shuffle(sources), Method::Kernel)
            }
            None if self.from == self.to && all_pass() => Method::Copy,
            None => self.number_kernel().map_or(Method::General, Method::Kernel),
        };
        self
    }

    /// The loop for layouts that differ only in their kind of number.
    fn number_kernel(&self) -> Option<Kernel> {
        let (from, to) = (self.from.uniform_number()?, self.to.uniform_number()?);
        let channels = |layout: TexelLayout| (0..4).map(move |at| layout.fields().get(at).map(|field| field.channel));
        // A normalised number on either side is within any range, or is clamped to it.
        let bounded = if to.0 == Number::Unorm { to.0 } else { from.0 };
        let alike = channels(self.from).eq(channels(self.to))
            && self.to.fields().iter().all(|field| self.passes(field.channel, bounded));
        kernels::for_numbers(from, to)
            .filter(|_| alike && !self.to.has(Channel::Index) && !self.to.has(Channel::Stencil))
    }

    /// Whether a component of the source reaches the result with its value unchanged.
    fn passes(&self, channel: Channel, number: Number) -> bool {
        let in_range = match (number, self.range) {
            (_, None) | (Number::Unorm, _) => true,
            (Number::Snorm, Some((low, _))) => low < 0.0,
            (Number::UnsignedFloat | Number::Mantissa, Some((_, high))) => high.is_infinite(),
            _ => channel == Channel::Stencil,
        };
        let slot = channel.slot();
        in_range && self.present[slot] && self.kept[slot] && self.transfer.is_none() && !self.sum_luminance
    }

    fn shuffle(&self) -> Option<[u8; 16]> {
        if self.transfer.is_some() || self.sum_luminance || self.from.has(Channel::Index) {
            return None;
        }
        let mut sources = [CONSTANT; 16];
        for to in self.to.fields() {
            let slot = to.channel.slot();
            let feeds = |channel: Channel| channel.slot() == slot || channel == Channel::Luminance && slot < 3;
            let from = self.from.fields().iter().find(|from| feeds(from.channel));
            let Some(from) = from.filter(|_| self.present[slot] && self.kept[slot]) else { continue };
            let whole_bytes = (from.offset | to.offset | to.bits) % 8 == 0;
            if !whole_bytes || (from.number, from.bits) != (to.number, to.bits) || !self.passes(to.channel, to.number) {
                return None;
            }
            for byte in 0..to.bits / 8 {
                sources[usize::from(to.offset / 8 + byte)] = from.offset / 8 + byte;
            }
        }
        Some(sources)
    }

    /// Whether the bytes of the result are those of the source.
    pub fn is_copy(&self) -> bool {
        matches!(self.method, Method::Copy)
    }

    /// Converts as many texels as both slices hold.
    #[inline]
    pub fn convert_row(&self, source: &[u8], result: &mut [u8]) {
        match self.method {
            Method::Copy => {
                let length = source.len().min(result.len());
                result[..length].copy_from_slice(&source[..length]);
            }
            Method::Kernel(kernel) => kernel(source, result, &self.constant),
            _ => self.convert_each(source, result),
        }
    }

    fn convert_each(&self, source: &[u8], result: &mut [u8]) {
        for (source, result) in source.chunks_exact(self.from.bytes()).zip(result.chunks_exact_mut(self.to.bytes())) {
            let Method::Shuffle(sources) = self.method else {
                self.to.encode(self.convert_texel(source), result);
                continue;
            };
            for ((result, from), constant) in result.iter_mut().zip(sources).zip(self.constant) {
                *result = source.get(usize::from(from)).copied().unwrap_or(constant);
            }
        }
    }

    /// The numbers that the first texel of `source` becomes.
    #[inline]
    pub fn convert_texel(&self, source: &[u8]) -> [f64; 4] {
        let only = |texel: [f64; 4], channels: [bool; 4]| {
            std::array::from_fn(|slot| if channels[slot] { texel[slot] } else { MISSING[slot] })
        };
        let mut texel = only(self.from.decode(source), self.present);
        match self.transfer {
            Some(transfer) => transfer.apply(&self.from, &mut texel),
            None if self.from.has(Channel::Index) => texel = [0.0; 4],
            None => {}
        }
        let clamp = |value: f64| self.range.map_or(value, |(low, high)| value.clamp(low, high));
        let stencil = texel[1];
        texel = texel.map(clamp);
        if self.from.has(Channel::Stencil) {
            texel[1] = stencil;
        } else if self.sum_luminance {
            texel[0] = clamp(texel[0] + texel[1] + texel[2]);
        }
        only(texel, self.kept)
    }
}
