//! Keeps capabilities consistent after features are masked off or quirks are turned on.

use crate::Features as F;
use crate::*;

impl Capabilities {
    pub(crate) fn remove_uses(&mut self, uses: FormatUses, from: impl Fn(Format) -> bool) {
        for &format in Format::ALL.iter().filter(|&&format| from(format)) {
            let support = &mut self.formats[format as usize];
            support.uses -= uses;
            support.sample_counts *= u32::from(support.uses.contains(FormatUses::RENDER));
        }
    }

    /// Takes away the limits and the uses of formats that belong to features which are gone, or that a quirk spoils.
    /// Call it after changing either.
    pub fn follow_features(&mut self) {
        use Format::*;
        let has = self.features;
        let everywhere = [
            Rgba32Float,
            Rgba16Float,
            R32Float,
            Rgba8Unorm,
            Rgba8Snorm,
            Rgba32Uint,
            Rgba16Uint,
            Rgba8Uint,
            R32Uint,
            Rgba32Sint,
            Rgba16Sint,
            Rgba8Sint,
            R32Sint,
        ];
        let stores = |format| {
            has.contains(F::COMPUTE) && (has.contains(F::EXTENDED_IMAGE_FORMATS) || everywhere.contains(&format))
        };
        self.remove_uses(FormatUses::STORAGE | FormatUses::BUFFER_STORAGE, |format| !stores(format));
        self.remove_uses(FormatUses::BUFFER_SAMPLE | FormatUses::BUFFER_STORAGE, |_| !has.contains(F::BUFFER_VIEWS));
        if self.quirks.contains(Quirks::NO_DEPTH_READBACK) {
            self.remove_uses(FormatUses::READ, |format| format.aspects().contains(Aspects::DEPTH));
        }
        let limits = &mut self.limits;
        if self.quirks.contains(Quirks::FEW_VERTEX_INPUTS) {
            limits.vertex_attributes = limits.vertex_attributes.min(16);
            let inputs = &mut limits.stages[Stage::Vertex as usize].input_components;
            *inputs = (4 * limits.vertex_attributes).min(*inputs);
        }
        for (stage, limits) in Stage::ALL.into_iter().zip(&mut limits.stages) {
            if !has.contains(stage.needs()) {
                *limits = StageLimits::default();
            } else if !has.contains(stage.stores_need()) {
                (limits.storage_blocks, limits.images) = (0, 0);
            }
        }
        if !has.contains(F::COMPUTE) {
            (limits.storage_blocks, limits.images) = (0, 0);
        }
        if !has.contains(F::WIDE_LINES) {
            limits.line_width = [1.0; 2];
        }
        if !has.contains(F::VIEWPORTS) {
            limits.viewport_subpixel_bits = 0;
        }
    }
}

impl Stage {
    /// The feature that brings the stage.
    pub(crate) fn needs(self) -> F {
        match self {
            Self::Vertex | Self::Fragment => F::empty(),
            Self::TessControl | Self::TessEvaluation => F::TESSELLATION,
            Self::Geometry => F::GEOMETRY,
            Self::Compute => F::COMPUTE,
        }
    }

    /// The feature that brings it storage blocks and images.
    fn stores_need(self) -> F {
        match self {
            Self::Fragment => F::FRAGMENT_STORES,
            Self::Compute => F::COMPUTE,
            _ => F::VERTEX_STORES,
        }
    }
}
