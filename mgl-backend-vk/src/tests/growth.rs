//! Work that is repeated leaves no more objects behind.

use std::sync::Arc;

use mgl_hal::*;

use super::rig::*;

/// Each Vulkan object and each allocation holds the device.
fn objects(rig: &Rig) -> usize {
    Arc::strong_count(&rig.host.device.0.gpu)
}

/// Draws with new objects, and destroys them.
fn draw_and_destroy(rig: &mut Rig) {
    let texture = rig.texture(GREEN);
    rig.use_sampling(texture);
    assert_eq!(rig.drawn(), GREEN);
    rig.device.destroy_view(rig.state.textures[0].view.unwrap());
    rig.device.destroy_sampler(rig.state.textures[0].sampler.unwrap());
    rig.device.destroy_texture(texture);
    rig.device.destroy_program(rig.state.program.unwrap());
}

#[test]
fn a_queue_takes_its_objects_with_it() {
    let validated = Validated::open(Setup::Baseline, NativeDisplay::default());
    let idle = validated.rig();
    let after_queues = |count| {
        for _ in 0..count {
            let mut rig = validated.rig();
            draw_and_destroy(&mut rig);
            rig.device.destroy_texture(rig.target);
        }
        objects(&idle)
    };
    assert_eq!(after_queues(2), after_queues(20));
    drop(idle);
    validated.close();
}

#[test]
fn what_a_burst_needed_is_freed_once_it_has_been_idle_for_long() {
    let validated = Validated::open(Setup::Baseline, NativeDisplay::default());
    let mut rig = validated.rig();
    let after_idling = |rig: &mut Rig| {
        for _ in 0..200 {
            rig.clear(RED);
            assert_eq!(rig.color(), RED);
        }
        objects(rig)
    };
    draw_and_destroy(&mut rig);
    let before = after_idling(&mut rig);
    (0..20).for_each(|_| draw_and_destroy(&mut rig));
    let buffer = rig.buffer(BufferUses::empty(), 1 << 20, &[1]);
    rig.queue.copy_buffer(&range(buffer, 0, 4), &at(buffer, 4)).unwrap();
    rig.queue.write_buffer(buffer, 0, &[0; 1 << 19], WriteMode::Ordered).unwrap();
    rig.device.destroy_buffer(buffer);
    assert!(objects(&rig) > before);
    assert_eq!(after_idling(&mut rig), before);
    validated.assert_silent();
}

#[test]
fn the_sets_of_destroyed_textures_serve_new_ones() {
    let validated = Validated::open(Setup::Baseline, NativeDisplay::default());
    let mut rig = validated.rig();
    let mut after = |count| {
        (0..count).for_each(|_| draw_and_destroy(&mut rig));
        objects(&rig)
    };
    assert_eq!(after(6), after(40));
    validated.assert_silent();
}
