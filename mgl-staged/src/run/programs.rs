//! Making the device's programs for one that was split.

use mgl_hal::{Binding, BindingKind, Device, Error, Limits, Program, ProgramDesc, ProgramLayout, Result, Slice, Stage};

use super::jobs::{compute_program, storage_binding};
use crate::plan::{Plan, Replay, Staging};

/// A program that was split.
pub struct StagedProgram {
    pub plan: Plan,
    /// The programs that run before the one that rasterises.
    pub parts: Vec<Program>,
}

/// No device takes a geometry stage beside a compute stage, or a compute stage beside a vertex stage.
fn plan_place(desc: &ProgramDesc) -> usize {
    (if desc.code[Stage::Vertex as usize].is_empty() { Stage::Geometry } else { Stage::Compute }) as usize
}

/// Adds the plan that [`split`](crate::split()) gave, if any, to the description of a program that has its code.
pub fn attach<'a>(desc: &mut ProgramDesc<'a>, plan: &'a [u8]) {
    if !plan.is_empty() {
        desc.code[plan_place(desc)] = plan.into();
    }
}

/// Takes an attached plan out again.
pub fn detach(desc: &mut ProgramDesc) -> Result<Option<Plan>> {
    let bytes = std::mem::take(&mut desc.code[plan_place(desc)]);
    let plan = (!bytes.is_empty()).then(|| postcard::from_bytes(&bytes));
    plan.transpose().map_err(|_| Error::refused("the program's plan is damaged"))
}

/// The bindings that some stages use, each as those of the stage that it runs as.
fn bindings_of<'a>(layout: &ProgramLayout<'a>, stages: &[(u32, Stage)]) -> Vec<Binding<'a>> {
    let moved = |used: u32| stages.iter().map(|&(stage, runs_as)| (used >> stage & 1) << runs_as as u32).sum();
    let bindings = layout.bindings.get().iter().map(|binding| Binding { stages: moved(binding.stages), ..*binding });
    bindings.filter(|binding| binding.stages != 0).collect()
}

const FRAGMENT: (u32, Stage) = (Stage::Fragment as u32, Stage::Fragment);

impl StagedProgram {
    /// Also gives the program that the layer's user knows.
    pub fn new(device: &dyn Device, limits: &Limits, desc: &ProgramDesc, plan: Plan) -> Result<(Program, Self)> {
        let mut parts = Vec::new();
        let made = match &plan {
            Plan::Kernels(plan) => kernels(device, limits, desc, plan, &mut parts),
            Plan::Replay(plan) => replayed(device, desc, plan, &mut parts),
            Plan::Compute { .. } => device.create_program(desc),
        };
        let program = made.inspect_err(|_| parts.iter().for_each(|&part| device.destroy_program(part)))?;
        Ok((program, Self { plan, parts }))
    }
}

fn kernels(
    device: &dyn Device,
    limits: &Limits,
    desc: &ProgramDesc,
    plan: &Staging,
    parts: &mut Vec<Program>,
) -> Result<Program> {
    let (attributes, limit) = (plan.raster_words / 4, limits.vertex_attributes.min(32));
    if attributes > limit {
        return Err(Error::refused(format!(
            "an emulated stage hands on {attributes} vectors, and the limit is {limit}"
        )));
    }
    for kernel in &plan.kernels {
        let mut bindings = bindings_of(&desc.layout, &[(kernel.stage, Stage::Compute)]);
        bindings.push(storage_binding(plan.arena_slot, Staging::ARENA_NAME));
        parts.push(compute_program(device, &kernel.code, &bindings, desc.layout.constants_size)?);
    }
    let bindings = bindings_of(&desc.layout, &[FRAGMENT]);
    let layout = ProgramLayout {
        bindings: bindings.as_slice().into(),
        vertex_inputs: ((1u64 << attributes) - 1) as u32,
        captures: false,
        feedback_outputs: Default::default(),
        ..desc.layout
    };
    device.create_program(&ProgramDesc { layout, ..*desc })
}

fn replayed(device: &dyn Device, desc: &ProgramDesc, plan: &Replay, parts: &mut Vec<Program>) -> Result<Program> {
    if plan.records_slot as usize >= mgl_hal::MAX_TEXTURES {
        return Err(Error::refused("the program leaves no texture slot for an emulated geometry stage"));
    }
    let mut capturing = |code: &[u8], bindings: &[Binding], vertex_inputs, outputs: &[String], record_bytes| {
        let outputs: Vec<Slice<u8>> = outputs.iter().map(|name| name.as_str().into()).collect();
        let (bindings, feedback_outputs) = (bindings.into(), outputs.as_slice().into());
        let layout = ProgramLayout {
            bindings,
            vertex_inputs,
            color_outputs: 0,
            captures: true,
            feedback_outputs,
            ..desc.layout
        };
        let mut desc = ProgramDesc { layout, record_bytes, ..ProgramDesc::default() };
        desc.code[Stage::Vertex as usize] = code.into();
        desc.code[Stage::Fragment as usize] = plan.fragment.as_slice().into();
        device.create_program(&desc).map(|part| parts.push(part))
    };
    let bindings = bindings_of(&desc.layout, &[(Stage::Vertex as u32, Stage::Vertex)]);
    for part in plan.record.parts() {
        let texels: Vec<_> = part.map(Replay::texel_name).collect();
        capturing(&plan.vertex, &bindings, desc.layout.vertex_inputs, &texels, 16 * texels.len() as u32)?;
    }

    let with_records = |stages| {
        let records = Binding {
            kind: BindingKind::Texture,
            stages: 1 << Stage::Vertex as u32,
            written: false,
            ..storage_binding(plan.records_slot, Replay::RECORDS_NAME)
        };
        [bindings_of(&desc.layout, stages), vec![records]].concat()
    };
    let stages = [(Stage::Geometry as u32, Stage::Vertex), FRAGMENT];
    let vertex_inputs = if plan.splits_layers { 0b111 } else { 0b11 };
    if let Some(census) = &plan.census {
        capturing(census, &with_records(&stages[..1]), vertex_inputs, &[Replay::CENSUS_NAME.into()], 4)?;
    }
    let bindings = with_records(&stages);
    let layout = ProgramLayout { bindings: bindings.as_slice().into(), vertex_inputs, ..desc.layout };
    device.create_program(&ProgramDesc { layout, ..*desc })
}
