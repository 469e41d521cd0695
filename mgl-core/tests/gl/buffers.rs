//! Buffer storage, maps and copies.

use mgl_core::prelude::*;

use crate::harness::*;

const BLOCK_COLOR: &str = "#version 330
layout(std140) uniform Block { vec4 color; }; out vec4 result;
void main() { result = color; }";

#[test]
fn a_write_after_a_draw_does_not_reach_that_draw() {
    on_both(|gl| {
        use_shaders(gl, COVER, BLOCK_COLOR)?;
        let block = buffer_of(gl, &[1.0f32, 0.0, 0.0, 1.0])?;
        gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(block))?;
        gl.enable(Capability::ScissorTest)?;
        gl.scissor(0, 0, 1, 1)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        gl.buffer_sub_data(block, 0, bytemuck::cast_slice(&[0.0f32, 1.0]))?;
        gl.scissor(1, 0, 1, 1)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        gl.buffer_data(block, bytemuck::cast_slice(&[0.0f32, 0.0, 1.0, 1.0]), BufferUsage::StaticDraw)?;
        gl.scissor(2, 0, 1, 1)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!([pixel(gl, 0, 0)?, pixel(gl, 1, 0)?, pixel(gl, 2, 0)?], [RED, GREEN, BLUE]);
        Ok(())
    });
}

#[test]
fn a_persistent_map_is_coherent_even_if_it_is_never_flushed() {
    with_and_without(&["PERSISTENT_MAPS"], |gl| {
        use_shaders(gl, COVER, BLOCK_COLOR)?;
        let block = gl.create_buffer();
        gl.buffer_storage_size(block, 16, StorageFlags::MAP_WRITE | StorageFlags::MAP_PERSISTENT)?;
        let map =
            gl.map_buffer_range(block, 0, 16, MapFlags::WRITE | MapFlags::PERSISTENT | MapFlags::FLUSH_EXPLICIT)?;
        gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(block))?;
        for color in [GREEN, BLUE] {
            map.write(0, bytemuck::cast_slice(&color.map(|channel| f32::from(channel) / 255.0)))?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
            assert_eq!(pixel(gl, 0, 0)?, color);
        }
        Ok(())
    });
}

#[test]
fn a_mapping_fails_once_its_buffer_is_unmapped_or_deleted() {
    on_both(|gl| {
        let buffer = buffer_of(gl, &[1u8, 2, 3, 4])?;
        let (map, mut byte) = (gl.map_buffer(buffer, Access::ReadOnly)?, [0]);
        map.read(2, &mut byte)?;
        assert_eq!(byte, [3]);
        assert_eq!(error_of(map.read(4, &mut byte)), ErrorCode::InvalidValue);
        assert_eq!(error_of(map.write(0, &byte)), ErrorCode::InvalidOperation);
        gl.unmap_buffer(buffer)?;
        assert_eq!(error_of(map.read(0, &mut byte)), ErrorCode::InvalidOperation);
        let map = gl.map_buffer(buffer, Access::ReadWrite)?;
        gl.delete_buffer(buffer);
        assert_eq!(error_of(map.write(0, &byte)), ErrorCode::InvalidOperation);
        Ok(())
    });
}

#[test]
fn a_block_that_is_longer_than_its_buffer_reads_zeros_past_the_end() {
    on_both(|gl| {
        let fragment = "#version 330
            layout(std140) uniform Block { vec4 near; vec4 far[40]; }; out vec4 result;
            void main() { result = near + far[39]; }";
        use_shaders(gl, COVER, fragment)?;
        let block = buffer_of(gl, &[0.0f32, 1.0, 0.0, 1.0])?;
        gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(block))?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(pixel(gl, 0, 0)?, GREEN);
        Ok(())
    });
}

#[test]
fn copies_and_clears_change_only_their_range() {
    on_both(|gl| {
        let buffer = buffer_of(gl, &[1u16, 2, 3, 4, 5, 6])?;
        gl.copy_buffer_sub_data(buffer, buffer, 0, 8, 4)?;
        gl.clear_buffer_data(
            buffer,
            InternalFormat::R16Ui,
            Some((2, 4)),
            PixelFormat::RedInteger,
            PixelType::UnsignedByte,
            Some(&[9]),
        )?;
        assert_eq!(contents::<u16>(gl, buffer)?, [1, 9, 9, 4, 1, 2]);
        Ok(())
    });
}

#[test]
fn a_command_that_fails_changes_nothing() {
    on_both(|gl| {
        let buffer = buffer_of(gl, &[1u8, 2, 3, 4])?;
        assert_eq!(error_of(gl.buffer_sub_data(buffer, 2, &[9, 9, 9])), ErrorCode::InvalidValue);
        assert_eq!(error_of(gl.buffer_sub_data(buffer, usize::MAX, &[9])), ErrorCode::InvalidValue);
        assert_eq!(error_of(gl.copy_buffer_sub_data(buffer, buffer, 0, 1, 2)), ErrorCode::InvalidValue);
        assert_eq!(
            error_of(gl.buffer_data_size(buffer, usize::MAX / 2, BufferUsage::StaticDraw)),
            ErrorCode::OutOfMemory
        );
        assert_eq!(error_of(gl.buffer_storage(buffer, &[9], StorageFlags::MAP_COHERENT)), ErrorCode::InvalidValue);
        assert_eq!(contents::<u8>(gl, buffer)?, [1, 2, 3, 4]);
        Ok(())
    });
}

#[test]
fn only_the_compatibility_profile_takes_names_that_were_never_generated() {
    let invented = Buffer::from_name(4_000_000_000);
    on_both(|gl| {
        assert_eq!(error_of(gl.bind_buffer(BufferTarget::Array, invented)), ErrorCode::InvalidOperation);
        Ok(())
    });
    on_both_legacy(|gl| {
        gl.bind_buffer(BufferTarget::Array, invented)?;
        assert!(gl.is_buffer(invented.unwrap()));
        Ok(())
    });
}
