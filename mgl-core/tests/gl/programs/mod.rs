//! Program objects and shader translation, and shorthand for running small shaders.

mod binaries;
mod cache;
mod generated;
mod indexing;
mod linking;
mod lowerings;
mod reflection;
mod spirv;
mod stages;
mod translation;
mod uniforms;

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

/// The features without which each access to an array of resources becomes a switch.
const INDEXING: &[&str] = &["INDEXED_UNIFORM_BLOCKS", "INDEXED_TEXTURES", "INDEXED_STORAGE_BLOCKS", "INDEXED_IMAGES"];

/// Arrays of three of each kind of resource, which [`bind_resources`] fills.
const RESOURCES: &str = "
layout(std430, binding = 0) buffer Stored { int v[4]; } stored[3];
layout(r32i, binding = 0) coherent uniform iimage2D images[3];
layout(std140, binding = 0) uniform Fixed { ivec4 v; } blocks[3];
layout(binding = 0) uniform isampler2D textures[3];";

/// Word `index` of resource `element` of the `kind`th array in [`RESOURCES`].
fn initial(kind: i32, element: i32, index: i32) -> i32 {
    100 * kind + 10 * element + index
}

fn bind_resources(gl: &mut Context) -> Result<()> {
    for element in 0..3 {
        let words = |kind| [0, 1, 2, 3].map(|index| initial(kind, element as i32, index));
        let (stored, block) = (buffer_of(gl, &words(0))?, buffer_of(gl, &words(2))?);
        let (image, texture) = (integer_texture(gl, &words(1))?, integer_texture(gl, &words(3))?);
        gl.bind_buffer_base(IndexedTarget::ShaderStorage, element, Some(stored))?;
        gl.bind_image_texture(element, Some(image), ImageBinding::whole(InternalFormat::R32I))?;
        gl.bind_buffer_base(IndexedTarget::Uniform, element, Some(block))?;
        gl.bind_texture_unit(element, Some(texture))?;
    }
    Ok(())
}

/// A texture of one level with these texels, which is sampled at the nearest.
fn texture_of(
    gl: &mut Context,
    target: TextureTarget,
    format: InternalFormat,
    extent: Extent,
    texels: Pixels<'_>,
) -> Result<Texture> {
    let texture = gl.create_texture(target);
    gl.texture_storage(texture.into(), 1, format, extent)?;
    gl.texture_sub_image(texture.into(), 0, extent.into(), texels)?;
    for filter in [SamplerParameter::MinFilter(MinFilter::Nearest), SamplerParameter::MagFilter(Filter::Nearest)] {
        gl.texture_parameter(texture.into(), TextureParameter::Sampler(filter))?;
    }
    Ok(texture)
}

/// A 2D texture whose one row holds these integers.
fn integer_texture(gl: &mut Context, row: &[i32]) -> Result<Texture> {
    let texels = Pixels::new(PixelFormat::RedInteger, PixelType::Int, bytemuck::cast_slice::<_, u8>(row));
    texture_of(gl, TextureTarget::D2, InternalFormat::R32I, Extent::d2(row.len() as u32, 1), texels)
}

/// A compute shader that writes its results to `r[]`. The compiler cannot know its uniforms `one` and `two`.
fn compute_source(declarations: &str, body: &str) -> String {
    format!(
        "#version 460
        layout(local_size_x = 1) in;
        layout(std430, binding = 7) buffer Results {{ int r[]; }};
        layout(location = 100) uniform int one = 1;
        layout(location = 101) uniform int two = 2;
        {declarations}
        void main() {{ {body} }}"
    )
}

fn use_compute(gl: &mut Context, declarations: &str, body: &str) -> Result<Program> {
    use_stages(gl, &[(ShaderStage::Compute, &compute_source(declarations, body))])
}

/// Runs the compute shader in use once, and checks the results that it writes.
#[track_caller]
fn assert_dispatch(gl: &mut Context, expected: &[i32]) -> Result<()> {
    let results = buffer_of(gl, &vec![-99; expected.len()])?;
    gl.bind_buffer_base(IndexedTarget::ShaderStorage, 7, Some(results))?;
    gl.dispatch_compute(1, 1, 1)?;
    gl.memory_barrier(Barriers::all())?;
    assert_eq!(contents::<i32>(gl, results)?, expected);
    Ok(())
}

/// Checks what a compute shader computes from [`RESOURCES`], with the features and without them.
#[track_caller]
fn computes(features: &[&str], declarations: &str, body: &str, expected: &[i32]) {
    with_and_without(features, |gl| {
        bind_resources(gl)?;
        use_compute(gl, &format!("{RESOURCES}\n{declarations}"), body)?;
        assert_dispatch(gl, expected)
    });
}

/// A fragment shader that writes one colour.
fn coloring(declarations: &str, color: &str) -> String {
    format!("#version 460\n{declarations}\nout vec4 result;\nvoid main() {{ result = {color}; }}")
}

/// Clears, draws three vertices, and gives the first pixel.
fn drawn(gl: &mut Context) -> Result<[u8; 4]> {
    gl.clear(BufferMask::all())?;
    gl.draw_arrays(Primitive::Triangles, 0..3)?;
    pixel(gl, 0, 0)
}

fn shader_of(gl: &mut Context, stage: ShaderStage, source: impl AsRef<[u8]>) -> Result<Shader> {
    let shader = gl.create_shader(stage)?;
    gl.shader_source(shader, source.as_ref())?;
    gl.compile_shader(shader).map(|()| shader)
}

/// A program with these stages attached. It is not linked.
fn unlinked(gl: &mut Context, stages: &[(ShaderStage, &str)]) -> Result<Program> {
    let program = gl.create_program();
    for &(stage, source) in stages {
        let shader = shader_of(gl, stage, source)?;
        gl.attach_shader(program, shader)?;
    }
    Ok(program)
}

/// A program that covers the viewport with a fragment shader. It is not linked.
fn covering(gl: &mut Context, fragment: &str) -> Result<Program> {
    unlinked(gl, &[(ShaderStage::Vertex, COVER), (ShaderStage::Fragment, fragment)])
}

/// Links a program, which must succeed, and uses it.
fn link_and_use(gl: &mut Context, program: Program) -> Result<()> {
    gl.link_program(program)?;
    assert!(is_linked(gl, program)?, "{}", gl.get_program_info_log(program)?);
    gl.use_program(Some(program))
}

/// Waits for both phases of a link, as a loading screen does.
fn wait_for_link(gl: &mut Context, program: Program) -> Result<()> {
    while gl.get_program(program, gl::COMPLETION_STATUS_KHR)?.integer() == 0 {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    Ok(())
}

fn is_linked(gl: &mut Context, program: Program) -> Result<bool> {
    Ok(gl.get_program(program, gl::LINK_STATUS)?.integer() == 1)
}

/// The values of some properties of a resource, which must be active.
fn properties(
    gl: &mut Context,
    program: Program,
    interface: ProgramInterface,
    name: &str,
    properties: &[ResourceProperty],
) -> Result<Vec<i32>> {
    let index = gl.get_program_resource_index(program, interface, name)?.unwrap_or_else(|| panic!("no `{name}`"));
    gl.get_program_resource(program, interface, index, properties)
}

/// The names of an interface's resources, sorted.
fn names(gl: &mut Context, program: Program, interface: ProgramInterface) -> Result<Vec<String>> {
    let count = gl.get_program_interface(program, interface, InterfaceParameter::ActiveResources)? as u32;
    let mut names =
        (0..count).map(|index| gl.get_program_resource_name(program, interface, index)).collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
