//! Known driver faults. [`Quirks`] says what each is.

use mgl_hal::Quirks;

/// Which drivers a row is for, by the start of `GL_RENDERER` or a word in `GL_VERSION`.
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
    (Drivers::With("llvmpipe"), Quirks::DISPATCH_OVERTAKES_DRAWS),
    // The others free their part of it at their next flush, and unbind their current shaders without noting that.
    (Drivers::With("llvmpipe"), Quirks::UNSHAREABLE_PROGRAMS),
    // It offers NV_read_stencil, but refuses it for 32-bit depth.
    (Drivers::With("ANGLE"), Quirks::NO_DEPTH_READBACK),
    // The specification demands it (ES 3.2 §8.17); Mesa filters such a texture as desktop GL does.
    (Drivers::Without("Mesa"), Quirks::DEPTH_FILTER_NEEDS_COMPARE),
    // ESSL 3.20 §4.7.4.
    (Drivers::With("OpenGL ES"), Quirks::SHADOW_NEEDS_PRECISION),
    // The specification leaves new storage undefined; llvmpipe clears it.
    (Drivers::Without("llvmpipe"), Quirks::DIRTY_STORAGE),
];

pub(super) fn of(renderer: &str, version: &str) -> Quirks {
    // A layer such as ANGLE names the driver under it further on, and does not have that driver's faults.
    let named = |word| renderer.starts_with(word) || version.contains(word);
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
        let conformant = Quirks::DEPTH_FILTER_NEEDS_COMPARE | Quirks::DIRTY_STORAGE;
        for (renderer, version, expected) in [
            ("Adreno (TM) 650", "V@0502.0", conformant),
            (
                "Adreno (TM) 830",
                "V@0800.17",
                conformant | Quirks::FEW_VERTEX_INPUTS | Quirks::BLIT_IGNORES_LAYER | Quirks::NO_DEPTH_READBACK,
            ),
            (
                "Mali-G78",
                "v1.r32p1",
                conformant | Quirks::NO_LOCATED_BLOCKS | Quirks::COPY_MIRRORS_PACKED | Quirks::BUSY_WRITE_STALLS,
            ),
            (
                "llvmpipe (LLVM 15.0.6, 256 bits)",
                "Mesa 22.3.6",
                Quirks::UNTRACKED_BUFFERS | Quirks::DISPATCH_OVERTAKES_DRAWS | Quirks::UNSHAREABLE_PROGRAMS,
            ),
            (
                "ANGLE (Mesa, Vulkan 1.3.230 (llvmpipe (LLVM 15.0.6 256 bits)))",
                "(ANGLE 2.1)",
                conformant | Quirks::NO_DEPTH_READBACK,
            ),
        ] {
            let found = of(renderer, &format!("OpenGL ES 3.2 {version}"));
            assert_eq!(found, expected | Quirks::SHADOW_NEEDS_PRECISION, "{renderer}");
        }
    }
}
