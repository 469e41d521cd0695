//! WGSL. naga checks it and writes SPIR-V, and from there it is read like any other module.

use mgl_ir::{Module, Stage};
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// naga's time grows with the square of a function's length.
const SOURCE_BYTES: usize = 64 << 10;
/// naga recurses without a limit along chains of operators, where each byte can be a level. Unused stack costs nothing.
const STACK_FOR_EACH_BYTE: usize = if cfg!(debug_assertions) { 64 << 10 } else { 4 << 10 };

/// Why WGSL was refused, with its position where it has one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WgslError(String);

/// Reads one entry point of a WGSL module.
///
/// `@binding(n)` is GL's binding point or unit n, and every resource must be in `@group(0)`. A texture is sampled with
/// the sampler state of its unit, so WGSL's samplers bind nothing. Clip space is whatever `glClipControl` says.
pub fn from_wgsl(source: &str, stage: Stage, entry_point: &str) -> Result<Module, WgslError> {
    if source.len() > SOURCE_BYTES {
        return Err(WgslError(format!("the WGSL source exceeds the limit of {SOURCE_BYTES} bytes")));
    }
    let outcome =
        mgl_ir::stack::run_deeper(source.len() * STACK_FOR_EACH_BYTE, || translate(source, stage, entry_point));
    outcome.map_err(|error| WgslError(error.to_string()))?
}

fn translate(source: &str, stage: Stage, entry_point: &str) -> Result<Module, WgslError> {
    let shader_stage = match stage {
        Stage::Vertex => naga::ShaderStage::Vertex,
        Stage::Fragment => naga::ShaderStage::Fragment,
        Stage::Compute => naga::ShaderStage::Compute,
        _ => return Err(WgslError(format!("WGSL has no {} stage", stage.name()))),
    };
    let source = source.trim_start_matches('\u{feff}');
    let parsed = naga::front::wgsl::parse_str(source).map_err(|error| WgslError(error.emit_to_string(source)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default())
        .validate(&parsed)
        .map_err(|error| WgslError(error.emit_to_string(source)))?;
    let plain = |error: &dyn std::fmt::Display| WgslError(error.to_string());
    let entry = Some((shader_stage, entry_point));
    let (parsed, info) = naga::back::pipeline_constants::process_overrides(&parsed, &info, entry, &Default::default())
        .map_err(|error| plain(&error))?;
    let options = spv::Options {
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        capabilities: Some(
            crate::read::CAPABILITIES.iter().filter_map(|&ours| spv::Capability::from_u32(ours as u32)).collect(),
        ),
        ..Default::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage, entry_point: entry_point.into() };
    let words = spv::write_vec(&parsed, &info, &options, Some(&pipeline)).map_err(|error| plain(&error))?;
    crate::read::read_here(&words, stage, entry_point, &[]).map_err(|error| plain(&error))
}
