//! Nothing that a draw reads out of range, and no new storage, shows another object's contents.

use mgl_core::prelude::*;
use mgl_core::{CreateError, Result};

use crate::harness::*;

/// What only the other objects hold.
const SECRET: u32 = 0x5ec2_e7ed;
const WORDS: usize = 64;
const FAR: [u32; 6] = [WORDS as u32, 200, 1000, 16_384, 1 << 24, u32::MAX - 1];

const FETCH: &str = "#version 430
layout(location = 0) in uint word; flat out uint fetched;
void main() { gl_Position = vec4(0, 0, 0, 1); fetched = word; }";
/// Red if the attribute, or a word of the block, is the secret.
const JUDGE: &str = "#version 430
layout(std430, binding = 0) readonly buffer Block { uint words[]; }; uniform uint at;
flat in uint fetched; out vec4 result;
void main() { if (fetched != 0x5ec2e7edu && words[at] != 0x5ec2e7edu) discard; result = vec4(1, 0, 0, 1); }";

fn surround<T>(gl: &mut Context, make: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
    let secrets = |gl: &mut Context| (0..8).try_for_each(|_| buffer_of(gl, &[SECRET; WORDS]).map(drop));
    secrets(gl)?;
    let made = make(gl)?;
    secrets(gl).map(|()| made)
}

/// Runs `draw` in robust contexts, with each number that is out of range, and looks for the secret.
fn check(draw: impl Fn(&mut Context, Program, u32) -> Result<()>) {
    for (backend, profile) in BACKENDS.into_iter().flat_map(|backend| [(backend, None), (backend, Some("mali"))]) {
        run(builder_as(backend, profile).robust_access(true), |gl| {
            let program = use_shaders(gl, FETCH, JUDGE)?;
            let format = AttribFormat::new(1, AttribType::U32, AttribKind::Integer)?;
            let buffer = surround(gl, |gl| attribute(gl, 0, format, &[0u32; WORDS]))?;
            gl.bind_buffer_base(IndexedTarget::ShaderStorage, 0, Some(buffer))?;
            gl.viewport(0, 0, 1, 1)?;
            for far in FAR {
                draw(gl, program, far)?;
                assert_eq!(pixel(gl, 0, 0)?, NOTHING, "at {far}");
            }
            // The secret would have shown.
            gl.buffer_sub_data(buffer, 0, &SECRET.to_ne_bytes())?;
            gl.vertex_attrib_divisor(0, 0)?;
            gl.draw_arrays(Primitive::Points, 0..1)?;
            assert_eq!(pixel(gl, 0, 0)?, RED);
            Ok(())
        });
    }
}

fn bind_new(gl: &mut Context, target: BufferTarget, words: &[u32]) -> Result<()> {
    let buffer = surround(gl, |gl| buffer_of(gl, words))?;
    gl.bind_buffer(target, Some(buffer))
}

#[test]
fn vertices_past_the_end_stay_in_their_buffer() {
    check(|gl, _, far| gl.draw_arrays(Primitive::Points, far.min(1 << 30)..far.min(1 << 30) + 1));
}

#[test]
fn indices_past_the_vertices_stay_in_their_buffer() {
    check(|gl, _, far| {
        bind_new(gl, BufferTarget::ElementArray, &[far, 0])?;
        gl.draw_elements(Primitive::Points, 1, IndexType::U32, 0)?;
        gl.draw_elements_instanced(Primitive::Points, 1, IndexType::U32, 4, 1, far as i32, 0)?;
        gl.draw_elements(Primitive::Points, far.min(1000), IndexType::U32, 4)
    });
}

#[test]
fn instances_past_the_end_stay_in_their_buffer() {
    check(|gl, _, far| {
        gl.vertex_attrib_divisor(0, 1)?;
        gl.draw_arrays_instanced(Primitive::Points, 0..1, far.min(1000), 0)
    });
}

#[test]
fn indirect_commands_stay_in_their_buffers() {
    check(|gl, _, far| {
        bind_new(gl, BufferTarget::ElementArray, &[0])?;
        bind_new(gl, BufferTarget::DrawIndirect, &[1, 1, far.min(1 << 30), 0, 1, 1, 0, far, 0])?;
        gl.draw_arrays_indirect(Primitive::Points, Indirect::one(0))?;
        gl.draw_elements_indirect(Primitive::Points, IndexType::U32, Indirect::one(16))?;
        let past = gl.draw_arrays_indirect(Primitive::Points, Indirect::many(0, far, 0));
        assert_eq!(error_of(past), ErrorCode::InvalidOperation);
        Ok(())
    });
}

#[test]
fn an_indirect_command_on_vulkan_is_cut_to_its_element_buffer() {
    run(builder(&config("vk")).robust_access(true), |gl| {
        use_shaders(gl, COVER, UNIFORM_COLOR)?;
        bind_new(gl, BufferTarget::ElementArray, &[0, 1, 2])?;
        bind_new(gl, BufferTarget::DrawIndirect, &[u32::MAX, 1, 1, 0, 0, 7, 1, 1 << 30, 0, 0])?;
        let query = gl.create_query(QueryTarget::PrimitivesGenerated);
        gl.begin_query(QueryTarget::PrimitivesGenerated, 0, query)?;
        gl.draw_elements_indirect(Primitive::Points, IndexType::U32, Indirect::many(0, 2, 0))?;
        gl.end_query(QueryTarget::PrimitivesGenerated, 0)?;
        assert_eq!(gl.get_query_object(query, QueryParameter::Result)?, Some(2));
        Ok(())
    });
}

#[test]
fn a_storage_block_stays_in_its_buffer() {
    check(|gl, program, far| {
        set(gl, program, "at", &far)?;
        gl.draw_arrays(Primitive::Points, 0..1)
    });
}

#[test]
fn a_base_vertex_past_the_end_reads_no_other_buffer_on_a_device_that_moves_its_buffers() {
    with_and_without(&["BASE_VERTEX"], |gl| {
        use_shaders(gl, FETCH, JUDGE)?;
        let format = AttribFormat::new(1, AttribType::U32, AttribKind::Integer)?;
        surround(gl, |gl| attribute(gl, 0, format, &[0u32; WORDS]))?;
        bind_new(gl, BufferTarget::ElementArray, &[0])?;
        gl.viewport(0, 0, 1, 1)?;
        gl.draw_elements_instanced(Primitive::Points, 1, IndexType::U32, 0, 1, 1000, 0)?;
        assert_eq!(pixel(gl, 0, 0)?, NOTHING);
        Ok(())
    });
}

#[test]
fn a_new_buffer_shows_nothing_of_a_deleted_one() {
    on_both(|gl| {
        for usage in [BufferUsage::StaticDraw, BufferUsage::StreamDraw, BufferUsage::DynamicRead] {
            let [old, new] = [gl.create_buffer(), gl.create_buffer()];
            gl.buffer_data(old, bytemuck::cast_slice(&[SECRET; 4096]), usage)?;
            gl.finish()?;
            gl.delete_buffer(old);
            gl.finish()?;
            gl.buffer_data_size(new, 4 * 4096, usage)?;
            assert!(!contents::<u32>(gl, new)?.contains(&SECRET), "{usage}");
        }
        Ok(())
    });
}

#[test]
fn a_device_without_robust_access_offers_none() {
    let mut config = config("gles");
    config.disabled_features.push("ROBUST_ACCESS".into());
    let refused = builder(&config).robust_access(true).build().unwrap_err();
    assert!(matches!(&refused, CreateError::Config(why) if why.contains("robust buffer access")), "{refused}");
    run(builder(&config), |gl| {
        for index in 0..gl.get(gl::NUM_EXTENSIONS)?.integer() as u32 {
            assert!(!gl.get_string_indexed(gl::EXTENSIONS, index)?.to_string_lossy().contains("robust_buffer"));
        }
        Ok(())
    });
}
