use std::thread::scope;

use mgl_hal::*;

use crate::rig::*;

#[test]
fn two_queues_share_a_thread_and_a_program_but_not_its_constants() {
    each_host(|first| {
        let mut second = first.sibling();
        first.shade_constants(RED);
        (second.state.program, second.constants) = (first.state.program, GREEN.map(u32::from));
        first.draw();
        second.draw();
        first.draw();
        assert_eq!([first.color(), second.color()], [RED, GREEN]);
    });
}

#[test]
fn a_queue_moves_between_threads_with_its_state() {
    each_host(|rig| {
        rig.shade_constants(GREEN);
        rig.draw();
        rig.queue.release_thread().unwrap();
        scope(|scope| {
            scope.spawn(|| {
                rig.clear(RED);
                rig.queue.release_thread().unwrap();
            });
        });
        assert_eq!(rig.color(), RED);
        rig.draw();
        assert_eq!(rig.color(), GREEN);
    });
}

#[test]
fn another_thread_compiles_draws_and_hands_over_through_a_fence() {
    each_host(|rig| {
        let (mut other, device) = (rig.sibling(), rig.device.clone());
        let work = move || {
            other.shade_constants(GREEN);
            other.draw();
            (other.target, other.queue.fence().unwrap())
        };
        let fence;
        (rig.target, fence) = std::thread::spawn(work).join().unwrap();
        rig.queue.wait_for(fence).unwrap();
        assert_eq!(rig.color(), GREEN);
        assert!(std::thread::spawn(move || device.wait_fence(fence, u64::MAX)).join().unwrap().unwrap());
    });
}

#[test]
fn a_queue_goes_on_drawing_after_another_has_deleted_a_program_that_both_used() {
    each_host(|first| {
        let mut second = first.sibling();
        let [doomed, kept] = ["1, 0, 0, 1", "0, 1, 0, 1"].map(|color| {
            second.shade("", &format!("vec4({color})"), &[]);
            second.state.program
        });
        for rig in [&mut *first, &mut second] {
            for program in [doomed, kept] {
                rig.state.program = program;
                rig.draw();
            }
        }
        first.device.destroy_program(doomed.unwrap());
        for rig in [first, &mut second] {
            rig.queue.flush().unwrap();
            rig.clear(BLUE);
            assert_eq!(rig.drawn(), GREEN);
        }
    });
}

#[test]
fn a_new_queue_draws_after_a_program_from_a_worker_thread_is_deleted() {
    each_host(|rig| {
        rig.queue.release_thread().unwrap();
        scope(|scope| drop(scope.spawn(|| rig.shade_constants(RED))));
        let mut next = rig.sibling();
        next.shade_constants(GREEN);
        next.draw();
        assert_eq!(rig.drawn(), RED);
        rig.device.destroy_program(rig.state.program.unwrap());
        rig.queue.flush().unwrap();
        next.queue.flush().unwrap();
        next.clear(BLUE);
        assert_eq!(next.drawn(), GREEN);
    });
}

#[test]
fn a_queue_outlives_threads_that_end_without_letting_go() {
    each_host(|rig| {
        rig.queue.release_thread().unwrap();
        for color in [RED, GREEN, BLUE] {
            // Only a join waits for the thread's destructors.
            scope(|scope| scope.spawn(|| rig.clear(color)).join().unwrap());
            scope(|scope| scope.spawn(|| assert_eq!(rig.color(), color)).join().unwrap());
        }
    });
}

#[test]
fn a_queue_sees_a_buffer_that_another_has_orphaned_and_filled() {
    each_host(|rig| {
        let block = binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2);
        rig.shade("AT(1) layout(std140) uniform bound { uvec4 value; };", "vec4(value) / 255.", &[block]);
        let buffer = rig.holding(bytemuck::cast_slice(&[RED.map(u32::from); 2]));
        rig.state.uniform_blocks[0] = range(buffer, 0, 16);
        assert_eq!(rig.drawn(), RED);
        let mut other = rig.sibling();
        let write = move || {
            let green = GREEN.map(u32::from);
            other.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&green), WriteMode::Discard).unwrap();
            other.device.wait_fence(other.queue.fence().unwrap(), u64::MAX).unwrap()
        };
        assert!(std::thread::spawn(write).join().unwrap());
        assert_eq!(rig.drawn(), GREEN);
    });
}
