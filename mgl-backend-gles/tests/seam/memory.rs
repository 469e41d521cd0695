//! What the backend itself takes from the heap, counted for each thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use mgl_hal::*;

use crate::rig::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static HEAP: Counting = Counting;

// SAFETY: every call is passed on as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(address, layout) }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    each_host(|rig| {
        let block = binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2);
        let texels = binding(BindingKind::Texture, Stage::Fragment, Dimension::D2);
        rig.shade(
            "AT(1) layout(std140) uniform bound { uvec4 value; }; AT(0) uniform sampler2D texels;",
            "vec4(value + mgl_constants[0]) + texture(texels, vec2(0))",
            &[block, Binding { name: "texels".into(), ..texels }],
        );
        let (buffers, texture) =
            ([32, 32 << 10].map(|size| rig.buffer(BufferUses::empty(), size, &[0])), rig.texture(RED));
        let (sampled, query) = (rig.sampled(texture), rig.queue.create_query(QueryKind::AnySamples, 0).unwrap());
        rig.state.textures[0] = sampled;
        let mut frame = || {
            let before = ALLOCATIONS.get();
            rig.clear(BLUE);
            rig.queue.begin_query(query).unwrap();
            for mode in [WriteMode::Discard, WriteMode::Ordered] {
                for buffer in buffers {
                    rig.queue.write_buffer(buffer, 0, &[0; 16], mode).unwrap();
                    rig.queue.write_texture(&whole(texture), &tight(4), &[0; 64]).unwrap();
                    (rig.state.uniform_blocks[0], rig.constants[0]) = (range(buffer, 0, 16), rig.constants[0] + 1);
                    rig.draw();
                }
            }
            rig.queue.end_query(query).unwrap();
            rig.queue.flush().unwrap();
            assert_eq!(rig.queue.query_result(query, true).unwrap(), Some(1));
            ALLOCATIONS.get() - before
        };
        assert_eq!([(); 4].map(|()| frame())[1..], [0; 3]);
    });
}

#[test]
fn a_device_and_its_queue_leave_nothing_behind() {
    let live_after_a_round = || {
        each_host(|rig| {
            rig.shade_constants(GREEN);
            assert_eq!(rig.drawn(), GREEN);
        });
        LIVE_BYTES.get()
    };
    live_after_a_round();
    assert_eq!(live_after_a_round(), live_after_a_round());
}
