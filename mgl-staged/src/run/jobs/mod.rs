//! The compute shaders that do what a device's fixed stages would. Each is built when it is first needed.

use mgl_hal::{
    Binding, BindingKind, Dimension, Error, Program, ProgramDesc, ProgramLayout, Result, ShaderLanguage, Stage,
};
use mgl_ir::Storage;

use crate::plan::{Plan, Work};
use crate::split::storage_qualifiers;

/// GLSL for `uint component(uint address, uint index)`, which decodes a vertex attribute. Before it must stand the
/// function `uint bytesAt(uint)`, and the macros `TYPE`, `COMPONENTS` and `CONVERSION` with the seam's numbers.
pub const DECODE_ATTRIBUTE: &str = include_str!("decode.glsl");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Seed,
    Fetch,
    Scan,
    Assemble,
    Tessellate,
    Capture,
    Raster,
}

/// One storage block of a compute shader.
pub fn storage_binding(slot: u32, name: &str) -> Binding<'_> {
    let (kind, stages) = (BindingKind::StorageBlock, 1 << Stage::Compute as u32);
    Binding {
        kind,
        slot,
        count: 1,
        stages,
        dimension: Dimension::D2,
        written: true,
        is_array: false,
        name: name.into(),
    }
}

pub fn compute_program(
    device: &dyn mgl_hal::Device,
    code: &[u8],
    bindings: &[Binding],
    constants_size: u32,
) -> Result<Program> {
    let layout = ProgramLayout { bindings: bindings.into(), constants_size, ..ProgramLayout::default() };
    let mut desc = ProgramDesc { layout, ..ProgramDesc::default() };
    desc.code[Stage::Compute as usize] = code.into();
    device.create_program(&desc)
}

impl Job {
    /// Those that a program's draws run, unless they restart primitives or are counted.
    pub fn needed_by(plan: &Plan, layout: &ProgramLayout) -> impl Iterator<Item = Self> + use<> {
        let (kernels, captures) = match plan {
            Plan::Kernels(plan) => (&plan.kernels[..], !plan.captures.is_empty()),
            _ => (&[][..], false),
        };
        let jobs = [
            (Self::Seed, !kernels.is_empty()),
            (Self::Fetch, !kernels.is_empty() && layout.vertex_inputs != 0),
            (Self::Scan, kernels.len() > 1),
            (Self::Assemble, !kernels.is_empty()),
            (Self::Tessellate, kernels.iter().any(|kernel| kernel.work == Work::Control)),
            (Self::Capture, captures),
            (Self::Raster, !kernels.is_empty()),
        ];
        jobs.into_iter().filter_map(|(job, is_needed)| is_needed.then_some(job))
    }

    fn source(self) -> &'static str {
        match self {
            Self::Seed => include_str!("seed.glsl"),
            Self::Fetch => concat!(include_str!("fetch.glsl"), include_str!("decode.glsl")),
            Self::Scan => include_str!("scan.glsl"),
            Self::Assemble => include_str!("assemble.glsl"),
            Self::Tessellate => include_str!("tessellate.glsl"),
            Self::Capture => concat!(include_str!("list.glsl"), include_str!("capture.glsl")),
            Self::Raster => concat!(include_str!("list.glsl"), include_str!("raster.glsl")),
        }
    }

    /// The arena is its storage slot 0, and the application's buffer slot 1.
    pub fn build(self, device: &dyn mgl_hal::Device, language: ShaderLanguage) -> Result<Program> {
        let failure = |error: &dyn std::fmt::Display| Error::refused(format!("a shader of mgl's own failed: {error}"));
        let source = [include_str!("common.glsl"), self.source()].concat();
        let compiled = mgl_glsl::compile(mgl_ir::Stage::Compute, source.as_bytes(), &Default::default());
        let mut module = compiled.module.ok_or_else(|| failure(&compiled.log))?;
        mgl_ir::passes::simplify(&mut module);
        let mut blocks = Vec::new();
        for (_, block) in module.variables.iter_mut().filter(|(_, variable)| variable.storage == Storage::Buffer) {
            block.qualifiers = storage_qualifiers(blocks.len() as u32, language != ShaderLanguage::SpirV);
            blocks.push(block.ty.to_string());
        }
        let code = match language {
            ShaderLanguage::SpirV => {
                bytemuck::cast_slice(&mgl_spirv::write(&module).map_err(|error| failure(&error))?).into()
            }
            _ => {
                let options = mgl_essl::Options { version: mgl_essl::Version::Es310, gpu_shader5: false };
                mgl_essl::write(&module, &options).map_err(|error| failure(&error))?.into_bytes()
            }
        };
        let used = blocks.iter().zip(0..).take(module.globals_in(Storage::Buffer).count());
        compute_program(device, &code, &used.map(|(name, slot)| storage_binding(slot, name)).collect::<Vec<_>>(), 0)
    }
}
