//! Seeing a storage in a way that the device cannot: in another format or shape, or while it is drawn to.
//!
//! Such a use gets an alias: a second storage that is made for it and kept in step by copies. Every use of an image
//! first [reaches](super::reach) it, which either returns the image itself or its place in an alias, and brings
//! that up to date. So texture views, sRGB switching, missing image formats and feedback loops are one mechanism, and
//! a storage without aliases pays one flag test for it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mgl_hal::{self as hal, Aspects, Dimension, TextureUses};
use parking_lot::Mutex;

use super::reach::Use;
use super::storage::Shape;
use super::{Image, Storage, StoredFormat};
use crate::context::Dirty;
use crate::{Context, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Freshness {
    /// The original was written since.
    Stale,
    Fresh,
    /// The alias was written since.
    Ahead,
}

/// Which part of the original an alias mirrors, and how.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mirror {
    /// The format that the original is read in.
    seen_as: StoredFormat,
    /// The alias's own. If its texels have another size, values are converted; otherwise bits are copied.
    format: StoredFormat,
    dimension: Dimension,
    uses: TextureUses,
    first_level: u32,
    levels: u32,
    first_layer: u32,
    layers: u32,
    share: Option<Share>,
}

/// What a mirror has of an alias that is a [joint](super::joint) of several originals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Share {
    pub texture: hal::Texture,
    pub row: u32,
    pub aspects: Aspects,
}

/// Some levels and layers of a storage.
pub(super) struct Span([Range<u32>; 2]);

impl Span {
    const ALL: Self = Self([0..u32::MAX, 0..u32::MAX]);

    pub fn of(image: &Image, levels: u32) -> Self {
        Self([image.level..image.level + levels, image.origin[2]..image.origin[2] + image.size[2]])
    }
}

impl Mirror {
    fn span(&self) -> Span {
        Span([self.first_level..self.first_level + self.levels, self.first_layer..self.first_layer + self.layers])
    }

    pub fn shared(image: &Image, format: StoredFormat, share: Share) -> Self {
        Self {
            seen_as: image.format,
            format,
            dimension: image.storage.shape.dimension,
            uses: TextureUses::empty(),
            first_level: image.level,
            levels: 1,
            first_layer: image.origin[2],
            layers: image.size[2],
            share: Some(share),
        }
    }
}

#[derive(Clone)]
struct Alias {
    mirror: Mirror,
    storage: Arc<Storage>,
    freshness: Freshness,
}

impl Alias {
    fn is_ahead_in(&self, span: &Span) -> bool {
        let overlaps = |(own, other): (&Range<u32>, &Range<u32>)| own.start < other.end && other.start < own.end;
        self.freshness == Freshness::Ahead && self.mirror.span().0.iter().zip(&span.0).all(overlaps)
    }
}

/// A storage's aliases.
#[derive(Default)]
pub(super) struct Aliases {
    any: AtomicBool,
    list: Mutex<Vec<Alias>>,
}

impl Aliases {
    /// For a storage that is only ever used through others.
    pub fn always() -> Self {
        Self { any: true.into(), ..Self::default() }
    }

    pub fn exist(&self) -> bool {
        self.any.load(Relaxed)
    }

    pub fn has(&self, mirror: &Mirror) -> bool {
        self.list.lock().iter().any(|alias| alias.mirror == *mirror)
    }

    pub fn joints(&self) -> Vec<Arc<Storage>> {
        let list = self.list.lock();
        list.iter().filter(|alias| alias.mirror.share.is_some()).map(|alias| alias.storage.clone()).collect()
    }

    /// Drops the joints whose other members are gone, unless they hold the newest contents.
    pub fn forget_abandoned_joints(&self) {
        self.list.lock().retain(|alias| {
            alias.mirror.share.is_none() || alias.freshness == Freshness::Ahead || Arc::strong_count(&alias.storage) > 1
        });
    }

    pub fn outdate(&self) {
        if self.exist() {
            self.update(|alias| if alias.freshness == Freshness::Ahead { alias.freshness } else { Freshness::Stale });
        }
    }

    fn update(&self, change: impl Fn(&Alias) -> Freshness) {
        self.list.lock().iter_mut().for_each(|alias| alias.freshness = change(alias));
    }
}

impl Context {
    /// The place of `image` in an alias of this format.
    #[cold]
    pub(super) fn reach_alias(&mut self, image: &Image, format: StoredFormat, usage: Use) -> Result<Image> {
        let image = &image.sliced();
        let original = &image.storage;
        // A framebuffer may have several layers of one storage attached, each in a format of its own.
        let is_one_target = usage.uses == TextureUses::RENDER && image.size[2] == 1;
        let dimension = usage.dimension.or(is_one_target.then(|| Shape::plane([1; 2], image.samples()).dimension));
        let all_layers = (0, original.level_size(image.level)[2]);
        let (first_layer, layers) = dimension.map_or(all_layers, |_| (image.origin[2], image.size[2]));
        let mirror = Mirror {
            seen_as: image.format,
            format,
            dimension: dimension.unwrap_or(original.shape.dimension),
            uses: usage.uses & TextureUses::STORAGE,
            first_level: image.level,
            levels: usage.levels,
            first_layer,
            layers,
            share: None,
        };
        let origin = [image.origin[0], image.origin[1], image.origin[2] - first_layer];
        Ok(self.use_alias(original, mirror, None, usage)?.level(0).part(origin, image.size))
    }

    /// Brings an alias up to date, and notes its use. A new one gets its own storage unless it is a `joint`.
    pub(super) fn use_alias(
        &mut self,
        original: &Arc<Storage>,
        mirror: Mirror,
        joint: Option<&Arc<Storage>>,
        usage: Use,
    ) -> Result<Arc<Storage>> {
        let other_is_ahead = |other: &Alias| other.is_ahead_in(&mirror.span()) && other.mirror != mirror;
        if original.aliases.list.lock().iter().any(other_is_ahead) {
            self.settle(original, &mirror.span(), usage)?;
        }
        let alias = self.find_alias(original, mirror, joint)?;
        let possible = alias.storage.shape.uses.contains(usage.uses);
        mgl_state::require!(possible, InvalidOperation, "the device cannot use this image of {} so", mirror.format.gl);
        // A draw need not see what earlier ones rendered until a texture barrier, which resolves the targets again.
        let may_lag = self.is_stored_to(original.handle)
            || (!usage.bound || self.draw.compute) && self.is_rendered_to(original.handle);
        if alias.freshness == Freshness::Stale || alias.freshness == Freshness::Fresh && may_lag {
            self.copy_mirror(original, &alias, false, usage)?;
        }
        let stays_fresh = !self.is_stored_to(original.handle);
        original.aliases.update(|other| match other.freshness {
            _ if other.mirror == mirror && usage.writes => Freshness::Ahead,
            Freshness::Stale if other.mirror == mirror && stays_fresh => Freshness::Fresh,
            Freshness::Fresh if usage.writes || !stays_fresh => Freshness::Stale,
            freshness => freshness,
        });
        if usage.writes && !usage.bound {
            self.dirty |= Dirty::TEXTURES | Dirty::IMAGES | Dirty::TARGETS;
        }
        if alias.storage.aliases.exist() {
            self.use_original(&alias.storage, &Span::ALL, usage)?;
        }
        Ok(alias.storage)
    }

    fn find_alias(&mut self, original: &Storage, mirror: Mirror, joint: Option<&Arc<Storage>>) -> Result<Alias> {
        self.images.has_aliases = true;
        let mut list = original.aliases.list.lock();
        if let Some(alias) = list.iter().find(|alias| alias.mirror == mirror) {
            return Ok(alias.clone());
        }
        let [width, height, _] = original.level_size(mirror.first_level);
        let Mirror { dimension, levels, uses, .. } = mirror;
        let shape = Shape { dimension, size: [width, height, mirror.layers], levels, uses, ..original.shape };
        let storage = joint.cloned().map_or_else(|| Storage::new(&self.device, mirror.format, shape), Ok)?;
        let alias = Alias { mirror, storage, freshness: Freshness::Stale };
        list.push(alias.clone());
        original.aliases.any.store(true, Relaxed);
        self.images.aliases_made.0.fetch_add(1, Relaxed);
        self.images.follow_aliases();
        self.shared_change(Dirty::TEXTURES | Dirty::IMAGES);
        Ok(alias)
    }

    /// Brings a storage that has aliases up to date, and notes its use.
    pub(super) fn use_original(&mut self, original: &Arc<Storage>, span: &Span, usage: Use) -> Result<()> {
        self.settle(original, span, usage)?;
        if usage.writes {
            self.images.has_aliases = true;
            original.aliases.outdate();
            if !usage.bound {
                self.dirty |= Dirty::TEXTURES | Dirty::IMAGES | Dirty::TARGETS;
            }
        }
        Ok(())
    }

    /// Brings back what was written to the aliases of a part of a storage.
    fn settle(&mut self, original: &Arc<Storage>, span: &Span, usage: Use) -> Result<()> {
        let ahead: Vec<_> =
            original.aliases.list.lock().iter().filter(|alias| alias.is_ahead_in(span)).cloned().collect();
        if ahead.is_empty() {
            return Ok(());
        }
        let dirty = self.dirty;
        let was_ahead = |alias: &Alias| ahead.iter().any(|written| written.mirror == alias.mirror);
        original.aliases.update(|alias| if was_ahead(alias) { Freshness::Stale } else { alias.freshness });
        ahead.iter().try_for_each(|alias| self.copy_mirror(original, alias, true, usage))?;
        original.aliases.update(|alias| match was_ahead(alias) {
            // The draw that is being prepared has resolved it already, and will write to it again.
            true if usage.bound
                && (self.is_rendered_to(alias.storage.handle) || self.is_stored_to(alias.storage.handle)) =>
            {
                Freshness::Ahead
            }
            true if ahead.len() == 1 => Freshness::Fresh,
            _ => alias.freshness,
        });
        if usage.bound {
            self.dirty = dirty | self.dirty & !(Dirty::TEXTURES | Dirty::IMAGES | Dirty::TARGETS);
        }
        Ok(())
    }

    fn copy_mirror(&mut self, original: &Arc<Storage>, alias: &Alias, back: bool, usage: Use) -> Result<()> {
        let mirror = alias.mirror;
        if let Some(Share { row, aspects, .. }) = mirror.share {
            let own =
                original.level(mirror.first_level).layers(mirror.first_layer, mirror.layers).seen_as(mirror.seen_as);
            let copy = alias.storage.level(0).part([0, row, 0], own.size);
            return if back {
                self.convert_image(&copy, &own, aspects)
            } else {
                self.convert_image(&own, &copy, aspects)
            };
        }
        let converts = mirror.seen_as.gl.texel_bytes() != mirror.format.gl.texel_bytes()
            || mirror.format.gl == original.format.gl && !mirror.format.has_same_bits(original.format);
        for level in 0..mirror.levels {
            let copy = alias.storage.level(level);
            let mut own = original.level(mirror.first_level + level).layers(mirror.first_layer, copy.size[2]);
            if converts && mirror.seen_as.gl != original.format.gl {
                own.format = mirror.seen_as;
            }
            if mirror.format.aspects() != own.format.aspects() {
                own.each_layer().zip(copy.each_layer()).try_for_each(|(from, to)| self.draw_as_color(&from, &to))?;
                continue;
            }
            let (from, to) = if back { (&copy, &own) } else { (&own, &copy) };
            match usage.uses.is_empty() {
                _ if converts => self.convert_image(from, to, to.format.aspects()),
                // A transfer can show every bit to the application.
                true => self.copy_image(from, to),
                false => self.mirror_image(from, to),
            }?;
        }
        Ok(())
    }
}
