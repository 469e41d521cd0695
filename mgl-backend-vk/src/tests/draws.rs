//! Passes, state and programs.

use mgl_hal::*;

use super::rig::*;

#[test]
fn a_clear_and_its_draws_are_one_pass_that_loads_nothing() {
    check(ANY, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        rig.clear(BLUE);
        for (x, color) in [(0, RED), (2, GREEN)] {
            rig.set_color(color);
            rig.draw_pixel(x);
        }
        rig.queue.clear(&Clear { rect: Rect { x: 3, y: 0, width: 1, height: 1 }, ..rig.clear_desc(RED) }).unwrap();
        assert_eq!(rig.bottom_row(), [RED, BLUE, GREEN, RED]);
        let Counters { passes, loads, compiles, .. } = rig.queue.counters();
        assert_eq!((passes, loads, compiles), (1, 0, 1));
    });
}

#[test]
fn row_zero_is_at_the_bottom_and_winding_is_measured_upwards() {
    check(ANY, |rig| {
        let lower_half =
            "void main() { gl_Position = vec4(vec2[](vec2(-9, 0), vec2(0, -9), vec2(9, 0))[gl_VertexIndex], 0, 1); }";
        rig.use_program(lower_half, CONSTANT_COLOR, &[]);
        rig.state.raster.cull = Cull::Back;
        for (clockwise, color) in [(false, GREEN), (true, RED)] {
            rig.state.raster.front_is_clockwise = clockwise;
            rig.set_color(color);
            rig.draw();
        }
        assert_eq!(rig.texels(&region(rig.target, [0; 3], [1, SIZE, 1])), [GREEN, GREEN, NOTHING, NOTHING]);
    });
}

#[test]
fn many_draws_all_land_across_batches() {
    check(ANY, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        let add = BlendEquation { source: BlendFactor::One, destination: BlendFactor::One, op: BlendOp::Add };
        rig.state.blend.targets[0] = TargetBlend { enabled: true, write_mask: 15, color: add, alpha: add };
        for index in 0..400 {
            rig.set_color(if index < 200 { [1, 0, 0, 0] } else { [0, index as u8 & 1, !index as u8 & 1, 0] });
            rig.draw();
        }
        assert_eq!(rig.bottom_row(), [[200, 100, 100, 0]; 4]);
    });
}

#[test]
fn depth_and_stencil_tests_follow_their_state() {
    check(ANY, |rig| {
        let formats = [Format::Depth24Stencil8, Format::Depth32FloatStencil8];
        let format = formats.into_iter().find(|&format| rig.capabilities.format(format).sample_counts != 0).unwrap();
        let texture = rig.device.create_texture(&texture_desc(format)).unwrap();
        rig.state.targets.depth_stencil = Target { format, ..target(texture) };
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        rig.set_color(GREEN);
        rig.queue.clear(&Clear { aspects: Aspects::DEPTH, depth: 0.75, ..rig.clear_desc(RED) }).unwrap();
        rig.queue.clear(&Clear { aspects: Aspects::STENCIL, stencil: 5, ..rig.clear_desc(RED) }).unwrap();
        let face = StencilFace {
            compare: Compare::Equal,
            pass: StencilOp::IncrementClamp,
            read_mask: 255,
            write_mask: 255,
            ..Default::default()
        };
        for (x, depth_compare, reference) in [(0, Compare::Less, 5), (1, Compare::Greater, 5), (2, Compare::Less, 4)] {
            rig.state.depth_stencil = DepthStencil {
                depth_test: true,
                depth_write: true,
                depth_compare,
                stencil_test: true,
                faces: [face; 2],
            };
            rig.state.values.stencil_reference = [reference; 2];
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), [GREEN, RED, RED, RED]);
        let mut stencil = [0; 4];
        let row = TextureRegion { aspects: Aspects::STENCIL, ..region(texture, [0; 3], [SIZE, 1, 1]) };
        rig.queue.read_texture(&row, &packed(SIZE, 1), &mut stencil).unwrap();
        assert_eq!(stencil, [6, 5, 5, 5]);
    });
}

#[test]
fn indexed_and_indirect_draws_fetch_their_vertices() {
    check(ANY, |rig| {
        let vertex = "layout(location = 1) in vec4 tint; layout(location = 0) out vec4 passed;
            void main() { passed = tint; gl_PointSize = 1.0; gl_Position = vec4((gl_VertexIndex + 0.5) / 2.0 - 1.0, -0.75, 0, 1); }";
        rig.use_program(
            vertex,
            "layout(location = 0) in vec4 passed; layout(location = 0) out vec4 color; void main() { color = passed; }",
            &[],
        );
        let format =
            VertexFormat { ty: VertexType::U8, components: 4, conversion: VertexConversion::Normalized, bgra: false };
        let layout = &mut rig.state.vertex_layout;
        (layout.locations, layout.buffer_count, layout.strides[0]) = (0b10, 1, 4);
        layout.attributes[1].format = format;
        rig.state.vertex_buffers[0] =
            at(rig.buffer(BufferUses::empty(), 20, [NOTHING, RED, GREEN, BLUE, GREEN].as_flattened()), 4);
        rig.state.index_buffer = Some(rig.buffer(BufferUses::empty(), 6, bytemuck::cast_slice(&[3u16, 2, 0])));
        let arguments = rig.buffer(BufferUses::empty(), 20, bytemuck::cast_slice(&[1u32, 1, 1, 0, 0]));
        rig.assembly = Assembly { topology: Topology::Points, index_type: IndexType::U16, ..Default::default() };
        rig.try_draw(0, 1).unwrap();
        rig.try_draw(2, 1).unwrap();
        let draw = IndirectDraw {
            assembly: rig.assembly,
            arguments: at(arguments, 0),
            stride: 20,
            draws: 1,
            count: Default::default(),
        };
        rig.submit(|queue, update| queue.draw_indirect(update, &draw)).unwrap();
        assert_eq!(rig.bottom_row(), [RED, NOTHING, BLUE, GREEN]);
    });
}

#[test]
fn draws_are_not_merged_under_a_shader_that_could_tell() {
    check(Features::DRAW_PARAMETERS, |rig| {
        let vertex =
            "void main() { gl_PointSize = 1.0; gl_Position = vec4((gl_DrawID + 0.5) / 2.0 - 1.0, -0.75, 0, 1); }";
        rig.use_program(vertex, CONSTANT_COLOR, &[]);
        rig.set_color(GREEN);
        rig.assembly.topology = Topology::Points;
        (0..3).for_each(|_| rig.try_draw(0, 1).unwrap());
        assert_eq!(rig.bottom_row(), [GREEN, NOTHING, NOTHING, NOTHING]);
    });
}

#[test]
fn a_dispatch_goes_in_front_of_a_pass_that_does_not_use_its_buffer() {
    check(ANY, |rig| {
        let source = "layout(local_size_x = 1) in; layout(set = 3, binding = 0) buffer B { uint total; };
            layout(set = 0, binding = 0) uniform C { uint value; }; void main() { atomicAdd(total, value); }";
        let storage = binding(BindingKind::StorageBlock, Stage::Compute, Dimension::D2);
        let compute = rig.try_program(&[(Stage::Compute, source)], &[storage], &[]).unwrap();
        let buffer = rig.buffer(BufferUses::empty(), 4, &[]);
        rig.state.storage_blocks[0] = range(buffer, 0, 4);
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        let graphics = rig.state.program;
        for x in 0..2 {
            rig.state.program = graphics;
            rig.set_color(GREEN);
            rig.draw_pixel(x);
            (rig.state.program, rig.constants[0]) = (Some(compute), 7);
            rig.dispatch([3, 1, 1]);
            rig.queue.barrier(Barriers::all()).unwrap();
        }
        assert_eq!(rig.words(buffer, 1), [42]);
        assert_eq!(rig.bottom_row(), [GREEN, GREEN, NOTHING, NOTHING]);
        rig.assert_passes(1);
    });
}

#[test]
fn an_exported_program_draws_without_compiling() {
    check(ANY, |rig| {
        let stages = [(Stage::Vertex, COVER), (Stage::Fragment, CONSTANT_COLOR)];
        let first = rig.try_program(&stages, &[], &[]).unwrap();
        rig.state.program = Some(first);
        rig.state.blend.targets[0].write_mask = 0b1010;
        rig.draw();
        let exported = rig.device.export_program(first).unwrap();
        assert!(rig.device.export_program(first).unwrap().is_empty());
        for (cached, compiles) in [(&exported[..], 1), (&exported[..60], 2), (&exported[1..], 3)] {
            let program = rig.try_program(&stages, &[], cached).unwrap();
            rig.state.program = Some(program);
            rig.set_color([255; 4]);
            rig.draw();
            assert_eq!(rig.queue.counters().compiles, compiles);
        }
        assert_eq!(rig.bottom_row(), [GREEN; 4]);
    });
}

#[test]
fn destroyed_objects_outlive_their_commands_even_if_their_slots_are_reused() {
    check(ANY, |rig| {
        for (x, color) in (0..).zip([RED, GREEN, BLUE, RED]) {
            let texture = rig.texture(color);
            rig.use_sampling(texture);
            rig.draw_pixel(x);
            rig.device.destroy_view(rig.state.textures[0].view.unwrap());
            rig.device.destroy_sampler(rig.state.textures[0].sampler.unwrap());
            rig.device.destroy_texture(texture);
            rig.device.destroy_program(rig.state.program.unwrap());
        }
        assert_eq!(rig.bottom_row(), [RED, GREEN, BLUE, RED]);
        rig.assert_passes(1);
    });
}

#[test]
fn depth_clamping_turns_clipping_off_between_draws() {
    check(Features::DEPTH_CLAMP, |rig| {
        rig.use_program(&COVER.replace("0.5", "2.0"), CONSTANT_COLOR, &[]);
        rig.set_color(GREEN);
        for x in 0..SIZE {
            rig.state.raster.depth_clamp = x % 2 == 1;
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), [NOTHING, GREEN, NOTHING, GREEN]);
    });
}

#[test]
fn small_draws_are_joined_in_order_whoever_wrote_their_indices() {
    // Triangle n has the colour n, and covers the pixel n % 4.
    let vertex = "layout(location = 0) flat out int number; void main() {
        number = gl_VertexIndex / 3; int corner = gl_VertexIndex % 3;
        gl_Position = vec4(vec2(number % 4 + (corner & 1) * 1.4, (corner >> 1) * 1.4) / 2.0 - 1.0, 0, 1); }";
    let fragment = "layout(location = 0) flat in int number; layout(location = 0) out vec4 color;
        void main() { color = vec4(number) / 255.0; }";
    let indices: Vec<u16> = (0..36).rev().collect();
    for is_copied in [false, true] {
        check(ANY, |rig| {
            rig.use_program(vertex, fragment, &[]);
            let source = rig.holding(bytemuck::cast_slice(&indices));
            let copy = rig.buffer(BufferUses::empty(), 72, &[]);
            rig.queue.copy_buffer(&range(source, 0, 72), &at(copy, 0)).unwrap();
            rig.state.index_buffer = Some(if is_copied { copy } else { source });
            let mut draw = |index_type, first, count, base_vertex| {
                rig.assembly.index_type = index_type;
                rig.draw_ranges(&[DrawRange { first, count, base_vertex }]).unwrap();
            };
            (0..12).for_each(|number| draw(IndexType::U16, 3 * number, 3, 60));
            (0..9).for_each(|number| draw(IndexType::None, 12 * number, 6, 0));
            draw(IndexType::U16, 9, 3, 0);
            assert_eq!(rig.bottom_row(), [8, 33, 22, 23].map(|number| [number; 4]));
        });
    }
}

#[test]
fn a_pass_that_does_not_test_depth_keeps_it() {
    check(ANY, |rig| {
        let format = Format::Depth16;
        let texture = rig.device.create_texture(&texture_desc(format)).unwrap();
        rig.state.targets.depth_stencil = Target { format, ..target(texture) };
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        rig.queue.clear(&Clear { aspects: Aspects::DEPTH, depth: 0.75, ..rig.clear_desc(RED) }).unwrap();
        for (x, depth_test) in [(0, false), (1, true)] {
            rig.queue.flush().unwrap();
            rig.state.depth_stencil = DepthStencil { depth_test, depth_compare: Compare::Less, ..Default::default() };
            rig.set_color(GREEN);
            rig.draw_pixel(x);
        }
        assert_eq!(rig.bottom_row(), [GREEN, GREEN, RED, RED]);
        if rig.host.device.0.gpu.skips_loads {
            assert_eq!(rig.queue.counters().loads, 3);
        }
    });
}

#[test]
fn each_draw_has_its_own_texture_whether_or_not_the_order_repeats() {
    check(ANY, |rig| {
        let textures = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]].map(|color| rig.texture(color));
        rig.use_sampling(textures[0]);
        let views = textures.map(|texture| rig.sampled(texture));
        let add = BlendEquation { source: BlendFactor::One, destination: BlendFactor::One, op: BlendOp::Add };
        rig.state.blend.targets[0] = TargetBlend { enabled: true, write_mask: 15, color: add, alpha: add };
        for index in [0, 1, 0, 1, 0, 2, 0, 2, 1, 0, 1, 0] {
            rig.state.textures[0] = views[index];
            rig.draw();
        }
        assert_eq!(rig.color(), [6, 4, 2, 0]);
    });
}
