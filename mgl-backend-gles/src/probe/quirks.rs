//! Known driver faults. [`Quirks`] says what each is.

use mgl_hal::Quirks;

/// Which drivers a row is for, by a word in `GL_RENDERER` or `GL_VERSION`.
enum Drivers {
    With(&'static str),
    Without(&'static str),
}

const TABLE: &[(Drivers, Quirks)] = &[
    (Drivers::With("Adreno (TM) 830"), Quirks::FEW_VERTEX_INPUTS),
    (Drivers::With("Adreno (TM) 830"), Quirks::BLIT_IGNORES_LAYER),
    (Drivers::With("Adreno (TM) 830"), Quirks::NO_DEPTH_READBACK),
    (Drivers::With("Mali"), Quirks::NO_LOCATED_BLOCKS),
    (Drivers::With("Mali"), Quirks::COPY_MIRRORS_PACKED),
    (Drivers::With("Mali"), Quirks::BUSY_WRITE_STALLS),
    (Drivers::With("llvmpipe"), Quirks::UNTRACKED_BUFFERS),
    // It offers NV_read_stencil, but refuses it for 32-bit depth.
    (Drivers::With("ANGLE"), Quirks::NO_DEPTH_READBACK),
    // The specification demands it (ES 3.2 §8.17); Mesa filters such a texture as desktop GL does.
    (Drivers::Without("Mesa"), Quirks::DEPTH_FILTER_NEEDS_COMPARE),
    // The specification leaves new storage undefined; llvmpipe clears it.
    (Drivers::Without("llvmpipe"), Quirks::DIRTY_STORAGE),
];

pub(super) fn of(renderer: &str, version: &str) -> Quirks {
    let named = |word| renderer.contains(word) || version.contains(word);
    let applies = |drivers: &Drivers| match *drivers {
        Drivers::With(word) => named(word),
        Drivers::Without(word) => !named(word),
    };
    TABLE.iter().filter(|(drivers, _)| applies(drivers)).map(|&(_, quirk)| quirk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quirk_is_on_only_for_its_driver() {
        let everywhere = Quirks::DEPTH_FILTER_NEEDS_COMPARE | Quirks::DIRTY_STORAGE;
        assert_eq!(of("llvmpipe (LLVM 15.0.6, 256 bits)", "OpenGL ES 3.2 Mesa 22.3.6"), Quirks::UNTRACKED_BUFFERS);
        assert_eq!(of("Adreno (TM) 650", "OpenGL ES 3.2 V@0502.0"), everywhere);
        assert!(of("Adreno (TM) 830", "OpenGL ES 3.2 V@0800.17").contains(Quirks::BLIT_IGNORES_LAYER));
        assert!(of("Mali-G78", "OpenGL ES 3.2 v1.r32p1").contains(Quirks::BUSY_WRITE_STALLS));
    }
}
