//! Shaders, programs and program pipelines (GL 4.6 §7).

use mgl_state::gl_enum;
pub use mgl_state::program::{
    ActiveVariable, DataType, InterfaceParameter, ProgramInterface, ResourceProperty, ShaderStage, ShaderStages,
};

use super::{Program, ProgramPipeline, Sealed, Shader, Value};
use crate::Result;

/// The one format of [`Programs::get_program_binary`].
pub const PROGRAM_BINARY_FORMAT: u32 = 0x6d67_6c00;

gl_enum! {
    /// A switch of a program that takes effect at its next link.
    pub enum ProgramParameter { Separable = PROGRAM_SEPARABLE, BinaryRetrievableHint = PROGRAM_BINARY_RETRIEVABLE_HINT }
}

gl_enum! {
    /// How captured varyings are spread over buffers.
    pub enum FeedbackMode { Interleaved = INTERLEAVED_ATTRIBS, Separate = SEPARATE_ATTRIBS }
}

/// Shader objects (GL 4.6 §7.1, §7.2).
pub trait Shaders: Sealed {
    /// Makes a shader.
    fn create_shader(&mut self, stage: ShaderStage) -> Result<Shader>;
    /// Deletes a shader, once no program has it attached.
    fn delete_shader(&mut self, shader: Shader) -> Result<()>;
    /// Whether this names a shader.
    fn is_shader(&mut self, shader: Shader) -> bool;
    /// Sets a shader's GLSL. Comments may hold any bytes.
    fn shader_source(&mut self, shader: Shader, source: &[u8]) -> Result<()>;
    /// Starts to compile a shader. `GL_COMPILE_STATUS` and the info log tell how it went.
    fn compile_shader(&mut self, shader: Shader) -> Result<()>;
    /// Gives shaders a SPIR-V module.
    fn shader_binary(&mut self, shaders: &[Shader], binary: &[u8]) -> Result<()>;
    /// Compiles an entry point of a shader's SPIR-V, with values for the constants that have these ids.
    fn specialize_shader(&mut self, shader: Shader, entry_point: &str, ids: &[u32], values: &[u32]) -> Result<()>;
    /// Compiles an entry point of a WGSL module into a shader, which links as one made from SPIR-V does.
    /// Without the crate's `wgsl` feature, the compile fails and its log says so.
    fn compile_shader_wgsl(&mut self, shader: Shader, source: &str, entry_point: &str) -> Result<()>;
    /// `glGetShaderiv`.
    fn get_shader(&mut self, shader: Shader, name: u32) -> Result<Value>;
    /// What the compiler had to say.
    fn get_shader_info_log(&mut self, shader: Shader) -> Result<String>;
    /// A shader's GLSL.
    fn get_shader_source(&mut self, shader: Shader) -> Result<Vec<u8>>;
    /// The base-2 logarithms of the range and of the precision of a type such as `GL_LOW_FLOAT`.
    fn get_shader_precision_format(&mut self, stage: ShaderStage, ty: u32) -> Result<([i32; 2], i32)>;
    /// Bounds the threads that compile and link. With 0, the calling thread does it at once.
    fn max_shader_compiler_threads(&mut self, count: u32);
}

/// Program objects and their interfaces (GL 4.6 §7.3, §7.5).
///
/// A query about a link that is still running waits for it.
pub trait Programs: Sealed {
    /// Makes a program.
    fn create_program(&mut self) -> Program;
    /// Compiles one shader and links it into a separable program, whose log has both steps' messages.
    fn create_shader_program(&mut self, stage: ShaderStage, source: &[u8]) -> Result<Program>;
    /// Compiles and links these stages. Unlike the single steps, it fails with the log if they do.
    ///
    /// ```
    /// use mgl_core::prelude::*;
    ///
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let mut gl = Context::builder().headless(8, 8)?;
    /// let vertex = "#version 330
    ///     void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0.25, 0.5) * 4.0 - 1.0; }";
    /// let fragment = "#version 330
    ///     uniform vec4 tint; out vec4 color;
    ///     void main() { color = tint; }";
    /// let program = gl.build_program(&[(ShaderStage::Vertex, vertex), (ShaderStage::Fragment, fragment)])?;
    /// let tint = gl.get_uniform_location(program, "tint")?.ok_or("the uniform is inactive")?;
    /// gl.program_uniform(program, tint, (&[0.0f32, 1.0, 0.0, 1.0]).into())?;
    ///
    /// let array = gl.create_vertex_array();
    /// gl.bind_vertex_array(Some(array))?;
    /// gl.use_program(Some(program))?;
    /// gl.draw_arrays(Primitive::Triangles, 0..3)?;
    ///
    /// let mut pixel = [0; 4];
    /// gl.read_pixels(4, 4, 1, 1, PixelsMut::rgba8(&mut pixel))?;
    /// assert_eq!(pixel, [0, 255, 0, 255]);
    /// # Ok(())
    /// # }
    /// ```
    fn build_program(&mut self, stages: &[(ShaderStage, &str)]) -> Result<Program>;
    /// Deletes a program, once no context uses it.
    fn delete_program(&mut self, program: Program) -> Result<()>;
    /// Whether this names a program.
    fn is_program(&mut self, program: Program) -> bool;
    /// Adds a shader to the next link.
    fn attach_shader(&mut self, program: Program, shader: Shader) -> Result<()>;
    /// Takes a shader out of the next link.
    fn detach_shader(&mut self, program: Program, shader: Shader) -> Result<()>;
    /// The shaders of the next link.
    fn get_attached_shaders(&mut self, program: Program) -> Result<Vec<Shader>>;
    /// Gives a vertex input a location at the next link.
    fn bind_attrib_location(&mut self, program: Program, index: u32, name: &str) -> Result<()>;
    /// Gives a fragment output a colour number and a blend index at the next link.
    fn bind_frag_data_location_indexed(&mut self, program: Program, color: u32, index: u32, name: &str) -> Result<()>;
    /// Names what transform feedback captures from the next link on.
    fn transform_feedback_varyings(&mut self, program: Program, varyings: &[&str], mode: FeedbackMode) -> Result<()>;
    /// Sets a switch.
    fn program_parameter(&mut self, program: Program, parameter: ProgramParameter, value: bool) -> Result<()>;
    /// Starts to link a program. `GL_LINK_STATUS` and the info log tell how it went.
    fn link_program(&mut self, program: Program) -> Result<()>;
    /// Chooses the program that draws, dispatches and [`Uniforms::uniform`](super::Uniforms::uniform) use.
    fn use_program(&mut self, program: Option<Program>) -> Result<()>;
    /// Sets `GL_VALIDATE_STATUS` to whether the program could run now.
    fn validate_program(&mut self, program: Program) -> Result<()>;
    /// `glGetProgramiv`.
    fn get_program(&mut self, program: Program, name: u32) -> Result<Value>;
    /// What the linker, the validation or the driver had to say.
    fn get_program_info_log(&mut self, program: Program) -> Result<String>;
    /// A linked program as bytes of [`PROGRAM_BINARY_FORMAT`], which later releases and other devices can load.
    fn get_program_binary(&mut self, program: Program) -> Result<Vec<u8>>;
    /// Links a program from its binary. If that is damaged or foreign, the link fails.
    fn program_binary(&mut self, program: Program, binary: &[u8]) -> Result<()>;

    /// Describes one of a program's lists of resources.
    fn get_program_interface(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        parameter: InterfaceParameter,
    ) -> Result<i32>;
    /// A resource's index. This also serves for uniforms, blocks and subroutines.
    fn get_program_resource_index(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        name: &str,
    ) -> Result<Option<u32>>;
    /// A resource's name.
    fn get_program_resource_name(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        index: u32,
    ) -> Result<String>;
    /// The values of each of a resource's properties, one after another.
    fn get_program_resource(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        index: u32,
        properties: &[ResourceProperty],
    ) -> Result<Vec<i32>>;
    /// A resource's location.
    fn get_program_resource_location(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        name: &str,
    ) -> Result<Option<u32>>;
    /// A fragment output's blend index.
    fn get_program_resource_location_index(
        &mut self,
        program: Program,
        interface: ProgramInterface,
        name: &str,
    ) -> Result<Option<u32>>;
    /// Describes a vertex input.
    fn get_active_attrib(&mut self, program: Program, index: u32) -> Result<ActiveVariable>;
    /// A vertex input's location.
    fn get_attrib_location(&mut self, program: Program, name: &str) -> Result<Option<u32>>;
    /// A fragment output's colour number.
    fn get_frag_data_location(&mut self, program: Program, name: &str) -> Result<Option<u32>>;
    /// Describes a captured varying.
    fn get_transform_feedback_varying(&mut self, program: Program, index: u32) -> Result<ActiveVariable>;
    /// `glGetProgramStageiv`.
    fn get_program_stage(&mut self, program: Program, stage: ShaderStage, name: u32) -> Result<i32>;
}

/// Program pipeline objects (GL 4.6 §7.4).
pub trait ProgramPipelines: Sealed {
    /// Makes a pipeline.
    fn create_program_pipeline(&mut self) -> ProgramPipeline;
    /// Reserves a name, which becomes a pipeline when it is first used.
    fn gen_program_pipeline(&mut self) -> ProgramPipeline;
    /// Deletes a pipeline. An unknown name is ignored.
    fn delete_program_pipeline(&mut self, pipeline: ProgramPipeline);
    /// Whether this names a pipeline.
    fn is_program_pipeline(&mut self, pipeline: ProgramPipeline) -> bool;
    /// Chooses the pipeline that runs while no program is in use.
    fn bind_program_pipeline(&mut self, pipeline: Option<ProgramPipeline>) -> Result<()>;
    /// Takes stages from a separable program. All bits set means every stage.
    fn use_program_stages(
        &mut self,
        pipeline: ProgramPipeline,
        stages: ShaderStages,
        program: Option<Program>,
    ) -> Result<()>;
    /// Chooses the program that [`Uniforms::uniform`](super::Uniforms::uniform) sets while the pipeline runs.
    fn active_shader_program(&mut self, pipeline: ProgramPipeline, program: Option<Program>) -> Result<()>;
    /// Sets `GL_VALIDATE_STATUS` to whether the pipeline could run now.
    fn validate_program_pipeline(&mut self, pipeline: ProgramPipeline) -> Result<()>;
    /// `glGetProgramPipelineiv`.
    fn get_program_pipeline(&mut self, pipeline: ProgramPipeline, name: u32) -> Result<Value>;
    /// What the validation had to say.
    fn get_program_pipeline_info_log(&mut self, pipeline: ProgramPipeline) -> Result<String>;
}
