//! Conversion between two texel layouts.
//!
//! The general way decodes each texel to four numbers and encodes it again. Nearly all real traffic only moves whole
//! components about, so a conversion first looks for a plain copy, then for a shuffle of bytes.

use super::PixelTransfer;
use super::layout::{Channel, TexelLayout};
use super::number::Number;
use crate::format::{ComponentKind, InternalFormat};

/// How rows lie in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strides {
    /// The bytes from one row to the next.
    pub row: usize,
    /// The bytes from one layer or slice to the next.
    pub image: usize,
}

impl Strides {
    /// Those of an image without padding.
    pub const fn tight(texel_bytes: usize, [width, height, _]: [u32; 3]) -> Self {
        let row = texel_bytes.saturating_mul(width as usize);
        Self { row, image: row.saturating_mul(height as usize) }
    }

    /// Where each row starts.
    pub fn rows(self, [_, height, depth]: [u32; 3]) -> impl Iterator<Item = usize> {
        (0..depth as usize).flat_map(move |z| (0..height as usize).map(move |y| z * self.image + y * self.row))
    }
}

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

/// For each byte of the result: a byte of the source, or `KEEP` for the byte of `constant`.
#[derive(Clone, Copy, Debug)]
struct Shuffle {
    sources: [u8; 16],
    constant: [u8; 16],
}

const KEEP: u8 = u8::MAX;
const MISSING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const UNIT: (f64, f64) = (0.0, 1.0);

#[derive(Clone, Copy, Debug)]
enum Method {
    Copy,
    Shuffle(Shuffle),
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
}

impl<'a> Conversion<'a> {
    /// Keeps every number, as nearly as the new layout can.
    pub fn new(from: TexelLayout, to: TexelLayout) -> Self {
        let all = [true; 4];
        Self {
            from,
            to,
            present: all,
            kept: all,
            range: None,
            sum_luminance: false,
            transfer: None,
            method: Method::General,
        }
        .with_method()
    }

    /// Keeps every bit.
    pub fn copy(layout: TexelLayout) -> Self {
        Self { method: Method::Copy, ..Self::new(layout, layout) }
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
        Self { kept: format.base().channels(), range, transfer, ..Self::new(from, to) }.with_method()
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
            ..Self::new(from, to)
        }
        .with_method()
    }

    fn with_method(mut self) -> Self {
        let bytes = self.to.bytes();
        self.method = match self.shuffle() {
            Some(shuffle)
                if self.from.bytes() == bytes && (0..bytes).all(|at| usize::from(shuffle.sources[at]) == at) =>
            {
                Method::Copy
            }
            Some(shuffle) => Method::Shuffle(shuffle),
            None if self.from == self.to
                && self.to.fields().iter().all(|field| self.passes(field.channel, field.number)) =>
            {
                Method::Copy
            }
            None => Method::General,
        };
        self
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

    fn shuffle(&self) -> Option<Shuffle> {
        if self.transfer.is_some() || self.sum_luminance || self.from.has(Channel::Index) {
            return None;
        }
        let mut shuffle = Shuffle { sources: [KEEP; 16], constant: [0; 16] };
        self.to.encode(MISSING, &mut shuffle.constant);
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
                shuffle.sources[usize::from(to.offset / 8 + byte)] = from.offset / 8 + byte;
            }
        }
        Some(shuffle)
    }

    /// Whether the bytes of the result are those of the source.
    pub fn is_copy(&self) -> bool {
        matches!(self.method, Method::Copy)
    }

    /// Converts as many texels as both slices hold.
    pub fn convert_row(&self, source: &[u8], result: &mut [u8]) {
        match (&self.method, self.from.bytes(), self.to.bytes()) {
            (Method::Copy, ..) => {
                let length = source.len().min(result.len());
                result[..length].copy_from_slice(&source[..length]);
            }
            (Method::Shuffle(shuffle), 1, 4) => shuffle.run_words::<1, 4>(source, result),
            (Method::Shuffle(shuffle), 2, 4) => shuffle.run_words::<2, 4>(source, result),
            (Method::Shuffle(shuffle), 3, 4) => shuffle.run_words::<3, 4>(source, result),
            (Method::Shuffle(shuffle), 4, 1) => shuffle.run_words::<4, 1>(source, result),
            (Method::Shuffle(shuffle), 4, 2) => shuffle.run_words::<4, 2>(source, result),
            (Method::Shuffle(shuffle), 4, 3) => shuffle.run_words::<4, 3>(source, result),
            (Method::Shuffle(shuffle), 4, 4) => shuffle.run_words::<4, 4>(source, result),
            (method, from, to) => {
                for (source, result) in source.chunks_exact(from).zip(result.chunks_exact_mut(to)) {
                    match method {
                        Method::Shuffle(shuffle) => shuffle.run(source, result),
                        _ => self.to.encode(self.convert_texel(source), result),
                    }
                }
            }
        }
    }

    /// Converts an image. Both slices must hold it.
    pub fn convert_image(&self, extent: [u32; 3], source: &[u8], from: Strides, result: &mut [u8], to: Strides) {
        let width = extent[0] as usize;
        if width == 0 {
            return;
        }
        for (from, to) in from.rows(extent).zip(to.rows(extent)) {
            self.convert_row(
                &source[from..][..width * self.from.bytes()],
                &mut result[to..][..width * self.to.bytes()],
            );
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

impl Shuffle {
    fn run(&self, source: &[u8], result: &mut [u8]) {
        for ((result, &from), &constant) in result.iter_mut().zip(&self.sources).zip(&self.constant) {
            *result = source.get(usize::from(from)).copied().unwrap_or(constant);
        }
    }

    /// For texels of at most four bytes. Shifts and masks that are the same for every texel become vector code.
    fn run_words<const FROM: usize, const TO: usize>(&self, source: &[u8], result: &mut [u8]) {
        let moved = |at: usize| self.sources[at] != KEEP;
        let shifts: [u32; TO] = std::array::from_fn(|at| u32::from(self.sources[at] % 4) * 8);
        let masks: [u32; TO] = std::array::from_fn(|at| if moved(at) { 0xff } else { 0 });
        let constant = u32::from_le_bytes(std::array::from_fn(|at| if moved(at) { 0 } else { self.constant[at] }));
        for (source, result) in source.as_chunks::<FROM>().0.iter().zip(result.as_chunks_mut::<TO>().0) {
            let mut bytes = [0; 4];
            bytes[..FROM].copy_from_slice(source);
            let word = u32::from_le_bytes(bytes);
            let word = (0..TO).fold(constant, |sum, at| sum | (word >> shifts[at] & masks[at]) << (at * 8));
            result.copy_from_slice(&word.to_le_bytes()[..TO]);
        }
    }
}
