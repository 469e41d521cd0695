//! One variant of a program, on the device.

use std::hash::Hash;
use std::sync::Arc;

use mgl_hal::{self as hal, BindingKind};
use mgl_state::program::{Dimension, ShaderStages};
use mgl_transpile::{DeviceProgram, Hidden, KeyFlags, Slot, VariantKey};

pub(crate) struct Variant {
    device: Arc<dyn hal::Device>,
    pub handle: hal::Program,
    pub code: Arc<DeviceProgram>,
    /// A hash of the vertex inputs, which is all of a program that a vertex array's plan depends on.
    pub inputs: u64,
    /// A bit for each colour target that it writes.
    pub color_outputs: u32,
    /// Whether a hidden value differs from one draw to the next.
    pub has_per_draw_values: bool,
}

fn device_dimension(dimension: Dimension) -> hal::Dimension {
    match dimension {
        Dimension::D1 | Dimension::D2 | Dimension::Rectangle => hal::Dimension::D2,
        Dimension::D1Array | Dimension::D2Array => hal::Dimension::D2Array,
        Dimension::D3 => hal::Dimension::D3,
        Dimension::Cube => hal::Dimension::Cube,
        Dimension::CubeArray => hal::Dimension::CubeArray,
        Dimension::Buffer => hal::Dimension::Buffer,
        Dimension::D2Multisample => hal::Dimension::D2Multisample,
        Dimension::D2MultisampleArray => hal::Dimension::D2MultisampleArray,
    }
}

/// One binding for each resource or array of them. `describe` gives a slot's shape and whether it is written.
fn bindings<T>(
    kind: BindingKind,
    slots: &[Slot<T>],
    describe: impl Fn(&T) -> (Dimension, bool),
) -> impl Iterator<Item = hal::Binding<'_>> {
    slots.iter().enumerate().filter(|(_, slot)| slot.array_index == 0).map(move |(first, slot)| {
        let elements = || slots[first..].iter().take(slot.array_len as usize);
        let stages = elements().fold(ShaderStages::empty(), |stages, element| stages | element.stages);
        let stem = slot.name.strip_suffix("[0]");
        hal::Binding {
            kind,
            slot: first as u32,
            count: slot.array_len,
            stages: stages.stages().map(|stage| 1 << stage.index()).sum(),
            dimension: device_dimension(describe(&slot.resource).0),
            written: elements().any(|element| describe(&element.resource).1),
            is_array: stem.is_some(),
            name: stem.unwrap_or(&slot.name).into(),
        }
    })
}

impl Variant {
    pub(super) fn new(
        device: &Arc<dyn hal::Device>,
        key: &VariantKey,
        code: &Arc<DeviceProgram>,
        cached: &[u8],
    ) -> hal::Result<Self> {
        let blocks = [code.uniform_blocks.len(), code.storage_blocks.len(), code.images.len()];
        if code.textures.len() > hal::MAX_TEXTURES || blocks.iter().any(|&count| count > hal::MAX_BLOCKS) {
            return Err(hal::Error::refused("it uses more blocks, textures or images than a device can bind"));
        }
        let bindings: Vec<_> = bindings(BindingKind::UniformBlock, &code.uniform_blocks, |_| (Dimension::D2, false))
            .chain(bindings(BindingKind::StorageBlock, &code.storage_blocks, |block| (Dimension::D2, block.written)))
            .chain(bindings(BindingKind::Texture, &code.textures, |texture| (texture.dimension, false)))
            .chain(bindings(BindingKind::Image, &code.images, |image| (image.dimension, image.written)))
            .collect();
        let captured = code.feedback.iter().flat_map(|record| &record.varyings);
        let captured: Vec<hal::Slice<u8>> = captured.map(|name| name.as_str().into()).collect();
        let color_outputs = code.fragment_outputs.iter().fold(0, |mask, output| mask | 1 << output.location);
        let locations = code.vertex_inputs.iter().map(|input| input.location).chain(code.draw_values_input);
        let layout = hal::ProgramLayout {
            bindings: bindings.as_slice().into(),
            constants_size: 4 * code.constants.words,
            vertex_inputs: locations.fold(0, |mask, location| mask | 1 << location),
            color_outputs,
            captures: key.flags.contains(KeyFlags::CAPTURE),
            feedback_outputs: captured.as_slice().into(),
        };
        let record_bytes = code.feedback.as_ref().map_or(0, |record| 4 * record.words.len() as u32);
        let mut desc = hal::ProgramDesc { layout, cached: cached.into(), record_bytes, ..Default::default() };
        for (stage, code) in &code.stages {
            desc.code[stage.index()] = code.as_bytes().into();
        }
        mgl_staged::attach(&mut desc, &code.staging);
        let per_draw = |hidden: &(Hidden, u32)| {
            use Hidden::*;
            matches!(hidden.0, BaseVertex | BaseInstance | DrawId | Indexed | VertexIdOffset | Viewport)
        };
        let mut inputs = xxhash_rust::xxh3::Xxh3Default::new();
        (&code.vertex_inputs, code.draw_values_input).hash(&mut inputs);
        Ok(Self {
            handle: device.create_program(&desc)?,
            device: device.clone(),
            code: code.clone(),
            inputs: inputs.digest(),
            color_outputs,
            has_per_draw_values: code.constants.hidden.iter().any(per_draw),
        })
    }
}

impl Drop for Variant {
    fn drop(&mut self) {
        self.device.destroy_program(self.handle);
    }
}
