//! Where the components of one texel lie. mgl runs only on little-endian machines, so a texel is a string of bits.

use super::number::{Number, mask, shared_exponent, shared_scale};

/// What a component means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Channel {
    R,
    G,
    B,
    A,
    Luminance,
    Index,
    Depth,
    Stencil,
}

impl Channel {
    /// Its place in a decoded texel, as in [`BaseFormat::channels`](crate::format::BaseFormat::channels).
    pub(super) const fn slot(self) -> usize {
        match self {
            Self::R | Self::Luminance | Self::Index | Self::Depth => 0,
            Self::G | Self::Stencil => 1,
            Self::B => 2,
            Self::A => 3,
        }
    }
}

/// One component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub channel: Channel,
    pub number: Number,
    /// In bits. No field crosses a multiple of 32.
    pub offset: u8,
    pub bits: u8,
}

impl Field {
    pub(super) const fn new(channel: Channel, number: Number, offset: u8, bits: u8) -> Self {
        Self { channel, number, offset, bits }
    }
}

/// The layout of one uncompressed pixel or texel, in the application's memory or a device's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelLayout {
    fields: [Field; 4],
    count: u8,
    bytes: u8,
}

impl TexelLayout {
    pub(super) fn new(bytes: u8, fields: impl IntoIterator<Item = Field>) -> Self {
        let mut layout = Self { fields: [Field::new(Channel::R, Number::Unorm, 0, 0); 4], count: 0, bytes };
        for (own, field) in layout.fields.iter_mut().zip(fields) {
            *own = field;
            layout.count += 1;
        }
        layout
    }

    /// The bytes of one texel.
    pub const fn bytes(&self) -> usize {
        self.bytes as usize
    }

    /// The bits of each channel, in the order of [`BaseFormat::channels`](crate::format::BaseFormat::channels).
    pub fn bits(&self) -> [u8; 4] {
        let mut bits = [0; 4];
        self.fields().iter().for_each(|field| bits[field.channel.slot()] = field.bits);
        bits
    }

    pub(super) fn fields(&self) -> &[Field] {
        &self.fields[..self.count.into()]
    }

    /// The kind and the bits of its components, if all are alike and lie in order without a gap.
    pub(super) fn uniform_number(&self) -> Option<(Number, u8)> {
        let Field { number, bits, .. } = self.fields[0];
        let in_place =
            |(at, field): (u8, &Field)| (field.number, field.bits, field.offset) == (number, bits, at * bits);
        let fills = self.fields().len() * usize::from(bits) == self.bytes() * 8;
        (fills && (0..).zip(self.fields()).all(in_place)).then_some((number, bits))
    }

    pub(super) fn has(&self, channel: Channel) -> bool {
        self.fields().iter().any(|field| field.channel == channel)
    }

    /// The numbers in the first texel of `bytes`, in the order of [`bits`](Self::bits). What the texel lacks is 0,
    /// or 1 for alpha.
    #[inline]
    pub fn decode(&self, bytes: &[u8]) -> [f64; 4] {
        let mut words = [0u32; 4];
        bytemuck::bytes_of_mut(&mut words).iter_mut().zip(&bytes[..self.bytes()]).for_each(|(to, from)| *to = *from);
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for field in self.fields() {
            let raw = words[usize::from(field.offset / 32 % 4)] >> (field.offset % 32) & mask(field.bits);
            let mut value = field.number.decode(raw, field.bits);
            if field.number == Number::Mantissa {
                value *= shared_scale(words[0] >> 27);
            }
            texel[field.channel.slot()] = value;
            if field.channel == Channel::Luminance {
                texel[1..3].fill(value);
            }
        }
        texel
    }

    /// Writes a texel at the start of `bytes`, with the nearest numbers that it can hold.
    #[inline]
    pub fn encode(&self, mut texel: [f64; 4], bytes: &mut [u8]) {
        let mut words = [0u32; 4];
        if self.fields[0].number == Number::Mantissa {
            let exponent = shared_exponent(&texel[..3]);
            texel = texel.map(|value| value.max(0.0) / shared_scale(exponent));
            words[0] = exponent << 27;
        }
        for field in self.fields() {
            let value = texel[field.channel.slot()];
            let raw = match (field.channel, field.number) {
                // A stencil index keeps its low bits, where a colour is clamped.
                (Channel::Stencil, Number::Uint) => value as i64 as u32 & mask(field.bits),
                (Channel::Stencil, Number::Int) => value as i64 as u32 & mask(field.bits - 1),
                _ => field.number.encode(value, field.bits),
            };
            words[usize::from(field.offset / 32 % 4)] |= raw << (field.offset % 32);
        }
        bytes[..self.bytes()].iter_mut().zip(bytemuck::bytes_of(&words)).for_each(|(to, from)| *to = *from);
    }
}
