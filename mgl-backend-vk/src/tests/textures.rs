//! Transfers of texels, and hazards between passes.

use mgl_hal::*;

use super::rig::*;

#[test]
fn every_format_starts_as_zeros_and_keeps_what_is_written() {
    check(ANY, |rig| {
        for format in rig.formats(FormatUses::READ | FormatUses::SAMPLE) {
            let desc = TextureDesc {
                size: [16, 16, 2],
                levels: 2,
                dimension: Dimension::D2Array,
                uses: TextureUses::SAMPLE,
                ..texture_desc(format)
            };
            let texture = rig.device.create_texture(&desc).unwrap();
            for aspects in format.aspects().iter() {
                let (blocks, bytes) = (8 / format.block_edge(), format.transfer_bytes(aspects));
                let layer =
                    |z, layers| TextureRegion { texture, level: 1, aspects, origin: [0, 0, z], size: [8, 8, layers] };
                // A zero in each fourth byte makes it valid depth too.
                let written: Vec<u8> =
                    (1..=blocks * blocks * bytes).map(|at| if at % 4 == 0 { 0 } else { at as u8 }).collect();
                rig.queue.write_texture(&layer(1, 1), &packed(blocks * bytes, blocks), &written).unwrap();
                let mut read = vec![9; 2 * written.len()];
                rig.queue.read_texture(&layer(0, 2), &packed(blocks * bytes, blocks), &mut read).unwrap();
                assert_eq!(read, [vec![0; written.len()], written].concat(), "{format:?} {aspects:?}");
            }
            rig.device.destroy_texture(texture);
        }
    });
}

#[test]
fn padding_between_rows_is_skipped_and_kept() {
    check(ANY, |rig| {
        let corner = region(rig.target, [1, 1, 0], [1, 2, 1]);
        rig.queue.write_texture(&corner, &packed(8, 2), [RED, BLUE, GREEN].as_flattened()).unwrap();
        let mut read = [[9; 4]; 4];
        rig.queue.read_texture(&corner, &packed(12, 2), read.as_flattened_mut()).unwrap();
        assert_eq!(read, [RED, [9; 4], [9; 4], GREEN]);
        let buffer = rig.buffer(BufferUses::empty(), 16, &[]);
        rig.queue.copy_texture_to_buffer(&corner, &packed(8, 2), &at(buffer, 4)).unwrap();
        rig.queue
            .copy_buffer_to_texture(&at(buffer, 0), &packed(16, 1), &region(rig.target, [0; 3], [SIZE, 1, 1]))
            .unwrap();
        assert_eq!(rig.bottom_row(), [NOTHING, RED, NOTHING, GREEN]);
    });
}

#[test]
fn an_upload_ends_the_pass_only_if_that_sampled_the_texture() {
    check(ANY, |rig| {
        let (first, second) = (rig.texture(RED), rig.texture(RED));
        rig.use_sampling(first);
        rig.draw_pixel(0);
        rig.fill(second, GREEN);
        rig.state.textures[0] = rig.sampled(second);
        rig.draw_pixel(1);
        rig.assert_passes(0);
        rig.fill(second, BLUE);
        rig.draw_pixel(2);
        assert_eq!(rig.bottom_row(), [RED, GREEN, BLUE, NOTHING]);
        rig.assert_passes(2);
    });
}

#[test]
fn overlapping_uploads_land_in_order() {
    check(ANY, |rig| {
        for (x, width, color) in [(0, 2, RED), (2, 2, GREEN), (1, 2, BLUE)] {
            rig.queue
                .write_texture(&region(rig.target, [x, 0, 0], [width, 1, 1]), &packed(8, 1), &color.repeat(2))
                .unwrap();
        }
        assert_eq!(rig.bottom_row(), [RED, BLUE, BLUE, GREEN]);
    });
}

#[test]
fn a_pass_samples_what_the_last_one_drew() {
    check(ANY, |rig| {
        let (screen, other) = (rig.target, rig.texture(RED));
        rig.use_sampling(other);
        for (x, color) in [(0, GREEN), (1, BLUE)] {
            rig.state.targets.colors[0] = target(other);
            rig.clear(color);
            rig.state.targets.colors[0] = target(screen);
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), [GREEN, BLUE, NOTHING, NOTHING]);
    });
}

#[test]
fn a_pass_samples_another_level_of_its_target() {
    check(ANY, |rig| {
        let texture = rig
            .device
            .create_texture(&TextureDesc { size: [8, 8, 1], levels: 2, ..texture_desc(Format::Rgba8Unorm) })
            .unwrap();
        rig.state.targets.colors[0] = target(texture);
        rig.clear(GREEN);
        rig.state.targets.colors[0].level = 1;
        rig.clear(RED);
        rig.use_sampling(texture);
        rig.draw_pixel(1);
        assert_eq!(rig.texels(&TextureRegion { level: 1, ..region(texture, [0; 3], [2, 1, 1]) }), [RED, GREEN]);
    });
}

#[test]
fn invalidation_spares_a_store_and_the_next_load() {
    check(ANY, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        rig.set_color(GREEN);
        rig.clear(RED);
        rig.queue.invalidate(&whole(rig.target)).unwrap();
        rig.queue.flush().unwrap();
        rig.queue.invalidate(&whole(rig.target)).unwrap();
        rig.draw();
        rig.queue.invalidate(&whole(rig.target)).unwrap();
        rig.draw();
        assert_eq!(rig.bottom_row(), [GREEN; 4]);
        let Counters { passes, loads, stores, .. } = rig.queue.counters();
        assert_eq!((passes, loads, stores), (2, 0, 1));
    });
}

#[test]
fn blits_mirror_scale_and_resolve() {
    check(ANY, |rig| {
        let screen = rig.target;
        let sampled =
            TextureDesc { dimension: Dimension::D2Multisample, samples: 4, ..texture_desc(Format::Rgba8Unorm) };
        let (sampled, resolved) = (rig.device.create_texture(&sampled).unwrap(), rig.texture(RED));
        (rig.state.targets.colors[0], rig.state.targets.samples) = (target(sampled), 4);
        rig.clear(GREEN);
        let mut blit = |source, destination, source_corners, destination_corners| {
            let (source, destination, aspects) = (target(source), target(destination), Aspects::COLOR);
            rig.queue
                .blit(&Blit {
                    source,
                    destination,
                    source_corners,
                    destination_corners,
                    aspects,
                    filter: Filter::Nearest,
                })
                .unwrap();
        };
        blit(sampled, resolved, [0, 0, 1, 1], [0, 0, 1, 1]);
        blit(resolved, screen, [0, 0, 2, 1], [4, 0, 0, 1]);
        assert_eq!(rig.bottom_row(), [RED, RED, GREEN, GREEN]);
    });
}

#[test]
fn a_slice_of_a_volume_is_a_target_and_is_copied_to_a_layer() {
    check(ANY, |rig| {
        let volume =
            TextureDesc { dimension: Dimension::D3, size: [SIZE, SIZE, 3], ..texture_desc(Format::Rgba8Unorm) };
        let volume = rig.device.create_texture(&volume).unwrap();
        rig.state.targets.colors[0] = Target { first_layer: 2, ..target(volume) };
        rig.clear(BLUE);
        for x in 0..3 {
            rig.queue.copy_texture(&region(volume, [0, 0, x], [1; 3]), &region(rig.target, [x, 0, 0], [1; 3])).unwrap();
        }
        assert_eq!(rig.bottom_row(), [NOTHING, NOTHING, BLUE, NOTHING]);
    });
}

#[test]
fn image_stores_are_sampled_after_a_barrier() {
    check(Features::FRAGMENT_STORES, |rig| {
        let desc = TextureDesc { uses: TextureUses::SAMPLE | TextureUses::STORAGE, ..texture_desc(Format::Rgba8Unorm) };
        let texture = rig.device.create_texture(&desc).unwrap();
        rig.state.images[0] =
            Some(rig.device.create_view(&ViewDesc { storage: true, ..view_desc(texture, Format::R32Uint) }).unwrap());
        let fragment =
            "layout(set = 3, binding = 128, r32ui) uniform uimage2D image; layout(location = 0) out vec4 color;
            void main() { color = vec4(0); imageStore(image, ivec2(gl_FragCoord.xy), uvec4(0xff00ff00u)); }";
        rig.use_program(COVER, fragment, &[binding(BindingKind::Image, Stage::Fragment, Dimension::D2)]);
        rig.draw();
        rig.queue.barrier(Barriers::SHADER).unwrap();
        rig.use_sampling(texture);
        rig.draw();
        assert_eq!(rig.bottom_row(), [GREEN; 4]);
    });
}

#[test]
fn clearing_several_targets_before_drawing_adds_no_pass() {
    check(ANY, |rig| {
        let textures = [rig.texture(RED), rig.texture(RED), rig.texture(RED), rig.target];
        for (texture, color) in textures.into_iter().zip([BLUE, GREEN, GREEN, BLUE]) {
            rig.state.targets.colors[0] = target(texture);
            rig.clear(color);
        }
        rig.use_sampling(textures[1]);
        for texture in [textures[0], textures[3]] {
            rig.state.targets.colors[0] = target(texture);
            rig.draw_pixel(1);
        }
        let rows = textures.map(|texture| rig.texels(&region(texture, [0; 3], [2, 1, 1])));
        assert_eq!(rows, [[BLUE, GREEN], [GREEN; 2], [GREEN; 2], [BLUE, GREEN]]);
        rig.assert_passes(2);
    });
}

#[test]
fn a_new_texture_is_zeros_to_another_queue_until_its_first_write_is_flushed() {
    check(ANY, |rig| {
        let secret = rig.texture(RED);
        rig.texels(&whole(secret));
        rig.device.destroy_texture(secret);
        drop(std::mem::replace(&mut rig.queue, rig.device.create_queue().unwrap()));
        let texture = rig.texture(GREEN);
        let mut writer = std::mem::replace(&mut rig.queue, rig.device.create_queue().unwrap());
        assert_eq!(rig.texels(&whole(texture)), [NOTHING; 16]);
        writer.flush().unwrap();
        assert_eq!(rig.texels(&whole(texture)), [GREEN; 16]);
    });
}

#[test]
fn many_small_uploads_to_two_textures_land_in_order() {
    check(ANY, |rig| {
        let desc = TextureDesc { size: [20, 20, 1], ..texture_desc(Format::Rgba8Unorm) };
        let textures = [(); 2].map(|()| rig.device.create_texture(&desc).unwrap());
        let (mut expected, mut random) = ([[NOTHING; 400]; 2], fastrand::Rng::with_seed(1));
        for step in 0..600 {
            let (which, at, color) = (step / 50 % 2, random.u32(..400), random.u32(..).to_le_bytes());
            rig.queue
                .write_texture(&region(textures[which], [at % 20, at / 20, 0], [1; 3]), &packed(4, 1), &color)
                .unwrap();
            expected[which][at as usize] = color;
        }
        assert_eq!(textures.map(|texture| rig.texels(&region(texture, [0; 3], desc.size))), expected);
    });
}

#[test]
fn draws_to_some_of_the_targets_of_a_pass_stay_in_it_until_they_sample_another() {
    check(Features::INDEPENDENT_BLEND, |rig| {
        let other = rig.texture(NOTHING);
        let both = "layout(set = 0, binding = 0) uniform C { uint value; }; layout(location = 0) out vec4 colors[2];
            void main() { colors[0] = colors[1] = unpackUnorm4x8(value); }";
        rig.use_program(COVER, both, &[]);
        for (x, color, has_other) in [(0, RED, true), (1, GREEN, false), (2, BLUE, true)] {
            rig.state.targets.colors[1] = if has_other { target(other) } else { Target::default() };
            rig.state.blend.targets[1].write_mask = if has_other { 15 } else { 0 };
            rig.set_color(color);
            rig.draw_pixel(x);
        }
        (rig.state.targets.colors[1], rig.state.blend.targets[1]) = Default::default();
        rig.queue.clear(&Clear { rect: Rect { x: 0, y: 0, width: 1, height: 1 }, ..rig.clear_desc(BLUE) }).unwrap();
        rig.assert_passes(0);
        rig.use_sampling(other);
        rig.draw_pixel(0);
        assert_eq!(rig.bottom_row(), [RED, GREEN, BLUE, NOTHING]);
        assert_eq!(rig.texels(&region(other, [0; 3], [SIZE, 1, 1])), [RED, NOTHING, BLUE, NOTHING]);
        rig.assert_passes(2);
        assert_eq!(
            rig.queue.counters().compiles,
            if rig.capabilities.has(Features::FULL_DYNAMIC_STATE) { 2 } else { 3 }
        );
    });
}

#[test]
fn a_clear_waits_across_full_batches_unless_its_texture_is_destroyed() {
    check(ANY, |rig| {
        let (screen, doomed, busy) = (rig.target, rig.texture(RED), rig.texture(RED));
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        for texture in [screen, doomed, busy] {
            rig.state.targets.colors[0] = target(texture);
            rig.clear(BLUE);
        }
        rig.device.destroy_texture(doomed);
        for shade in 0..600 {
            rig.set_color([shade as u8; 4]);
            rig.draw_pixel(0);
        }
        rig.state.targets.colors[0] = target(screen);
        rig.set_color(GREEN);
        rig.draw_pixel(0);
        assert_eq!(rig.bottom_row(), [GREEN, BLUE, BLUE, BLUE]);
        let Counters { passes, loads, .. } = rig.queue.counters();
        assert_eq!(loads, passes - 2);
    });
}
