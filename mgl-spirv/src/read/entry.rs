//! The entry point, its execution modes, and the capabilities that a module may declare.

use mgl_ir::{DepthLayout, Module, Primitive, Spacing, Stage, Winding};
use rspirv::spirv::{Capability, ExecutionMode, Op, Word};
use rustc_hash::FxHashSet;

use super::words::Instruction;
use super::{ReadError, Result};
use crate::names::{INPUT_MODES, execution_model, reverse_lookup};

pub(crate) const CAPABILITIES: &[Capability] = {
    use Capability::*;
    &[
        Matrix,
        Shader,
        Geometry,
        Tessellation,
        Float64,
        AtomicStorage,
        AtomicStorageOps,
        TessellationPointSize,
        GeometryPointSize,
        ImageGatherExtended,
        StorageImageMultisample,
        UniformBufferArrayDynamicIndexing,
        SampledImageArrayDynamicIndexing,
        StorageBufferArrayDynamicIndexing,
        StorageImageArrayDynamicIndexing,
        ClipDistance,
        CullDistance,
        ImageCubeArray,
        SampleRateShading,
        ImageRect,
        SampledRect,
        Sampled1D,
        Image1D,
        SampledCubeArray,
        SampledBuffer,
        ImageBuffer,
        ImageMSArray,
        StorageImageExtendedFormats,
        ImageQuery,
        DerivativeControl,
        InterpolationFunction,
        TransformFeedback,
        GeometryStreams,
        StorageImageReadWithoutFormat,
        StorageImageWriteWithoutFormat,
        MultiViewport,
        DrawParameters,
        SubgroupVoteKHR,
        ShaderViewportIndexLayerEXT,
        StencilExportEXT,
    ]
};

/// Fills in the stage's layout, and gives the entry point's function and its interface.
pub(super) fn read_entry_point(
    head: &[Instruction],
    name: &str,
    module: &mut Module,
) -> Result<(Word, FxHashSet<Word>)> {
    let all = |op| head.iter().filter(move |instruction| instruction.op == op);
    for declaration in all(Op::Capability) {
        let capability = declaration.choice(0, Capability::from_u32)?;
        if !CAPABILITIES.contains(&capability) {
            return declaration.fail(format!("{capability:?} is not supported"));
        }
    }
    let model = execution_model(module.stage) as Word;
    let entry = all(Op::EntryPoint).find(|entry| entry.word(0) == Ok(model) && entry.string(2).0 == name);
    let entry = entry.ok_or(ReadError::NoEntryPoint)?;
    let function = entry.word(1)?;
    all(Op::ExecutionMode).filter(|mode| mode.word(0) == Ok(function)).try_for_each(|mode| read_mode(mode, module))?;
    Ok((function, entry.string(2).1.iter().copied().collect()))
}

fn read_mode(at: &Instruction, module: &mut Module) -> Result<()> {
    use ExecutionMode::*;
    let (stage, layout) = (module.stage, &mut module.layout);
    match at.choice(1, ExecutionMode::from_u32)? {
        Invocations => layout.invocations = Some(at.word(2)?),
        SpacingEqual => layout.spacing = Some(Spacing::Equal),
        SpacingFractionalEven => layout.spacing = Some(Spacing::FractionalEven),
        SpacingFractionalOdd => layout.spacing = Some(Spacing::FractionalOdd),
        VertexOrderCw => layout.winding = Some(Winding::Clockwise),
        VertexOrderCcw => layout.winding = Some(Winding::CounterClockwise),
        PixelCenterInteger => layout.pixel_center_integer = true,
        OriginUpperLeft => layout.origin_upper_left = true,
        EarlyFragmentTests => layout.early_fragment_tests = true,
        PointMode => layout.point_mode = true,
        Xfb => layout.uses_xfb = true,
        DepthGreater => layout.depth = Some(DepthLayout::Greater),
        DepthLess => layout.depth = Some(DepthLayout::Less),
        DepthUnchanged => layout.depth = Some(DepthLayout::Unchanged),
        LocalSize => layout.local_size = Some([at.word(2)?, at.word(3)?, at.word(4)?]),
        OutputVertices if stage == Stage::Geometry => layout.max_vertices = Some(at.word(2)?),
        OutputVertices => layout.patch_vertices = Some(at.word(2)?),
        OutputPoints => layout.output_primitive = Some(Primitive::Points),
        OutputLineStrip => layout.output_primitive = Some(Primitive::LineStrip),
        OutputTriangleStrip => layout.output_primitive = Some(Primitive::TriangleStrip),
        OriginLowerLeft | DepthReplacing | StencilRefReplacingEXT => {}
        mode => {
            let primitive =
                reverse_lookup(&INPUT_MODES, mode).ok_or_else(|| at.error(format!("{mode:?} is not supported")))?;
            layout.input_primitive = Some(primitive);
        }
    }
    Ok(())
}
