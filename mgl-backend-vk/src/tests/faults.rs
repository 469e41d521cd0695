//! Running out of memory at each allocation in turn, and losing the device.

use std::sync::atomic::Ordering::Relaxed;

use mgl_hal::*;

use super::rig::*;
use crate::gpu::Gpu;

/// Uses a little of everything, and gives the pixel that it drew.
fn frame(rig: &mut Rig) -> Result<[u8; 4]> {
    let fragment = "layout(set = 0, binding = 0) uniform C { uint constant; }; layout(set = 1, binding = 0) uniform B { uint value; };
        layout(set = 2, binding = 0) uniform sampler2D source; layout(location = 0) out vec4 color;
        void main() { color = unpackUnorm4x8(constant | value) + texelFetch(source, ivec2(0), 0); }";
    let bindings =
        [BindingKind::UniformBlock, BindingKind::Texture].map(|kind| binding(kind, Stage::Fragment, Dimension::D2));
    rig.state.program =
        Some(rig.try_program(&[(Stage::Vertex, COVER), (Stage::Fragment, fragment)], &bindings, &[])?);
    let texture = rig.device.create_texture(&texture_desc(Format::Rgba8Unorm))?;
    let buffer = rig.device.create_buffer(&BufferDesc { size: 16, uses: BufferUses::empty() })?;
    rig.queue.write_texture(&region(texture, [0; 3], [1; 3]), &packed(4, 1), &[1, 0, 0, 0])?;
    rig.state.textures[0].view = Some(rig.device.create_view(&view_desc(texture, Format::Rgba8Unorm))?);
    rig.state.textures[0].sampler = Some(rig.device.create_sampler(&SamplerDesc::default())?);
    rig.state.uniform_blocks[0] = range(buffer, 0, 16);
    rig.set_color([0, 2, 0, 0]);
    let query = rig.queue.create_query(QueryKind::AnySamples, 0)?;
    rig.queue.begin_query(query)?;
    rig.queue.clear(&rig.clear_desc(RED))?;
    for value in [9, 3] {
        rig.queue.write_buffer(buffer, 0, &[0, 0, value, 0], WriteMode::Discard)?;
        rig.try_draw(0, 3)?;
    }
    rig.queue.end_query(query)?;
    Ok(rig.try_texels(&whole(rig.target))?[0])
}

#[test]
fn each_allocation_may_fail_and_the_queue_goes_on() {
    [Setup::Newest, Setup::Awkward].into_iter().for_each(fail_each_allocation);
}

fn fail_each_allocation(setup: Setup) {
    let validated = Validated::open(setup, NativeDisplay::default());
    for number in 1.. {
        let faults = &validated.device.0.gpu.faults;
        let mut rig = validated.rig();
        faults.fail_allocation(number);
        let outcome = frame(&mut rig);
        faults.heal();
        assert_eq!(frame(&mut rig).unwrap(), [1, 2, 3, 0], "after allocation {number} failed");
        validated.assert_silent();
        match outcome {
            Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory),
            Ok(_) => {
                assert!(number > 10);
                break;
            }
        }
    }
    validated.close();
}

#[test]
fn a_texture_whose_first_contents_never_arrive_shows_no_others() {
    let validated = Validated::open(Setup::Baseline, NativeDisplay::default());
    for number in 1.. {
        let (mut rig, faults) = (validated.rig(), &validated.device.0.gpu.faults);
        let secret = rig.texture(RED);
        rig.texels(&whole(secret));
        rig.device.destroy_texture(secret);
        drop(rig.queue);
        rig.queue = rig.device.create_queue().unwrap();
        let texture = rig.device.create_texture(&texture_desc(Format::Rgba8Unorm)).unwrap();
        faults.fail_allocation(number);
        let written = rig.queue.write_texture(&whole(texture), &packed(4 * SIZE, SIZE), [GREEN; 16].as_flattened());
        let written = written.and_then(|()| rig.queue.flush());
        faults.heal();
        let expected = if written.is_ok() { GREEN } else { NOTHING };
        assert_eq!(rig.texels(&whole(texture)), [expected; 16], "after allocation {number} failed");
        if written.is_ok() {
            break;
        }
    }
    validated.close();
}

#[test]
fn one_sampler_too_many_is_out_of_memory_until_another_goes() {
    let limit = |gpu: &mut Gpu| gpu.capabilities.limits.samplers = 2;
    let validated = Validated::open_changed(Setup::Baseline, NativeDisplay::default(), limit);
    let rig = validated.rig();
    let create = || rig.device.create_sampler(&SamplerDesc::default()).map_err(|error| error.kind());
    let [first, _] = [create().unwrap(), create().unwrap()];
    assert_eq!(create(), Err(ErrorKind::OutOfMemory));
    rig.device.destroy_sampler(first);
    create().unwrap();
    validated.assert_silent();
}

#[test]
fn an_impossible_texture_is_out_of_memory() {
    check(ANY, |rig| {
        let limits = rig.capabilities.limits;
        let size = [limits.texture_size, limits.texture_size, limits.texture_layers];
        let desc = TextureDesc { dimension: Dimension::D2Array, size, ..texture_desc(Format::Rgba32Float) };
        assert_eq!(rig.device.create_texture(&desc).unwrap_err().kind(), ErrorKind::OutOfMemory);
    });
}

#[test]
fn a_lost_device_is_an_error_and_closes_cleanly() {
    let validated = Validated::open(Setup::Newest, NativeDisplay::default());
    let mut rig = validated.rig();
    validated.device.0.gpu.faults.lost.store(true, Relaxed);
    assert_eq!(frame(&mut rig).unwrap_err().kind(), ErrorKind::DeviceLost);
    drop(rig);
    validated.close();
}

#[test]
fn a_device_that_is_lost_while_it_works_fails_every_later_submission_and_keeps_no_batch() {
    let validated = Validated::open(Setup::Newest, NativeDisplay::default());
    let (mut rig, gpu) = (validated.rig(), &validated.device.0.gpu);
    rig.clear(RED);
    let fence = rig.queue.fence().unwrap();
    gpu.faults.lost.store(true, Relaxed);
    rig.clear(RED);
    assert_eq!(rig.queue.flush().unwrap_err().kind(), ErrorKind::DeviceLost);
    assert!(rig.device.wait_fence(fence, u64::MAX).unwrap());
    let mut allocations_after = |count| {
        for _ in 0..count {
            assert_eq!(rig.try_texels(&whole(rig.target)).unwrap_err().kind(), ErrorKind::DeviceLost);
        }
        std::sync::Arc::strong_count(gpu)
    };
    assert_eq!(allocations_after(2), allocations_after(20));
    drop(rig);
    validated.close();
}
