use std::thread::scope;

use mgl_hal::*;

use crate::rig::*;

#[test]
fn two_queues_share_a_thread_and_a_program_but_not_its_constants() {
    each_host(|first| {
        let mut second = first.sibling();
        first.shade_constants(RED);
        (second.state.program, second.constants) = (first.state.program, GREEN.map(u32::from));
        first.draw(Changed::all());
        second.draw(Changed::all());
        first.draw(Changed::empty());
        assert_eq!([first.color(), second.color()], [RED, GREEN]);
    });
}

#[test]
fn a_queue_moves_between_threads_with_its_state() {
    each_host(|rig| {
        rig.shade_constants(GREEN);
        rig.draw(Changed::all());
        rig.queue.release_thread().unwrap();
        scope(|scope| {
            scope.spawn(|| {
                rig.clear(RED);
                rig.queue.release_thread().unwrap();
            });
        });
        assert_eq!(rig.color(), RED);
        rig.draw(Changed::empty());
        assert_eq!(rig.color(), GREEN);
    });
}

#[test]
fn another_thread_compiles_draws_and_hands_over_through_a_fence() {
    each_host(|rig| {
        let (mut other, device) = (rig.sibling(), rig.device.clone());
        let work = move || {
            other.shade_constants(GREEN);
            other.draw(Changed::all());
            (other.target, other.queue.fence().unwrap())
        };
        let fence;
        (rig.target, fence) = std::thread::spawn(work).join().unwrap();
        rig.queue.wait_for(fence).unwrap();
        assert_eq!(rig.color(), GREEN);
        assert!(std::thread::spawn(move || device.wait_fence(fence, u64::MAX)).join().unwrap().unwrap());
    });
}
