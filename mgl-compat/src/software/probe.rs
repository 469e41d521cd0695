//! What an application's vertex shader makes of vertices, for the stages that run on the CPU.
//!
//! The shader is linked once more, alone and with its built-in outputs captured by transform feedback. That *probe*
//! takes the original's uniforms and draws each vertex as a point. Reading the result waits for the device.

use crate::Layer;
use crate::batch::Rows;
use crate::fixed::Geometry;
use crate::geometry::{Run, VertexRows};
use crate::math::Vec4;
use crate::state::MAX_TEXTURE_UNITS;
use mgl_core::prelude::*;
use mgl_core::raw::StageProgram;
use mgl_state::pixels::zeroed;
use mgl_state::program::{Block, Reflection, UniformStorage, UniformValues};
use mgl_state::{Result, gl_error, require};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Weak};

const NAMES: [&str; 6] =
    ["gl_Position", "gl_ClipVertex", "gl_FrontColor", "gl_BackColor", "gl_FrontSecondaryColor", "gl_FogFragCoord"];
const PLACES: usize = NAMES.len() + MAX_TEXTURE_UNITS;

/// What a vertex shader wrote. The rest has its initial value.
#[derive(Clone, Copy)]
pub(crate) struct Outputs {
    pub position: Vec4,
    /// The position, if the shader writes none.
    pub clip_vertex: Vec4,
    /// The primary colour of the front and of the back.
    pub colors: [Vec4; 2],
    pub secondary_color: Vec4,
    pub fog_coord: f32,
    pub tex_coords: [Vec4; MAX_TEXTURE_UNITS],
}

#[derive(Clone, Copy)]
struct Probe {
    program: Program,
    /// The floats that are captured of each of [`NAMES`], and then of each set of coordinates.
    sizes: [usize; PLACES],
}

impl Probe {
    fn link(gl: &mut Context, original: &StageProgram) -> Result<Self> {
        let program = gl.create_program();
        Self::capture_outputs(gl, program, original).map(|sizes| Self { program, sizes }).inspect_err(|_| {
            _ = gl.delete_program(program);
        })
    }

    fn capture_outputs(gl: &mut Context, program: Program, original: &StageProgram) -> Result<[usize; PLACES]> {
        for source in original.sources(ShaderStage::Vertex) {
            let shader = gl.create_shader(ShaderStage::Vertex)?;
            gl.shader_source(shader, source)?;
            gl.compile_shader(shader)?;
            gl.attach_shader(program, shader)?;
            gl.delete_shader(shader)?;
        }
        for input in &original.reflection().inputs {
            if let Some(location) = input.location.filter(|_| !input.name.starts_with("gl_")) {
                gl.bind_attrib_location(program, location, input.name.trim_end_matches("[0]"))?;
            }
        }
        // Only a link tells which outputs there are to capture.
        let linked = use_linked(gl, program)?;
        let elements = |name: &str| {
            let output = linked.reflection().outputs.iter().find(|output| output.name.trim_end_matches("[0]") == name);
            output.map_or(0, |output| output.array_size.max(1) as usize)
        };
        let (mut names, mut sizes) = (Vec::new(), [0; PLACES]);
        for (name, size) in NAMES.into_iter().zip(&mut sizes).filter(|(name, _)| elements(name) > 0) {
            names.push(name.to_owned());
            *size = if name == "gl_FogFragCoord" { 1 } else { 4 };
        }
        for (unit, size) in sizes[NAMES.len()..].iter_mut().enumerate().take(elements("gl_TexCoord")) {
            names.push(format!("gl_TexCoord[{unit}]"));
            *size = 4;
        }
        require!(sizes[0] > 0, InvalidOperation, "it writes no position");
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        gl.transform_feedback_varyings(program, &names, FeedbackMode::Interleaved)?;
        use_linked(gl, program).map(|_| sizes)
    }

    fn outputs(&self, mut floats: &[f32]) -> Outputs {
        let [position, clip_vertex, front, back, secondary_color, fog, tex_coords @ ..] = self.sizes.map(|size| {
            let mut value = [0.0, 0.0, 0.0, 1.0];
            value[..size].copy_from_slice(floats.split_off(..size).unwrap_or_default());
            value
        });
        let clip_vertex = if self.sizes[1] == 0 { position } else { clip_vertex };
        Outputs { position, clip_vertex, colors: [front, back], secondary_color, fog_coord: fog[0], tex_coords }
    }
}

fn vertex_program(gl: &Context) -> Result<StageProgram> {
    let [vertex, ..] = gl.stage_programs();
    vertex.ok_or_else(|| gl_error!(InvalidOperation, "it is not written in GLSL"))
}

fn use_linked(gl: &mut Context, program: Program) -> Result<StageProgram> {
    gl.link_program(program)?;
    gl.use_program(Some(program))?;
    vertex_program(gl)
}

/// Gives uniforms and blocks the values and bindings of those with the same names.
fn copy_uniforms(from: &UniformValues, to: &UniformValues) -> Result<()> {
    let (source, target) = (from.reflection(), to.reflection());
    let originals: FxHashMap<_, _> = source.uniforms.iter().map(|uniform| (&uniform.name, uniform)).collect();
    for uniform in target.uniforms.iter().filter(|uniform| !uniform.builtin) {
        let Some(original) = originals.get(&uniform.name) else { continue };
        let (Some(start), Some(place)) = (original.location, uniform.location) else { continue };
        for element in 0..uniform.elements().min(original.elements()) {
            let (start, place) = ((start + element) as i32, (place + element) as i32);
            match (uniform.storage, uniform.data_type) {
                (UniformStorage::Words { .. }, DataType::Numeric { scalar, columns, rows }) => {
                    use mgl_state::program::ScalarType::*;
                    match scalar {
                        Float => to.set_matrices(place, columns, rows, false, &from.get::<f32>(start)?),
                        Double => to.set_matrices(place, columns, rows, false, &from.get::<f64>(start)?),
                        Uint => to.set(place, rows, &from.get::<u32>(start)?),
                        Int | Bool => to.set(place, rows, &from.get::<i32>(start)?),
                    }
                }
                _ => to.set(place, 1, &from.get::<i32>(start)?),
            }?;
        }
    }
    for (own, original) in namesakes(&target.uniform_blocks, &source.uniform_blocks) {
        to.set_uniform_block_binding(own, from.uniform_block_binding(original))?;
    }
    for (own, original) in namesakes(&target.storage_blocks, &source.storage_blocks) {
        to.set_storage_block_binding(own, from.storage_block_binding(original))?;
    }
    Ok(())
}

fn namesakes<'a>(own: &'a [Block], others: &'a [Block]) -> impl Iterator<Item = (u32, u32)> + 'a {
    let pair =
        |(at, block): (u32, &Block)| Some((at, others.iter().position(|other| other.name == block.name)? as u32));
    (0..).zip(own).filter_map(pair)
}

/// The probe of each program, or why it can have none.
#[derive(Default)]
pub(crate) struct Probes(Vec<(Weak<Reflection>, Result<Probe>)>);

impl Probes {
    fn of(&mut self, gl: &mut Context, original: &StageProgram) -> Result<Probe> {
        let reflection = Arc::downgrade(original.reflection());
        if let Some((_, probe)) = self.0.iter().find(|(known, _)| known.ptr_eq(&reflection)) {
            return probe.clone();
        }
        for (_, orphan) in self.0.extract_if(.., |(known, _)| known.strong_count() == 0) {
            _ = orphan.map(|probe| gl.delete_program(probe.program));
        }
        let probe = Probe::link(gl, original);
        self.0.push((reflection, probe.clone()));
        probe
    }
}

impl Layer<'_> {
    /// The outputs of the application's vertex shader for each row. There are none if it has no such shader, or if that
    /// cannot be probed; fixed function then stands in.
    pub(crate) fn probe(&mut self, rows: &VertexRows) -> Vec<Outputs> {
        self.follow_programs();
        if self.state.stages.remakes_primitives() {
            self.gl.warn("selection, feedback and the raster position ignore geometry and tessellation shaders");
        }
        let (Ok(original), 1..) = (vertex_program(self.gl), rows.count) else { return Vec::new() };
        let state = &mut *self.state;
        let outputs = self.gl.with_programs_aside(|gl| Layer::new(gl, state).run_probe(&original, rows));
        outputs.unwrap_or_else(|error| {
            self.gl.warn(&format!("fixed function stands in for a vertex shader on the CPU: {}", error.message()));
            Vec::new()
        })
    }

    fn run_probe(&mut self, original: &StageProgram, rows: &VertexRows) -> Result<Vec<Outputs>> {
        let probe = self.state.probes.of(self.gl, original)?;
        self.gl.use_program(Some(probe.program))?;
        copy_uniforms(original, vertex_program(self.gl)?.uniforms())?;
        let mut points = rows.clone();
        points.runs = vec![Run { mode: Primitive::Points, vertices: 0..rows.count }];

        let floats: usize = probe.sizes.iter().sum();
        let mut bytes = zeroed((rows.count as usize).saturating_mul(4 * floats))?;
        let (buffer, feedback) = (self.gl.create_buffer(), self.gl.create_transform_feedback());
        let enabled = self.gl.pipeline_state().enabled;
        let mut capture = || {
            self.gl.buffer_storage(buffer, &bytes, StorageFlags::MAP_READ)?;
            self.gl.transform_feedback_buffer(Some(feedback), 0, Some(buffer), None)?;
            self.gl.bind_transform_feedback(Some(feedback))?;
            self.gl.enable(Capability::RasterizerDiscard)?;
            self.gl.begin_transform_feedback(BasicPrimitive::Points)?;
            self.submit(Rows::Loose(&points), Geometry::Ordinary).and(self.gl.end_transform_feedback())?;
            self.gl.get_buffer_sub_data(buffer, 0, &mut bytes)
        };
        let result = capture();
        self.gl.edit_pipeline().enabled = enabled;
        self.gl.delete_buffer(buffer);
        result.and(self.gl.delete_transform_feedbacks(&[Some(feedback)]))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes).chunks_exact(floats).map(|vertex| probe.outputs(vertex)).collect())
    }
}
