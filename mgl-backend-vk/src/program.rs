//! A program's shader modules and pipelines, and what a later run needs to build those ahead of its draws.
//!
//! The exported bytes are a [`Header`], the states that were drawn with, and the driver's pipeline cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use bytemuck::{Pod, Zeroable};
use mgl_hal::{Features, ProgramDesc, Result, Stage};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::convert;
use crate::device::Shared;
use crate::error::During;
use crate::exit;
use crate::gpu::{Gpu, Owned};
use crate::layout::{self, PipelineLayout};
use crate::pipeline::{self, PipelineState};
use crate::spirv::{Code, Wanted};

/// Bounds the time that making a program may take.
const MOST_EXPORTED_STATES: usize = 64;
/// Changes with the meaning of [`PipelineState`]'s bytes.
const EXPORT_VERSION: u32 = 1;

pub struct Program {
    pub layout: Arc<PipelineLayout>,
    pub cache: Owned<vk::PipelineCache>,
    pub compute: Option<Owned<vk::Pipeline>>,
    pub constants_size: u32,
    pub pushes_constants: bool,
    /// Whether several draws may become one multi-draw, and whether one list of indices, without a shader noticing.
    pub merges_draws: bool,
    pub joins_draws: bool,
    modules: Vec<(Stage, Owned<vk::ShaderModule>)>,
    /// Kept for targets that its outputs do not fit.
    fragment: Option<Code>,
    pipelines: Mutex<FxHashMap<PipelineState, Owned<vk::Pipeline>>>,
    unexported: AtomicBool,
}

/// States are worth compiling only under the features that they were reduced for.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Header {
    version: u32,
    state_size: u32,
    features: [u8; 16],
    cache_id: [u8; 16],
    states: u32,
}

impl Header {
    fn new(gpu: &Gpu, states: u32) -> Self {
        Self {
            version: EXPORT_VERSION,
            state_size: size_of::<PipelineState>() as u32,
            features: gpu.capabilities.features.bits().to_le_bytes(),
            cache_id: gpu.physical.properties.pipeline_cache_uuid,
            states,
        }
    }
}

/// The states and the pipeline cache in exported bytes, unless those are foreign.
fn import<'a>(gpu: &Gpu, cached: &'a [u8]) -> Option<(Vec<PipelineState>, &'a [u8])> {
    let (header, rest) = cached.split_at_checked(size_of::<Header>())?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header != Header::new(gpu, header.states) {
        return None;
    }
    let (states, cache) = rest.split_at_checked((header.states as usize).checked_mul(size_of::<PipelineState>())?)?;
    let states = states.chunks(size_of::<PipelineState>()).map(PipelineState::from_bytes);
    Some((states.collect::<Option<_>>()?, cache))
}

fn module(gpu: &Arc<Gpu>, stage: Stage, code: &Code) -> Result<Owned<vk::ShaderModule>> {
    let info = vk::ShaderModuleCreateInfo::default().code(&code.words);
    // SAFETY: core gives valid SPIR-V.
    gpu.own(&format!("reading the {stage:?} shader"), |device| unsafe { device.create_shader_module(&info, None) })
}

impl Program {
    pub fn new(shared: &Shared, desc: &ProgramDesc<'_>) -> Result<Self> {
        let gpu = &shared.gpu;
        let hides_indices = layout::hides_indices(gpu, &desc.layout);
        let (mut codes, mut constant_stages) = (Vec::new(), 0);
        for (stage, bytes) in Stage::ALL.into_iter().zip(desc.code).filter(|(_, bytes)| !bytes.is_empty()) {
            let code = Code::new(&bytes)?;
            constant_stages |= u32::from(code.reads_constants()) << stage as u32;
            codes.push((stage, if hides_indices { code.with_hidden_indices() } else { code }));
        }
        // A shader has only one block of push constants, and hidden indices take it.
        let fits = constant_stages != 0 && (1..=gpu.tuning.pushed_bytes).contains(&desc.layout.constants_size);
        let push = || codes.iter().map(|(stage, code)| Some((*stage, code.with_pushed_constants()?))).collect();
        let pushed: Option<Vec<_>> = if fits && !hides_indices { push() } else { None };
        let (pushes_constants, mut codes) = (pushed.is_some(), pushed.unwrap_or(codes));
        let pushes_to_fragments = pushes_constants && constant_stages >> Stage::Fragment as u32 & 1 != 0;
        if let Some((_, code)) = codes.last_mut().filter(|_| pushes_to_fragments && gpu.tuning.has_short_rasteriser)
            && let Some(tested) = code.with_helper_test()
        {
            *code = tested;
        }
        let counts_draws = codes.iter().any(|(_, code)| code.counts_draws());
        let reads_base_vertex = codes.iter().any(|(_, code)| code.reads_base_vertex());
        let modules = codes.iter().map(|(stage, code)| Ok((*stage, module(gpu, *stage, code)?)));
        let modules = modules.collect::<Result<_>>()?;
        let fragment = codes.pop_if(|(stage, _)| *stage == Stage::Fragment).map(|(_, code)| code);
        let imported = import(gpu, desc.cached.get());
        let is_new = imported.is_none();
        let (states, cache) = imported.unwrap_or_default();
        // An empty slice's address is not null, and some Android drivers crash on it.
        let info = vk::PipelineCacheCreateInfo::default();
        let info = if cache.is_empty() { info } else { info.initial_data(cache) };
        let layout = shared.layouts.lock().get(gpu, &desc.layout, constant_stages, pushes_constants)?;
        let mut program = Self {
            layout,
            // SAFETY: core checks the bytes against their checksum, and the driver that they are its own.
            cache: gpu.own("making a pipeline cache", |device| unsafe { device.create_pipeline_cache(&info, None) })?,
            compute: None,
            constants_size: desc.layout.constants_size,
            pushes_constants,
            merges_draws: !counts_draws && gpu.has(Features::MULTI_DRAW),
            joins_draws: !counts_draws && !reads_base_vertex && gpu.enabled.core.full_draw_index_uint32 == vk::TRUE,
            modules,
            fragment,
            pipelines: Mutex::default(),
            unexported: AtomicBool::new(false),
        };
        let compute = program.stages().find(|stage| stage.stage == vk::ShaderStageFlags::COMPUTE);
        program.compute = compute.map(|stage| pipeline::compile_compute(gpu, &program, stage)).transpose()?;
        for state in &states {
            program.pipeline(shared, state)?;
        }
        *program.unexported.get_mut() = is_new && program.compute.is_some();
        Ok(program)
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.modules.iter().any(|module| module.0 == stage)
    }

    pub fn stages(&self) -> impl Iterator<Item = vk::PipelineShaderStageCreateInfo<'static>> {
        self.modules.iter().map(|(stage, module)| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(convert::stages(1 << *stage as u32))
                .module(module.raw)
                .name(c"main")
        })
    }

    /// The fragment shader for these targets, if the program's own does not fit them.
    pub fn fitted_fragment(&self, gpu: &Arc<Gpu>, wanted: &Wanted) -> Result<Option<Owned<vk::ShaderModule>>> {
        let fitted = self.fragment.as_ref().and_then(|code| code.fitted(wanted));
        fitted.map(|code| module(gpu, Stage::Fragment, &code)).transpose()
    }

    /// The pipeline, which lives as long as the program, and whether it had to be compiled.
    pub fn pipeline(&self, shared: &Shared, state: &PipelineState) -> Result<(vk::Pipeline, bool)> {
        let mut pipelines = self.pipelines.lock();
        if let Some(pipeline) = pipelines.get(state) {
            return Ok((pipeline.raw, false));
        }
        let render_pass = match shared.gpu.has(Features::DYNAMIC_RENDERING) {
            true => vk::RenderPass::null(),
            false => shared.render_passes.lock().get(&shared.gpu, &state.shape, Default::default())?,
        };
        let pipeline = pipeline::compile(&shared.gpu, self, state, render_pass)?;
        self.unexported.store(true, Ordering::Relaxed);
        Ok((pipelines.entry(*state).or_insert(pipeline).raw, true))
    }

    pub fn export(&self, gpu: &Gpu) -> Result<Vec<u8>> {
        if !self.unexported.swap(false, Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        let states: Vec<_> = self.pipelines.lock().keys().take(MOST_EXPORTED_STATES).copied().collect();
        let cache = match exit::has_begun() {
            true => Vec::new(),
            // SAFETY: the cache is live, and synchronises itself.
            false => unsafe { gpu.raw.get_pipeline_cache_data(self.cache.raw) }.during("reading a pipeline cache")?,
        };
        Ok([bytemuck::bytes_of(&Header::new(gpu, states.len() as u32)), bytemuck::cast_slice(&states), &cache].concat())
    }
}
