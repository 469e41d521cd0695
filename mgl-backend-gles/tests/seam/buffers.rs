use mgl_hal::*;

use crate::rig::*;

#[test]
fn a_buffer_starts_as_zeros_and_takes_each_kind_of_write() {
    each_host(|rig| {
        let buffer = rig.device.create_buffer(&BufferDesc { size: 6, uses: BufferUses::FREQUENT_WRITES }).unwrap();
        rig.queue.write_buffer(buffer, 1, &[1], WriteMode::Ordered).unwrap();
        rig.queue.write_buffer(buffer, 3, &[2], WriteMode::Unsynchronized).unwrap();
        assert_eq!(rig.bytes(buffer, 6), [0, 1, 0, 2, 0, 0]);
        rig.queue.write_buffer(buffer, 0, &[7, 8], WriteMode::Discard).unwrap();
        rig.queue.copy_buffer(&range(buffer, 0, 2), &BufferOffset { buffer: Some(buffer), offset: 2 }).unwrap();
        assert_eq!(rig.bytes(buffer, 4), [7, 8, 7, 8]);
    });
}

#[test]
fn new_storage_of_any_size_has_zeros_around_its_first_write_and_nothing_of_a_dead_buffer() {
    each_host(|rig| {
        for size in [64, 64 << 10] {
            let dead = rig.holding(&vec![0xAA; size]);
            rig.device.destroy_buffer(dead);
            let desc = BufferDesc { size: size as u64, uses: BufferUses::empty() };
            let (buffer, mut expected) = (rig.device.create_buffer(&desc).unwrap(), vec![0; size]);
            rig.queue.write_buffer(buffer, 5, &[1, 2], WriteMode::Ordered).unwrap();
            expected[5..7].copy_from_slice(&[1, 2]);
            assert!(rig.bytes(buffer, size) == expected, "{size}");
        }
    });
}

#[test]
fn maps_are_aligned_and_keep_what_is_not_written() {
    each_host(|rig| {
        let mut kinds = vec![BufferUses::empty()];
        kinds.extend(rig.capabilities.has(Features::PERSISTENT_MAPS).then_some(BufferUses::PERSISTENT));
        for (uses, flags) in kinds.into_iter().flat_map(|it| [(it, MapFlags::READ), (it, MapFlags::EXPLICIT_FLUSH)]) {
            let buffer = rig.device.create_buffer(&BufferDesc { size: 4, uses }).unwrap();
            rig.queue.write_buffer(buffer, 0, &[1, 2, 3, 4], WriteMode::Ordered).unwrap();
            let address = rig.queue.map_buffer(&range(buffer, 1, 3), MapFlags::WRITE | flags).unwrap();
            assert_eq!(address.addr().get() % 64, 1);
            // SAFETY: three bytes are mapped.
            unsafe { address.add(1).write(9) };
            rig.queue.flush_mapped(&range(buffer, 2, 1)).unwrap();
            rig.queue.unmap_buffer(buffer).unwrap();
            assert_eq!(rig.bytes(buffer, 4), [1, 2, 9, 4]);
        }
    });
}

#[test]
fn a_write_comes_after_the_draws_before_it() {
    each_host(|rig| {
        let block = binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2);
        rig.shade("AT(1) layout(std140) uniform bound { uvec4 value; };", "vec4(value) / 255.", &[block]);
        let buffer = rig.holding(bytemuck::cast_slice(&[RED.map(u32::from); 2]));
        rig.state.uniform_blocks[0] = range(buffer, 0, 16);
        for mode in [WriteMode::Ordered, WriteMode::Discard] {
            rig.draw();
            rig.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&GREEN.map(u32::from)), mode).unwrap();
            assert_eq!(rig.color(), RED);
            rig.draw();
            assert_eq!(rig.color(), GREEN);
            rig.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&RED.map(u32::from)), mode).unwrap();
        }
    });
}

#[test]
fn the_host_waits_for_a_fragment_shader_that_uses_a_storage_block() {
    each_host(|rig| {
        if !rig.capabilities.has(Features::FRAGMENT_STORES) {
            return;
        }
        let block = binding(BindingKind::StorageBlock, Stage::Fragment, Dimension::D2);
        rig.shade("AT(0) buffer Block { uint step, sum; };", "vec4(atomicAdd(sum, step))", &[block]);
        let buffer = rig.holding(&[1, 0, 0, 0, 0, 0, 0, 0]);
        rig.state.storage_blocks[0] = range(buffer, 0, 8);
        rig.draw();
        rig.queue.write_buffer(buffer, 0, &[2], WriteMode::Ordered).unwrap();
        rig.draw();
        assert_eq!(rig.bytes(buffer, 8)[4], 3 * (SIZE * SIZE) as u8);
    });
}

#[test]
fn every_buffer_format_on_offer_can_be_sampled() {
    each_host(|rig| {
        let buffer = rig.holding(&[0x3C; 48]);
        for format in rig.formats(FormatUses::BUFFER_SAMPLE) {
            let prefix = match format.encoding() {
                Encoding::Uint => "u",
                Encoding::Sint => "i",
                _ => "",
            };
            let (texels, declaration) =
                (binding(BindingKind::Texture, Stage::Fragment, Dimension::D2), "samplerBuffer texels;");
            rig.shade(
                &format!("AT(0) uniform highp {prefix}{declaration}"),
                "vec4(float(texelFetch(texels, 1).r) > 0.)",
                &[texels],
            );
            rig.state.textures[0].view = Some(rig.device.create_buffer_view(&range(buffer, 0, 48), format).unwrap());
            assert_eq!(rig.drawn(), [255; 4], "{format:?}");
        }
    });
}

#[test]
fn constants_outlast_the_writes_that_are_staged_behind_them() {
    each_host(|rig| {
        rig.shade_constants(GREEN);
        let buffer = rig.buffer(BufferUses::empty(), 64 << 10, &[1]);
        for round in 1..24 {
            assert_eq!(rig.drawn(), GREEN);
            rig.queue.write_buffer(buffer, 1, &[round; 60 << 10], WriteMode::Ordered).unwrap();
            rig.queue.flush().unwrap();
            assert_eq!(rig.bytes(buffer, 2), [1, round]);
        }
    });
}
