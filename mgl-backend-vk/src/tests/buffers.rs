//! Writes, maps and sharing of buffers.

use mgl_hal::*;

use super::rig::*;

const COLORS: [[u8; 4]; 4] = [RED, GREEN, BLUE, [1, 2, 3, 4]];

/// A program that draws the first word of a new buffer.
fn use_block(rig: &mut Rig, uses: BufferUses, size: u64) -> Buffer {
    rig.use_program(COVER, BLOCK_COLOR, &[binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2)]);
    let buffer = rig.buffer(uses, size, &[]);
    rig.state.uniform_blocks[0] = range(buffer, 0, 16);
    buffer
}

fn write_through_map(rig: &mut Rig, range: BufferRange, flags: MapFlags, data: &[u8]) {
    let address = rig.queue.map_buffer(&range, flags | MapFlags::WRITE).unwrap();
    assert_eq!((address.addr().get() as u64 - range.offset) % 64, 0);
    // SAFETY: the map is at least this long.
    unsafe { address.as_ptr().copy_from(data.as_ptr(), data.len()) };
    if flags.contains(MapFlags::EXPLICIT_FLUSH) {
        rig.queue.flush_mapped(&BufferRange { size: data.len() as u64, ..range }).unwrap();
    }
    rig.queue.unmap_buffer(range.buffer.unwrap()).unwrap();
}

#[test]
fn new_buffers_are_zeros() {
    check(ANY, |rig| {
        let used = rig.buffer(BufferUses::empty(), 4096, &[7; 4096]);
        assert_eq!(rig.words(used, 1), [0x0707_0707]);
        rig.device.destroy_buffer(used);
        rig.queue.flush().unwrap();
        let buffer = rig.buffer(BufferUses::empty(), 4096, &[]);
        assert_eq!(rig.words(buffer, 1024), [0; 1024]);
    });
}

#[test]
fn each_draw_sees_the_write_before_it_and_none_waits() {
    // The size, the mode, and the passes that it takes.
    for (size, mode, passes) in
        [(64, WriteMode::Ordered, 1), (1 << 20, WriteMode::Discard, 1), (1 << 20, WriteMode::Ordered, 4)]
    {
        check(ANY, |rig| {
            let buffer = use_block(rig, BufferUses::empty(), size);
            rig.queue.write_buffer(buffer, 20, &[9; 4], WriteMode::Ordered).unwrap();
            for (x, color) in (0..).zip(COLORS) {
                rig.queue.write_buffer(buffer, 0, &color, mode).unwrap();
                rig.draw_pixel(x);
            }
            assert_eq!(rig.queue.counters().waits, 0);
            assert_eq!(rig.bottom_row(), COLORS);
            rig.assert_passes(passes);
            if mode == WriteMode::Ordered {
                assert_eq!(rig.words(buffer, 6)[5], 0x0909_0909);
            }
        });
    }
}

#[test]
fn a_write_to_most_of_a_large_busy_buffer_keeps_the_rest_and_the_pass() {
    const BYTES: u64 = 1 << 18;
    for is_mapped in [false, true] {
        check(ANY, |rig| {
            let buffer = use_block(rig, BufferUses::empty(), BYTES);
            rig.queue.write_buffer(buffer, 0, &[9; BYTES as usize], WriteMode::Ordered).unwrap();
            rig.state.uniform_blocks[0].offset = 256;
            for (x, color) in (0..).zip(COLORS) {
                let data = color.repeat(BYTES as usize / 6);
                match is_mapped {
                    true => write_through_map(rig, range(buffer, 256, BYTES - 256), MapFlags::empty(), &data),
                    false => rig.queue.write_buffer(buffer, 256, &data, WriteMode::Ordered).unwrap(),
                }
                rig.draw_pixel(x);
            }
            assert_eq!(rig.bottom_row(), COLORS);
            rig.assert_passes(1);
            let bytes = rig.bytes(buffer, BYTES as usize);
            assert_eq!([bytes[255], bytes[256], bytes[BYTES as usize - 1]], [9, COLORS[3][0], 9]);
        });
    }
}

#[test]
fn a_write_to_a_range_that_the_pass_has_not_bound_goes_in_front_of_it() {
    check(ANY, |rig| {
        let buffer = use_block(rig, BufferUses::PERSISTENT, 1 << 20);
        for (x, color) in (0..).zip(COLORS) {
            rig.queue.write_buffer(buffer, 256 * u64::from(x), &color, WriteMode::Ordered).unwrap();
            rig.state.uniform_blocks[0].offset = 256 * u64::from(x);
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), COLORS);
        rig.assert_passes(1);
    });
}

#[test]
fn maps_of_a_busy_buffer_leave_earlier_draws_alone() {
    for flags in
        [MapFlags::empty(), MapFlags::READ, MapFlags::DISCARD_RANGE, MapFlags::DISCARD_BUFFER, MapFlags::EXPLICIT_FLUSH]
    {
        for size in [64, 1 << 20] {
            check(ANY, |rig| {
                let buffer = use_block(rig, BufferUses::empty(), size);
                rig.queue.write_buffer(buffer, 0, &[5; 16], WriteMode::Ordered).unwrap();
                for (x, color) in (0..).zip(COLORS) {
                    write_through_map(rig, range(buffer, 0, 8), flags, &color);
                    rig.draw_pixel(x);
                }
                assert_eq!(rig.bottom_row(), COLORS, "{flags:?}");
                if !flags.intersects(MapFlags::DISCARD_RANGE | MapFlags::DISCARD_BUFFER) {
                    assert_eq!(rig.words(buffer, 3)[1..], [0x0505_0505; 2]);
                }
            });
        }
    }
}

#[test]
fn orphaning_holds_for_a_buffer_that_cannot_be_renamed() {
    check(ANY, |rig| {
        let buffer = use_block(rig, BufferUses::FREQUENT_WRITES, 64);
        rig.device.create_buffer_view(&range(buffer, 0, 64), Format::R32Uint).unwrap();
        for (x, color) in (0..).zip(COLORS) {
            rig.queue.write_buffer(buffer, 0, &[], WriteMode::Discard).unwrap();
            write_through_map(rig, range(buffer, 0, 4), MapFlags::UNSYNCHRONIZED | MapFlags::DISCARD_RANGE, &color);
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), COLORS);
    });
}

#[test]
fn a_persistent_map_shows_what_the_device_wrote_once_a_fence_has_signalled() {
    check(ANY, |rig| {
        let (source, buffer) = (rig.buffer(BufferUses::empty(), 4, &GREEN), rig.buffer(BufferUses::PERSISTENT, 8, &[]));
        let address = rig.queue.map_buffer(&range(buffer, 4, 4), MapFlags::READ).unwrap();
        rig.queue.copy_buffer(&range(source, 0, 4), &at(buffer, 4)).unwrap();
        let fence = rig.queue.fence().unwrap();
        assert!(rig.device.wait_fence(fence, u64::MAX).unwrap());
        // SAFETY: the map has four bytes.
        assert_eq!(unsafe { address.cast::<[u8; 4]>().read() }, GREEN);
    });
}

#[test]
fn another_queue_on_another_thread_writes_after_this_ones_draw() {
    check(ANY, |rig| {
        let buffer = use_block(rig, BufferUses::empty(), 16);
        for (x, color) in (0..).zip(COLORS) {
            let (drawn, device) = (rig.queue.fence().unwrap(), rig.device.clone());
            let written = std::thread::spawn(move || {
                let mut other = device.create_queue().unwrap();
                other.wait_for(drawn).unwrap();
                other.write_buffer(buffer, 0, &color, WriteMode::Discard).unwrap();
                other.fence().unwrap()
            });
            rig.queue.wait_for(written.join().unwrap()).unwrap();
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), COLORS);
    });
}

#[test]
fn streaming_stops_allocating() {
    check(ANY, |rig| {
        let buffer = use_block(rig, BufferUses::FREQUENT_WRITES, 16);
        let texture = rig.texture(RED);
        let frames = |rig: &mut Rig, count| {
            for _ in 0..count {
                for color in COLORS {
                    rig.queue.write_buffer(buffer, 0, &color, WriteMode::Discard).unwrap();
                    rig.draw();
                }
                rig.fill(texture, GREEN);
                assert_eq!(rig.bottom_row()[0], COLORS[3]);
            }
            rig.host.device.0.gpu.faults.allocations()
        };
        assert_eq!(frames(rig, 10), frames(rig, 150));
    });
}

#[test]
fn a_buffer_is_sampled_in_a_format_that_cannot_be_stored() {
    check(ANY, |rig| {
        let fragment =
            "layout(set = 2, binding = 0) uniform usamplerBuffer texels; layout(location = 0) out vec4 color;
            void main() { color = vec4(texelFetch(texels, 1)) / 255.0; }";
        rig.use_program(COVER, fragment, &[binding(BindingKind::Texture, Stage::Fragment, Dimension::Buffer)]);
        let buffer = rig.buffer(BufferUses::empty(), 4, &[1, 2, 3, 4]);
        rig.state.textures[0].view =
            Some(rig.device.create_buffer_view(&range(buffer, 0, 4), Format::Rg8Uint).unwrap());
        assert_eq!(rig.drawn(), [3, 4, 0, 1]);
    });
}

#[test]
fn more_blocks_than_can_move_are_each_read_at_their_own_offset() {
    check(ANY, |rig| {
        let declarations: String = (0..11)
            .map(|slot| format!("layout(set = 1, binding = {slot}) uniform B{slot} {{ uint v{slot}; }};"))
            .collect();
        let fragment = declarations
            + "layout(set = 0, binding = 0) uniform C { uint c; }; layout(location = 0) out vec4 color;
            void main() { color = vec4(c, v0, v7, v10) / 255.0; }";
        let block = binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2);
        rig.use_program(
            COVER,
            &fragment,
            &std::array::from_fn::<_, 11, _>(|slot| Binding { slot: slot as u32, ..block }),
        );
        let words: Vec<u32> = (0..12 * 64).map(|word| word / 64).collect();
        let buffer = rig.buffer(BufferUses::empty(), 12 * 256, bytemuck::cast_slice(&words));
        for shift in 0..2 {
            for slot in 0..11 {
                rig.state.uniform_blocks[usize::from(slot)] = range(buffer, 256 * u64::from(slot + shift), 16);
            }
            rig.constants[0] = 99;
            assert_eq!(rig.drawn(), [99, shift, 7 + shift, 10 + shift]);
        }
    });
}

#[test]
fn writes_to_part_of_a_small_buffer_end_no_pass_even_if_the_first_finds_it_busy() {
    check(ANY, |rig| {
        let buffer = use_block(rig, BufferUses::empty(), 64);
        rig.queue.write_buffer(buffer, 0, &[9; 64], WriteMode::Ordered).unwrap();
        rig.draw();
        rig.target = rig.texture(NOTHING);
        rig.state.targets.colors[0] = target(rig.target);
        rig.clear(NOTHING);
        for (x, color) in (0..).zip(COLORS) {
            rig.queue.write_buffer(buffer, 0, &color, WriteMode::Ordered).unwrap();
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), COLORS);
        rig.assert_passes(2);
    });
}
