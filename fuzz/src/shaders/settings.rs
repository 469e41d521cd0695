//! The head of an input: everything besides the shaders that their translation depends on.

use mgl_staged::Staged;
use mgl_transpile::{KeyFlags, Lacks, Language, LinkOptions, Target, VariantKey};

pub const SETTINGS_BYTES: usize = 16;

pub struct Settings {
    pub link: LinkOptions,
    pub target: Target,
    pub key: VariantKey,
}

impl Settings {
    /// The settings and what follows them. Zeros are the forgiving dialect, on a Vulkan device that lacks nothing.
    pub fn split(input: &[u8]) -> Option<(Self, &[u8])> {
        let (head, rest) = input.split_first_chunk::<SETTINGS_BYTES>()?;
        let mut bits = u128::from_le_bytes(*head);
        let mut take = |count: u32| {
            let field = bits as u64 & ((1 << count) - 1);
            bits >>= count;
            field
        };
        let languages = [Language::SpirV, Language::Essl320, Language::Essl310, Language::Essl300];
        let mut target = Target::new(languages[take(2) as usize]);
        let mut link = LinkOptions { separable: take(1) == 0, ..LinkOptions::default() };
        (link.context.strict, link.context.compatibility) = (take(1) == 1, take(1) == 0);
        target.constants_as_array = take(1) == 1 && target.is_essl();
        target.lacks |= Lacks::from_bits_truncate(take(40));
        target.staged = Staged::from_bits_truncate(take(16) as u16);
        let key = VariantKey {
            flags: KeyFlags::from_bits_truncate(take(32) as u32),
            clip_distances: take(8) as u8,
            extra_draw_buffers: take(3) as u8,
            coord_replace: take(8) as u8,
            ..VariantKey::default()
        };
        Some((Self { link, target, key }, rest))
    }
}
