use mgl_hal::*;

use crate::rig::*;

fn sample(rig: &mut Rig, desc: &ViewDesc) -> [u8; 4] {
    let sampler =
        SamplerDesc { mag_filter: Filter::Linear, mipmapped: true, lod: [0.0, 9.0], ..SamplerDesc::default() };
    let (view, sampler) = (rig.device.create_view(desc).unwrap(), rig.device.create_sampler(&sampler).unwrap());
    rig.state.textures[0] = SampledView { view: Some(view), sampler: Some(sampler) };
    rig.drawn()
}

fn shade_sample(rig: &mut Rig) {
    rig.shade(
        "AT(0) uniform sampler2D bound;",
        "texture(bound, vec2(.5))",
        &[binding(BindingKind::Texture, Stage::Fragment, Dimension::D2)],
    );
}

#[test]
fn every_format_on_offer_is_written_and_read_back_exactly() {
    each_host(|rig| {
        for format in rig.formats(FormatUses::SAMPLE) {
            let (texture, aspects) = (rig.device.create_texture(&square(format)).unwrap(), format.aspects());
            let bytes = format.block_bytes();
            // As floats of any width, these bytes are normal numbers from 0 to 1.
            let data: Vec<u8> = (0..SIZE * SIZE * bytes).map(|index| 0x21 + (index % 23) as u8).collect();
            rig.queue.write_texture(&TextureRegion { aspects, ..whole(texture) }, &tight(bytes), &data).unwrap();
            if !rig.capabilities.format(format).uses.contains(FormatUses::READ) {
                continue;
            }
            for aspect in aspects {
                let size = format.transfer_bytes(aspect) as usize;
                let part = |texel: &[u8]| match (format, aspect == Aspects::DEPTH) {
                    (Format::Depth24, _) => vec![texel[0], texel[1], texel[2], 0],
                    (Format::Depth24Stencil8, true) => vec![texel[1], texel[2], texel[3], 0],
                    (Format::Depth32FloatStencil8, false) => vec![texel[4]],
                    _ => texel[..size].to_vec(),
                };
                let expected: Vec<u8> = data.chunks(bytes as usize).flat_map(part).collect();
                assert_eq!(
                    rig.read(&TextureRegion { aspects: aspect, ..whole(texture) }, size as u32),
                    expected,
                    "{format:?} {aspect:?}"
                );
            }
        }
    });
}

#[test]
fn every_target_format_takes_a_clear_at_its_highest_sample_count() {
    each_host(|rig| {
        for format in rig.formats(FormatUses::RENDER) {
            let samples = 1 << rig.capabilities.format(format).sample_counts.ilog2();
            let dimension = if samples > 1 { Dimension::D2Multisample } else { Dimension::D2 };
            let many = rig.device.create_texture(&TextureDesc { dimension, samples, ..square(format) }).unwrap();
            let many = Target { format, ..target(many) };
            let mut clear =
                Clear { rect: rig.state.scissors[0], aspects: format.aspects() - Aspects::COLOR, ..Clear::default() };
            clear.color_mask = clear.aspects.is_empty().into();
            *if clear.aspects.is_empty() { &mut clear.targets.colors[0] } else { &mut clear.targets.depth_stencil } =
                many;
            rig.queue.clear(&clear).unwrap_or_else(|error| panic!("{format:?}: {error}"));
        }
    });
}

#[test]
fn layers_of_each_shape_go_through_padded_memory_and_buffers() {
    each_host(|rig| {
        for dimension in [Dimension::D2Array, Dimension::D3, Dimension::Cube] {
            let texture = rig
                .device
                .create_texture(&TextureDesc { dimension, size: [4, 4, 6], ..square(Format::R8Uint) })
                .unwrap();
            let region = TextureRegion { origin: [1, 1, 2], size: [2, 2, 2], ..whole(texture) };
            let (layout, data) =
                (MemoryLayout { row_bytes: 3, layer_bytes: 9 }, [1, 2, 0, 3, 4, 0, 0, 0, 0, 5, 6, 0, 7, 8]);
            let [source, copy] =
                [data, [0; 14]].map(|data| BufferOffset { buffer: Some(rig.holding(&data)), offset: 0 });
            rig.queue.copy_buffer_to_texture(&source, &layout, &region).unwrap();
            rig.queue.copy_texture_to_buffer(&region, &layout, &copy).unwrap();
            assert_eq!(rig.bytes(copy.buffer.unwrap(), 14), data);
            let layer = rig.read(&TextureRegion { origin: [0, 0, 3], ..whole(texture) }, 1);
            assert_eq!(layer, [0, 0, 0, 0, 0, 5, 6, 0, 0, 7, 8, 0, 0, 0, 0, 0], "{dimension:?}");
        }
    });
}

#[test]
fn a_clear_reaches_every_layer_of_its_target_and_a_draw_the_first() {
    each_host(|rig| {
        let desc = TextureDesc { dimension: Dimension::D2Array, size: [SIZE, SIZE, 3], ..square(Format::Rgba8Unorm) };
        let texture = rig.device.create_texture(&desc).unwrap();
        rig.state.targets.colors[0] = Target { layered: true, ..target(texture) };
        rig.state.targets.layers = 3;
        rig.clear(RED);
        rig.shade_constants(GREEN);
        rig.draw();
        let texels = rig.read(&TextureRegion { size: desc.size, ..whole(texture) }, 4);
        assert_eq!(texels, [[GREEN; 16], [RED; 16], [RED; 16]].as_flattened().as_flattened());
    });
}

#[test]
fn views_pick_levels_and_swizzle_and_take_turns() {
    each_host(|rig| {
        let format = Format::Rgba8Unorm;
        let texture = rig.device.create_texture(&TextureDesc { levels: 2, ..square(format) }).unwrap();
        for (level, color) in [(0, RED), (1, GREEN)] {
            let region = TextureRegion { level, size: [SIZE >> level, SIZE >> level, 1], ..whole(texture) };
            rig.queue.write_texture(&region, &tight(4), [color; 16].as_flattened()).unwrap();
        }
        shade_sample(rig);
        let (plain, swizzle) =
            (view_desc(texture, format), [Swizzle::Zero, Swizzle::One, Swizzle::Red, Swizzle::Green]);
        assert_eq!(sample(rig, &ViewDesc { first_level: 1, ..plain }), GREEN);
        assert_eq!(sample(rig, &ViewDesc { swizzle, ..plain }), [0, 255, 255, 0]);
        assert_eq!(sample(rig, &ViewDesc { levels: 2, ..plain }), RED);
        // An upload borrows the unit.
        rig.queue.write_texture(&whole(rig.target), &tight(4), &[0; 64]).unwrap();
        rig.draw();
        assert_eq!(rig.color(), RED);
    });
}

#[test]
fn an_srgb_texture_is_seen_as_its_linear_twin() {
    each_host(|rig| {
        let texture = rig.device.create_texture(&square(Format::Rgba8Srgb)).unwrap();
        rig.queue.write_texture(&whole(texture), &tight(4), &[188; 64]).unwrap();
        shade_sample(rig);
        assert_eq!(sample(rig, &view_desc(texture, Format::Rgba8Srgb)), [128, 128, 128, 188]);
        if rig.capabilities.has(Features::SRGB_VIEWS) {
            assert_eq!(sample(rig, &view_desc(texture, Format::Rgba8Unorm)), [188; 4]);
            (rig.target, rig.state.targets.colors[0]) = (texture, target(texture));
            rig.shade_constants([50; 4]);
            assert_eq!(rig.drawn(), [50; 4]);
        }
    });
}

#[test]
fn a_blit_mirrors_within_one_image_and_resolves() {
    each_host(|rig| {
        rig.shade("", "gl_FragCoord.x < 1. ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 1)", &[]);
        let (one, format) = (rig.state.targets.colors[0], Format::Rgba8Unorm);
        let desc = TextureDesc { dimension: Dimension::D2Multisample, samples: 4, ..square(format) };
        let many = target(rig.device.create_texture(&desc).unwrap());
        (rig.state.targets.colors[0], rig.state.targets.samples) = (many, 4);
        rig.draw();
        let (corners, aspects, filter) = ([0, 0, SIZE, SIZE], Aspects::COLOR, Filter::Nearest);
        let resolve = Blit {
            source: many,
            destination: one,
            source_corners: corners,
            destination_corners: corners,
            aspects,
            filter,
        };
        rig.queue.blit(&resolve).unwrap();
        rig.queue
            .blit(&Blit { source: one, source_corners: [2, 0, 0, 1], destination_corners: [2, 0, 4, 1], ..resolve })
            .unwrap();
        assert_eq!(rig.bottom_row(), [RED, GREEN, GREEN, RED]);
    });
}

#[test]
fn a_copy_keeps_bits() {
    each_host(|rig| {
        for format in [Format::Rgba8Srgb, Format::Rg8Unorm, Format::R32Uint] {
            let [from, to] = [(); 2].map(|()| whole(rig.device.create_texture(&square(format)).unwrap()));
            let data: Vec<u8> = (0..(SIZE * SIZE * format.block_bytes()) as u8).map(|byte| byte * 3).collect();
            rig.queue.write_texture(&from, &tight(format.block_bytes()), &data).unwrap();
            rig.queue.copy_texture(&from, &to).unwrap();
            assert_eq!(rig.read(&to, format.block_bytes()), data, "{format:?}");
        }
    });
}

#[test]
fn an_image_reaches_a_level_that_a_view_left_out() {
    each_host(|rig| {
        if !rig.capabilities.has(Features::FRAGMENT_STORES) {
            return;
        }
        let format = Format::Rgba8Unorm;
        let texture = rig.device.create_texture(&TextureDesc { size: [8, 8, 1], levels: 2, ..square(format) }).unwrap();
        shade_sample(rig);
        assert_eq!(sample(rig, &view_desc(texture, format)), NOTHING);
        let store = "AT(0) layout(rgba8) writeonly uniform highp image2D image;
            vec4 store() { imageStore(image, ivec2(gl_FragCoord), vec4(0, 1, 0, 1)); return vec4(0); }";
        rig.shade(store, "store()", &[binding(BindingKind::Image, Stage::Fragment, Dimension::D2)]);
        rig.state.images[0] = Some(
            rig.device.create_view(&ViewDesc { first_level: 1, storage: true, ..view_desc(texture, format) }).unwrap(),
        );
        rig.draw();
        rig.queue.barrier(Barriers::TRANSFER).unwrap();
        assert_eq!(rig.read(&TextureRegion { level: 1, ..whole(texture) }, 4), [GREEN; 16].as_flattened());
    });
}

#[test]
fn a_target_that_takes_a_dead_ones_slot_is_not_mistaken_for_it() {
    each_host(|rig| {
        for shade in 0..20 {
            rig.device.destroy_texture(rig.target);
            rig.target = rig.device.create_texture(&square(Format::Rgba8Unorm)).unwrap();
            rig.state.targets.colors[0].texture = Some(rig.target);
            assert_eq!(rig.color(), NOTHING);
            rig.clear([shade; 4]);
            assert_eq!(rig.color(), [shade; 4]);
        }
    });
}

#[test]
fn one_upload_after_another_keeps_to_its_own_rows_and_its_memory() {
    each_host(|rig| {
        let texture = rig.device.create_texture(&square(Format::R8Uint)).unwrap();
        let mut write = |origin, row_bytes, data: &[u8]| {
            rig.queue.write_texture(&region(texture, origin, [2, 2, 1]), &packed(row_bytes, 2), data)
        };
        write([0, 0, 0], 2, &[1, 2, 3, 4]).unwrap();
        write([2, 0, 0], 3, &[5, 6, 0xEE, 7, 8]).unwrap();
        write([0, 2, 0], 2, &[9, 10, 11, 12]).unwrap();
        assert!(write([2, 2, 0], 3, &[1; 4]).is_err() && write([2, 2, 0], 1 << 26, &[1; 4]).is_err());
        assert_eq!(rig.read(&whole(texture), 1), [1, 2, 5, 6, 3, 4, 7, 8, 9, 10, 0, 0, 11, 12, 0, 0]);
    });
}

#[test]
fn what_is_written_after_an_invalidation_is_kept_by_the_next_pass() {
    each_host(|rig| {
        rig.queue.invalidate(&whole(rig.target)).unwrap();
        rig.fill(rig.target, RED);
        rig.shade_constants(GREEN);
        rig.draw_pixel(1);
        assert_eq!(rig.bottom_row(), [RED, GREEN, RED, RED]);
    });
}

#[test]
fn targets_that_are_larger_than_they_are_said_to_be_keep_the_rest() {
    each_host(|rig| {
        rig.clear(RED);
        (rig.state.targets.width, rig.state.scissors[0].width) = (2, 2);
        rig.shade_constants(GREEN);
        rig.draw();
        assert_eq!(rig.bottom_row(), [GREEN, GREEN, RED, RED]);
    });
}
