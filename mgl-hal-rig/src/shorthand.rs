//! Descriptions of the small objects that tests use.

use mgl_hal::*;

/// The width and height of every texture, unless a test says otherwise.
pub const SIZE: u32 = 4;
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const NOTHING: [u8; 4] = [0; 4];

/// Slot 0 of a kind, for one stage. ESSL names it `bound`.
pub fn binding(kind: BindingKind, stage: Stage, dimension: Dimension) -> Binding<'static> {
    let written = matches!(kind, BindingKind::StorageBlock | BindingKind::Image);
    Binding {
        kind,
        slot: 0,
        count: 1,
        stages: 1 << stage as u32,
        dimension,
        written,
        is_array: false,
        name: "bound".into(),
    }
}

pub fn range(buffer: Buffer, offset: u64, size: u64) -> BufferRange {
    BufferRange { buffer: Some(buffer), offset, size }
}

pub fn at(buffer: Buffer, offset: u64) -> BufferOffset {
    BufferOffset { buffer: Some(buffer), offset }
}

pub fn region(texture: Texture, origin: [u32; 3], size: [u32; 3]) -> TextureRegion {
    TextureRegion { texture, level: 0, aspects: Aspects::COLOR, origin, size }
}

pub fn whole(texture: Texture) -> TextureRegion {
    region(texture, [0; 3], [SIZE, SIZE, 1])
}

pub fn packed(row_bytes: u32, rows: u32) -> MemoryLayout {
    MemoryLayout { row_bytes: row_bytes.into(), layer_bytes: (row_bytes * rows).into() }
}

pub fn texture_desc(format: Format) -> TextureDesc {
    TextureDesc {
        dimension: Dimension::D2,
        format,
        size: [SIZE, SIZE, 1],
        levels: 1,
        samples: 1,
        uses: TextureUses::SAMPLE | TextureUses::RENDER,
    }
}

pub fn view_desc(texture: Texture, format: Format) -> ViewDesc {
    let (dimension, aspect, swizzle) = (Dimension::D2, Aspects::COLOR, Swizzle::IDENTITY);
    ViewDesc {
        texture,
        dimension,
        format,
        aspect,
        first_level: 0,
        levels: 1,
        first_layer: 0,
        layers: 1,
        swizzle,
        storage: false,
    }
}

pub fn target(texture: Texture) -> Target {
    Target { texture: Some(texture), format: Format::Rgba8Unorm, ..Default::default() }
}
