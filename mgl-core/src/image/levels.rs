//! Where a texture's levels are stored.
//!
//! The levels of a mutable texture are independent, and may disagree while the application defines them. Each new one
//! goes into a storage of the same texture that has a place of its shape, or else starts a new chain there. So the
//! usual order of calls fills one storage. Any other order is put right at first use, when the levels that belong
//! together are gathered into one storage with their contents.

use std::ops::Range;
use std::sync::Arc;

use mgl_hal::TextureUses;
use smallvec::SmallVec;

use super::storage::{Shape, chain_length};
use super::texture::{FixedStorage, Level, LevelShape, TextureData, TextureObject, dimension};
use super::{Image, Storage};
use crate::context::Dirty;
use crate::{Context, Result};

/// A storage, and the GL level that its level 0 holds.
type Chain = (Arc<Storage>, u32);

impl TextureData {
    fn chain_of(&self, level: u32, face: u32) -> Option<Chain> {
        let image = self.level(level, face)?.image.as_ref()?;
        Some((image.storage.clone(), level.wrapping_sub(image.level)))
    }

    /// A storage of this texture that has a place for `count` levels, the first of this shape.
    fn chain_with_room(&self, level: u32, count: u32, shape: &LevelShape) -> Option<Chain> {
        let faces = self.faces();
        let mut chains = (0..self.levels.len() as u32).filter_map(|index| self.chain_of(index / faces, index % faces));
        chains.find(|(storage, first)| {
            level >= *first
                && level - first + count <= storage.shape.levels
                && storage.format == shape.stored
                && storage.shape.samples == shape.samples.max(1)
                && storage.level_size(level - first) == self.storage_size(shape)
        })
    }

    fn storage_size(&self, shape: &LevelShape) -> [u32; 3] {
        [shape.size[0], shape.size[1], shape.size[2] * self.faces()]
    }

    /// The shape of a storage whose first level is `first`.
    pub fn storage_shape(&self, first: &LevelShape, levels: u32) -> Shape {
        let (dimension, size) = (dimension(self.target), self.storage_size(first));
        Shape { dimension, size, levels, samples: first.samples.max(1), uses: self.uses }
    }

    fn place(&self, (storage, first): &Chain, level: u32, face: u32) -> Image {
        let whole = storage.level(level - first);
        if self.faces() > 1 { whole.layers(face, 1) } else { whole }
    }

    /// Gives the texture `count` levels of one shape's chain, with the image that `image_of` has for each.
    pub fn set_chain(&mut self, first: &LevelShape, count: u32, image_of: impl Fn(u32) -> Option<Image>) {
        self.clear_levels();
        for level in 0..count {
            let (shape, whole) = (first.minified(self.target, level), image_of(level));
            for face in 0..self.faces() {
                let image = whole.as_ref().map(|whole| whole.layers(face, shape.size[2]));
                self.set_level(level, face, Some(Level { shape, image }));
            }
        }
    }
}

impl Context {
    /// Tells every context that a texture's parameters or storage have changed.
    pub(crate) fn texture_changed(&mut self, texture: &TextureObject, dirty: Dirty) {
        texture.stamp.advance();
        self.shared_change(dirty);
    }

    pub(crate) fn storage_changed(&mut self, texture: &TextureObject) {
        self.texture_changed(texture, Dirty::TEXTURES | Dirty::IMAGES | Dirty::TARGETS);
    }

    /// Runs a change of a texture's levels, and puts them back as they were if it fails.
    pub(crate) fn or_undo(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        change: impl FnOnce(&mut Self, &mut TextureData) -> Result<()>,
    ) -> Result<()> {
        let (levels, uses): (SmallVec<[_; 16]>, _) = (data.levels.iter().cloned().collect(), data.uses);
        change(self, data).inspect_err(|_| {
            (data.levels, data.uses) = (levels.into_vec(), uses);
            self.storage_changed(texture);
        })
    }

    /// Defines one image of a mutable texture, and returns it unless it is empty.
    pub(crate) fn define_level(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        (level, face): (u32, u32),
        shape: LevelShape,
    ) -> Result<Option<Image>> {
        if let Some(old) = data.level(level, face).filter(|old| old.shape == shape) {
            return Ok(old.image.clone());
        }
        let mut image = None;
        if !shape.is_empty() {
            let chain = match data.chain_with_room(level, 1, &shape) {
                Some(chain) => chain,
                None => (
                    Storage::new(
                        &self.device,
                        shape.stored,
                        data.storage_shape(&shape, likely_levels(data, level, &shape)),
                    )?,
                    level,
                ),
            };
            image = Some(data.place(&chain, level, face));
        }
        data.set_level(level, face, Some(Level { shape, image: image.clone() }));
        self.storage_changed(texture);
        Ok(image)
    }

    /// Gives a texture its storage for good.
    pub(crate) fn fix_storage(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        first: LevelShape,
        levels: u32,
    ) -> Result<()> {
        let shape = data.storage_shape(&first, levels);
        let storage = Storage::new(&self.device, first.stored, shape)?;
        data.set_chain(&first, levels, |level| Some(storage.level(level)));
        let layers = if data.target == crate::TextureTarget::D3 { 1 } else { shape.size[2] };
        data.fixed =
            Some(FixedStorage { original_levels: levels, levels: 0..levels, layers: 0..layers, shared: false });
        self.storage_changed(texture);
        Ok(())
    }

    /// All faces of the first of some levels that belong together, once they are all in one storage.
    pub(crate) fn gather(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        levels: Range<u32>,
    ) -> Result<Image> {
        let faces = data.faces();
        let missing = || mgl_state::gl_error!(InvalidOperation, "level {} of the texture has no texels", levels.start);
        let first = data.whole_level(levels.start).ok_or_else(missing)?;
        let mut places = levels.clone().flat_map(|level| (0..faces).map(move |face| (level, face)));
        let storage_of = |(level, face)| Some(Arc::as_ptr(&data.level(level, face)?.image.as_ref()?.storage));
        let home = storage_of((levels.start, 0));
        if home.is_none() || !places.clone().all(|place| storage_of(place) == home) {
            let count = levels.len() as u32;
            let chain = match data.chain_with_room(levels.start, count, &first) {
                Some(chain) => chain,
                None => (Storage::new(&self.device, first.stored, data.storage_shape(&first, count))?, levels.start),
            };
            self.storage_changed(texture);
            places.try_for_each(|place| self.move_level(data, place, &chain))?;
        }
        let image = data.level(levels.start, 0).and_then(|level| level.image.as_ref()).ok_or_else(missing)?;
        Ok(image.layers(0, image.size[2] * faces))
    }

    /// Gathers the levels that shaders could see. Whatever resolves a texture does this first, so that no later step
    /// of the same draw moves them.
    pub(crate) fn gather_consistent(&mut self, texture: &TextureObject, data: &mut TextureData) -> Result<()> {
        match data.consistent_levels() {
            Some(levels) if data.fixed.is_none() => self.gather(texture, data, levels).map(drop),
            _ => Ok(()),
        }
    }

    fn move_level(&mut self, data: &mut TextureData, (level, face): (u32, u32), chain: &Chain) -> Result<()> {
        let new = data.place(chain, level, face);
        let Some(old) = data.level(level, face).cloned() else { return Ok(()) };
        if let Some(image) = old.image.as_ref().filter(|image| !Arc::ptr_eq(&image.storage, &chain.0)) {
            self.copy_image(image, &new)?;
        }
        data.set_level(level, face, Some(Level { image: Some(new), ..old }));
        Ok(())
    }

    /// Moves a texture into storage that has more uses. Some devices compress only textures that lack them, so they
    /// are not given until they are needed.
    #[inline]
    pub(crate) fn add_uses(
        &mut self,
        texture: &TextureObject,
        data: &mut TextureData,
        uses: TextureUses,
    ) -> Result<()> {
        if data.uses.contains(uses) || data.fixed.as_ref().is_some_and(|fixed| fixed.shared) {
            return Ok(());
        }
        self.storage_changed(texture);
        self.or_undo(texture, data, |gl, data| {
            data.uses |= uses;
            gl.move_to_new_storages(data)
        })
    }

    fn move_to_new_storages(&mut self, data: &mut TextureData) -> Result<()> {
        let mut replacements: Vec<(Arc<Storage>, Arc<Storage>)> = Vec::new();
        for index in 0..data.levels.len() as u32 {
            let (level, face) = (index / data.faces(), index % data.faces());
            let Some((old, first)) = data.chain_of(level, face) else { continue };
            let known = replacements.iter().find(|(replaced, _)| Arc::ptr_eq(replaced, &old));
            let new = match known {
                Some((_, new)) => new.clone(),
                None => {
                    let new = Storage::new(&self.device, old.format, Shape { uses: data.uses, ..old.shape })?;
                    let new = if new.shape.uses == old.shape.uses { old.clone() } else { new };
                    replacements.push((old, new.clone()));
                    new
                }
            };
            self.move_level(data, (level, face), &(new, first))?;
        }
        Ok(())
    }
}

/// How many levels a chain that starts with this image will probably get.
fn likely_levels(data: &TextureData, level: u32, shape: &LevelShape) -> u32 {
    let parameters = &data.parameters;
    let mipmapped = parameters.sampler.min_filter.mipmap_filter().is_some() || parameters.generate_mipmap || level > 0;
    // Depth is hardly ever mipmapped, though its filter is often set only after its image.
    let likely = mipmapped && data.target.has_mipmaps() && (shape.format.base().is_color() || level > 0);
    let allowed = parameters.max_level.saturating_sub(level).saturating_add(1);
    if likely { chain_length(dimension(data.target), shape.size).min(allowed) } else { 1 }
}
