//! Runs the lowering passes, in order, and writes the device's code.
//!
//! Each stage is first lowered by itself. Then the interfaces are wired from the fragment stage backwards, so that an
//! output which the next stage turns out not to read costs nothing, and neither do the inputs that fed only it.

use std::fmt::Display;

use mgl_ir::{Module, Stage, Storage, Type, Variable, passes};
use mgl_state::program::{ProgramFlags, ShaderStage};

use crate::lower::constants::{ConstantsBuilder, is_constants};
use crate::lower::resources::{blocks, counters, default_block, opaque, subroutines};
use crate::lower::sampling::{images, needs_slot_values, textures};
use crate::lower::stage_io::rasterizer::{self, Clipping};
use crate::lower::stage_io::wiring::{self, Wiring};
use crate::lower::stage_io::{
    Outputs, attributes, colors, emit, fragment_inputs, fragment_tests, made_up, reassembly, sample_counter,
    system_values, varyings,
};
use crate::lower::{Context, MAX_OPERATIONS, Source, is_too_large, narrowing};
use crate::place::Usage;
use crate::{Code, DeviceProgram, KeyFlags, Lacks, Language, Stages, Target, VariantKey, api_stage};

/// Why a device cannot run a program.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct GenerateError(pub String);

type Result<T = ()> = std::result::Result<T, GenerateError>;
type Trace<'t> = &'t mut dyn FnMut(&str, ShaderStage, &dyn Display);

/// Writes one variant of a program for a device. The compute stage is generated only if there is no other.
pub fn generate(stages: &Stages, key: &VariantKey, target: &Target) -> Result<DeviceProgram> {
    let modules = stages.sources().into_iter().map(|source| &source.stage.module);
    mgl_ir::stack::run_over(modules, || generate_traced(stages, key, target, &mut |_, _, _| {})).map_err(failure)?
}

/// As [`generate`], and calls `trace` after each pass with the pass's name, the stage and its IR.
/// It stays on the calling thread, and a deeply nested shader needs several MiB of its stack.
pub fn generate_traced(stages: &Stages, key: &VariantKey, target: &Target, trace: Trace) -> Result<DeviceProgram> {
    let sources = stages.sources();
    let programs = sources.iter().filter(|source| source.program == source.stage.api_stage());
    let sizes = programs.map(|source| (source.program, source.linked.reflection.initial_words.len() as u32));
    let per_slot =
        !key.textures.is_empty() || sources.iter().any(|source| needs_slot_values(&source.stage.module, target));
    let texture_arrays = !per_slot && !target.lacks(Lacks::TEXTURE_INDEXING);
    let cx = Context {
        key,
        target,
        constants: ConstantsBuilder::new(sizes, target),
        slots: Default::default(),
        texture_arrays,
        float_images_as_bits: !target.is_essl() && sources.iter().any(|it| images::exchanges_floats(&it.stage.module)),
    };

    let mut shaders = gather_stages(&sources, &cx)?;
    let mut generator = Generator { cx: &cx, trace: &mut *trace, program: DeviceProgram::default() };
    let last_before_raster = shaders.iter().map(|shader| shader.module.stage).rfind(|&stage| stage < Stage::Fragment);
    let mut clipping = Clipping::default();
    for shader in &mut shaders {
        generator.lower_resources(shader)?;
        generator.lower_builtins(shader, Some(shader.module.stage) == last_before_raster, &mut clipping)?;
    }
    if let (Some(how), [.., last, _]) = (key.reassembly, &mut shaders[..]) {
        let made_up = generator
            .pass("reassembly", &mut last.module, |module| reassembly::lower(module, &mut last.outputs, how, &cx))?;
        let position = shaders.len() - 1;
        shaders.splice(position..position, made_up.map(|(module, outputs)| Shader { module, source: None, outputs }));
    }
    let mut wiring = Wiring::default();
    for index in (0..shaders.len()).rev() {
        let (earlier, rest) = shaders.split_at_mut(index);
        let captures = Some(rest[0].module.stage) == last_before_raster && cx.has(KeyFlags::CAPTURE);
        generator.connect_outputs(&mut rest[0], &wiring, captures)?;
        wiring = generator.connect_inputs(&mut rest[0], earlier.last())?;
    }

    let mut program = generator.program;
    program.clip_distances = clipping.device_distances;
    program.constants = cx.constants.declare(shaders.iter_mut().map(|shader| &mut shader.module));
    let slots = cx.slots.into_inner();
    (program.uniform_blocks, program.storage_blocks) = (slots.uniform_blocks, slots.storage_blocks);
    (program.textures, program.images) = (slots.textures, slots.images);
    let placed = system_values::place_draw_values(&mut shaders[0].module, &program.vertex_inputs);
    let modules = shaders.into_iter().map(|shader| shader.module).collect();
    let mut modules = split_if_needed(modules, &mut program, key, target)?;
    match placed {
        Ok(location) if location.is_none() || program.staging.is_empty() => program.draw_values_input = location,
        _ => {
            let flags = key.flags - KeyFlags::DRAW_VALUES_AS_INPUT;
            return generate_traced(stages, &VariantKey { flags, ..key.clone() }, target, trace);
        }
    }
    for module in &mut modules {
        if target.is_essl() && program.staging.is_empty() {
            match_by_name(module);
        }
        program.stages.push((api_stage(module), write(module, target)?));
    }
    Ok(program)
}

/// Moves the stages before rasterisation into kernels, if the device cannot run them.
fn split_if_needed(
    mut modules: Vec<Module>,
    program: &mut DeviceProgram,
    key: &VariantKey,
    target: &Target,
) -> Result<Vec<Module>> {
    let request = mgl_staged::Request {
        staged: target.staged,
        primitives: key.primitives,
        is_essl: target.is_essl(),
        varying_locations: target.varying_locations,
        storage_slots: program.storage_blocks.len() as u32,
        texture_slots: program.textures.len() as u32,
        captured: program.feedback.as_ref().map_or(&[], |record| &record.varyings),
    };
    let is_needed = mgl_staged::is_needed(&modules, &request);
    let Some(mut fragment) = modules.pop_if(|_| is_needed) else {
        program.staging = mgl_staged::plan_dispatches(&modules[0], target.staged);
        return Ok(modules);
    };
    let write = |kernel: &Module| write(kernel, target).map(|code| code.as_bytes().to_vec());
    let (vertex, plan) = mgl_staged::split(modules, &mut fragment, &request, write)?;
    program.staging = plan;
    Ok(vec![vertex, fragment])
}

/// Without locations, an ESSL driver packs varyings itself and gives patch ones a space of their own.
fn match_by_name(module: &mut Module) {
    let stage = module.stage;
    for (_, variable) in module.variables.iter_mut() {
        if !matches!((stage, variable.storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output)) {
            variable.qualifiers.location = None;
        }
    }
}

/// A stage on its way to the device.
struct Shader<'a> {
    module: Module,
    /// `None` if it is made up.
    source: Option<Source<'a>>,
    outputs: Outputs,
}

fn gather_stages<'a>(sources: &[Source<'a>], cx: &Context) -> Result<Vec<Shader<'a>>> {
    let find = |stage| sources.iter().copied().find(|source| source.stage.module.stage == stage);
    let refuse = |condition: bool, why: &str| if condition { Err(GenerateError(why.into())) } else { Ok(()) };
    let (evaluation, is_compute) = (find(Stage::TessEvaluation), find(Stage::Compute).is_some());
    refuse(find(Stage::TessControl).is_some() && evaluation.is_none(), "there is no tessellation evaluation shader")?;
    let can_tessellate = !cx.lacks(Lacks::TESSELLATION) && !cx.target.staged.contains(mgl_staged::Staged::REPLAY);
    refuse(evaluation.is_some() && !can_tessellate, "the device has no tessellation shaders")?;
    refuse(find(Stage::Geometry).is_some() && cx.lacks(Lacks::GEOMETRY), "the device has no geometry shaders")?;
    refuse(is_compute && cx.target.language == Language::Essl300, "the device has no compute shaders")?;
    let reads_primitive_id = find(Stage::Fragment)
        .is_some_and(|source| source.linked.reflection.flags.contains(ProgramFlags::READS_PRIMITIVE_ID));
    let has_primitive_id = cx.target.language != Language::Essl300 || !cx.lacks(Lacks::GEOMETRY);
    refuse(reads_primitive_id && !has_primitive_id, "the device has no gl_PrimitiveID")?;
    let is_multisampled = |ty: &Type| ty.as_image().is_some_and(|image| image.multisampled);
    let fetches_samples =
        |source: &Source| source.stage.active(Storage::Uniform).any(|(_, it)| it.ty.contains(&is_multisampled));
    refuse(
        cx.target.language == Language::Essl300 && sources.iter().any(fetches_samples),
        "the device cannot read multisample textures in a shader",
    )?;
    let shaders = Stage::ALL.into_iter().filter_map(|stage| {
        let source = find(stage);
        let module = match (source, stage) {
            (Some(source), _) => source.stage.module.clone(),
            (None, Stage::Vertex | Stage::Fragment) if !is_compute => made_up::empty(stage),
            (None, Stage::TessControl) => made_up::control(evaluation?.stage, cx),
            _ => return None,
        };
        Some(Shader { module, source, outputs: Outputs::default() })
    });
    let mut shaders: Vec<_> = shaders.collect();
    let mut own: Vec<_> =
        shaders.iter_mut().filter_map(|shader| Some((shader.source?.program, &mut shader.module))).collect();
    for index in 1..own.len() {
        if let [(writer, producer), (reader, consumer)] = &mut own[index - 1..=index]
            && writer != reader
        {
            wiring::pair_by_order(producer, consumer);
        }
    }
    Ok(shaders)
}

struct Generator<'a, 't> {
    cx: &'a Context<'a>,
    trace: Trace<'t>,
    program: DeviceProgram,
}

struct Dump<'a>(&'a Module);

impl Display for Dump<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.dump())
    }
}

impl Generator<'_, '_> {
    fn pass<T>(&mut self, name: &str, module: &mut Module, run: impl FnOnce(&mut Module) -> T) -> T {
        let result = run(module);
        (self.trace)(name, api_stage(module), &Dump(module));
        result
    }

    fn lower_resources(&mut self, shader: &mut Shader) -> Result {
        let (cx, module, Some(source)) = (self.cx, &mut shader.module, shader.source) else { return Ok(()) };
        self.pass("link", module, |module| {
            let outputs = |id: &mgl_ir::VarId| {
                source.stage.module[*id].storage == Storage::Output && module.stage != Stage::Fragment
            };
            let kept =
                module.globals.iter().copied().filter(|id| {
                    source.stage.usage.uses(*id) || outputs(id) || module[*id].storage == Storage::Private
                });
            module.globals = kept.collect();
            module.layout.uses_xfb = false;
            module.layout.xfb_strides.clear();
        });
        self.pass("subroutines", module, |module| subroutines::lower(module, source, cx));
        self.pass("inline", module, passes::inline_opaque_parameters).map_err(failure)?;
        self.pass("sampler-choices", module, textures::hoist_choices);
        self.pass("opaque", module, |module| opaque::lift(module, source, cx));
        self.pass("counters", module, |module| counters::lower(module, source, cx));
        self.pass("blocks", module, |module| blocks::lower(module, source, cx));
        self.pass("default-block", module, |module| default_block::lower(module, source, cx));
        check_size(module)?;
        let needs_constant_index = |variable: &Variable| match (variable.storage, variable.ty.element()) {
            (Storage::Uniform, Some(Type::Sampler(_))) => !cx.texture_arrays || variable.ty.flat_length() == 1,
            (Storage::Uniform, Some(Type::Image(_))) => true,
            (Storage::Uniform, Some(_)) => cx.lacks(Lacks::UNIFORM_BLOCK_INDEXING) && !is_constants(variable),
            (Storage::Buffer, Some(_)) => cx.lacks(Lacks::STORAGE_BLOCK_INDEXING),
            _ => false,
        };
        self.pass("indices", module, |module| passes::make_indices_constant(module, needs_constant_index))
            .map_err(failure)?;
        self.pass("textures", module, |module| textures::lower(module, cx));
        self.pass("images", module, |module| images::lower(module, cx));
        check_size(module)
    }

    fn lower_builtins(&mut self, shader: &mut Shader, is_last_before_raster: bool, clipping: &mut Clipping) -> Result {
        let (cx, Shader { module, source, outputs }) = (self.cx, shader);
        let made_up_usage = source.is_none().then(|| Usage::of(module));
        let usage = made_up_usage.as_ref().or(source.map(|source| &source.stage.usage));
        *outputs =
            self.pass("outputs", module, |module| usage.map(|usage| Outputs::take(module, usage)).unwrap_or_default());
        if module.stage == Stage::Vertex {
            self.pass("system-values", module, |module| system_values::lower(module, cx));
        }
        if is_last_before_raster {
            *clipping = rasterizer::lower(module, outputs, cx)?;
        }
        if module.stage == Stage::Fragment {
            let stores =
                source.is_some_and(|source| source.linked.reflection.flags.contains(ProgramFlags::SIDE_EFFECTS));
            self.pass("fragment-inputs", module, |module| fragment_inputs::lower(module, cx));
            self.pass("fragment-tests", module, |module| fragment_tests::lower(module, clipping, stores, cx));
            let mut program = std::mem::take(&mut self.program);
            self.pass("colors", module, |module| colors::lower(module, outputs, &mut program, cx));
            self.program = program;
            if cx.has(KeyFlags::COUNT_SAMPLES) || cx.has(KeyFlags::COUNT_FRAGMENTS) {
                self.program.counts_before_tests =
                    self.pass("sample-counter", module, |module| sample_counter::lower(module, stores, cx));
            }
        }
        Ok(())
    }

    fn connect_outputs(&mut self, shader: &mut Shader, wiring: &Wiring, captures: bool) -> Result {
        let (cx, Shader { module, source, outputs }) = (self.cx, shader);
        let capturing = source.filter(|_| captures).map(|source| source.linked);
        if capturing.is_some() && cx.lacks(Lacks::FEEDBACK) {
            return Err(GenerateError("the device has no transform feedback".into()));
        }
        match module.stage {
            Stage::TessControl => self.pass("control-outputs", module, |module| {
                varyings::lower(module, Storage::Output, Stage::TessControl, outputs, wiring, cx);
            }),
            Stage::Fragment | Stage::Compute => {}
            _ => {
                let record = self.pass("emit", module, |module| emit::lower(module, outputs, wiring, capturing, cx));
                self.program.feedback = self.program.feedback.take().or(record);
            }
        }
        self.pass("simplify", module, passes::simplify);
        Ok(())
    }

    /// Finishes a stage, and gives the wiring of its inputs.
    fn connect_inputs(&mut self, shader: &mut Shader, producer: Option<&Shader>) -> Result<Wiring> {
        let (cx, module) = (self.cx, &mut shader.module);
        let (mut wiring, mut is_simplified) = (Wiring::default(), false);
        if let Some(Shader { module: earlier, outputs, .. }) = producer {
            // A control stage's invocations may read each other's outputs.
            let is_shared =
                |variable: mgl_ir::VarId| earlier.stage == Stage::TessControl && earlier[variable].statically_read;
            let kept = outputs
                .list
                .iter()
                .enumerate()
                .filter(|(_, output)| output.is_written && output.variable.is_some_and(is_shared));
            let kept: Vec<_> = kept.map(|(index, _)| index).collect();
            wiring = Wiring::new(outputs, &varyings::read_leaves(module, earlier.stage), &kept, module.stage, cx)?;
            is_simplified = self.pass("inputs", module, |module| {
                varyings::lower(module, Storage::Input, earlier.stage, outputs, &wiring, cx)
            });
        } else if module.stage == Stage::Vertex {
            let reflection = shader.source.map(|source| &*source.linked.reflection);
            self.program.vertex_inputs =
                self.pass("attributes", module, |module| attributes::lower(module, reflection, cx));
        }
        check_size(module)?;
        self.pass("finish", module, |module| {
            if !is_simplified {
                passes::simplify(module);
            }
            passes::clamp_indices(module);
        });
        if cx.lacks(Lacks::FLOAT64) {
            self.pass("fp64", module, crate::fp64::soften);
        } else if shader
            .source
            .is_some_and(|source| source.linked.reflection.flags.contains(ProgramFlags::USES_DOUBLES))
        {
            self.pass("narrowing", module, narrowing::lower);
        }
        check_size(module)?;
        Ok(wiring)
    }
}

fn check_size(module: &Module) -> Result {
    if !is_too_large(module) {
        return passes::check_size(module).map_err(failure);
    }
    Err(failure(format_args!("the {} shader exceeds the limit of {MAX_OPERATIONS} operations", module.stage.name())))
}

fn failure(error: impl Display) -> GenerateError {
    GenerateError(error.to_string())
}

fn write(module: &Module, target: &Target) -> Result<Code> {
    let in_stage = |error: &dyn Display| GenerateError(format!("{} shader: {error}", module.stage.name()));
    check_size(module)?;
    let version = match target.language {
        Language::SpirV => return mgl_spirv::write(module).map(Code::SpirV).map_err(|error| in_stage(&error)),
        Language::Essl300 => mgl_essl::Version::Es300,
        Language::Essl310 => mgl_essl::Version::Es310,
        Language::Essl320 => mgl_essl::Version::Es320,
    };
    let gpu_shader5 = !target.lacks(Lacks::EXTENDED_GATHER);
    mgl_essl::write(module, &mgl_essl::Options { version, gpu_shader5 })
        .map(Code::Essl)
        .map_err(|error| in_stage(&error))
}
