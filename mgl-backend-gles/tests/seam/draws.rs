use mgl_hal::*;

use crate::rig::*;

const ADD: BlendEquation = BlendEquation { source: BlendFactor::One, destination: BlendFactor::One, op: BlendOp::Add };

#[test]
fn each_draw_has_its_own_constants_even_when_their_ring_wraps() {
    each_host(|rig| {
        rig.shade_constants(RED);
        rig.state.scissors[0] = Rect { x: 0, y: 0, width: 1, height: 1 };
        rig.draw();
        (rig.constants, rig.state.scissors[0].x) = (GREEN.map(u32::from), 1);
        rig.draw();
        let update = Update { state: &rig.state, constants: rig.constants[..].into(), changed: Changed::CONSTANTS };
        let nothing = Draw { assembly: rig.assembly, instances: 1, base_instance: 0, ranges: Slice::default() };
        (0..140_000).for_each(|_| rig.queue.draw(&update, &nothing).unwrap());
        rig.state.scissors[0].x = 2;
        rig.draw();
        assert_eq!(rig.bottom_row(), [RED, GREEN, GREEN, NOTHING]);
    });
}

#[test]
fn a_clear_ignores_the_state_and_leaves_it_in_force() {
    each_host(|rig| {
        rig.shade_constants([255; 4]);
        (rig.state.blend.targets[0].write_mask, rig.state.scissors[0].width) = (1, 1);
        rig.draw();
        rig.clear(GREEN);
        rig.draw();
        assert_eq!(rig.bottom_row()[..2], [[255, 255, 0, 255], GREEN]);
        rig.state.raster.discard = true;
        rig.draw();
        rig.clear(RED);
        rig.draw();
        assert_eq!(rig.color(), RED);
    });
}

#[test]
fn fixed_state_decides_what_is_drawn() {
    fn stencil(state: &mut State, reference: u32) {
        state.depth_stencil.stencil_test = true;
        state.depth_stencil.faces =
            [StencilFace { compare: Compare::Equal, read_mask: 0xFF, ..StencilFace::default() }; 2];
        state.values.stencil_reference = [reference; 2];
    }
    fn depth(state: &mut State, compare: Compare) {
        (state.depth_stencil.depth_test, state.depth_stencil.depth_compare) = (true, compare);
    }
    type Case = (fn(&mut State), [u8; 4]);
    let cases: [Case; 9] = [
        (|state| state.raster.cull = Cull::Back, GREEN),
        (|state| state.raster.cull = Cull::Front, RED),
        (|state| (state.raster.cull, state.raster.front_is_clockwise) = (Cull::Back, true), RED),
        (|state| depth(state, Compare::Less), RED),
        (|state| depth(state, Compare::Greater), GREEN),
        (|state| stencil(state, 7), GREEN),
        (|state| stencil(state, 6), RED),
        (
            |state| state.blend.targets[0] = TargetBlend { enabled: true, write_mask: 15, color: ADD, alpha: ADD },
            [255, 255, 0, 255],
        ),
        (|state| state.blend.targets[0].write_mask = 0, RED),
    ];
    each_host(|rig| {
        rig.shade_constants(GREEN);
        let format = Format::Depth24Stencil8;
        rig.state.targets.depth_stencil =
            Target { format, ..target(rig.device.create_texture(&square(format)).unwrap()) };
        let plain = rig.state.clone();
        for (index, (change, expected)) in cases.into_iter().enumerate() {
            rig.state = plain.clone();
            change(&mut rig.state);
            rig.queue
                .clear(&Clear { aspects: format.aspects(), depth: 0.25, stencil: 7, ..rig.clear_desc(RED) })
                .unwrap();
            assert_eq!(rig.drawn(), expected, "case {index}");
        }
    });
}

#[test]
fn vertices_come_through_indices_restarts_and_a_stride_of_zero() {
    each_host(|rig| {
        let vertex = "layout(location = 0) in vec2 at; layout(location = 3) in vec4 tint; out vec4 shade;
            void main() { gl_Position = vec4(at, 0, 1); shade = tint; }";
        let stages = [
            (Stage::Vertex, vertex),
            (Stage::Fragment, "in vec4 shade; out vec4 color; void main() { color = shade; }"),
        ];
        rig.state.program = Some(rig.compile(&stages, ProgramLayout::default(), &[]).unwrap());
        let corners = rig.holding(bytemuck::cast_slice(&[-1f32, -1., 1., -1., -1., 1., 1., 1.]));
        let tints = rig.holding([RED, GREEN, RED, RED, RED].as_flattened());
        rig.state.index_buffer = Some(rig.holding(&[9, 0, 1, 2, 255, 1, 3, 2]));
        let layout = &mut rig.state.vertex_layout;
        (layout.locations, layout.buffer_count, layout.strides[0]) = (0b1001, 2, 8);
        layout.attributes[0].format.components = 2;
        let format =
            VertexFormat { ty: VertexType::U8, components: 4, conversion: VertexConversion::Normalized, bgra: false };
        layout.attributes[3] = VertexAttribute { format, offset: 0, buffer: 1 };
        rig.state.vertex_buffers[0].buffer = Some(corners);
        rig.state.vertex_buffers[1] = BufferOffset { buffer: Some(tints), offset: 4 };
        let run = |first, count| DrawRange { first, count, base_vertex: 0 };
        rig.assembly =
            Assembly { topology: Topology::TriangleStrip, index_type: IndexType::U8, restart: true, captured: false };
        for ranges in [&[run(1, 7)][..], &[run(1, 3), run(5, 3)]] {
            rig.clear(NOTHING);
            rig.draw_ranges(ranges).unwrap();
            assert_eq!(rig.color(), GREEN);
        }
    });
}

#[test]
fn only_captured_draws_are_recorded_and_counted() {
    each_host(|rig| {
        let vertex = "flat out int id; void main() { id = gl_VertexID; gl_Position = vec4(0); }";
        let outputs = ["id".into()];
        let layout = ProgramLayout { captures: true, feedback_outputs: outputs[..].into(), ..ProgramLayout::default() };
        rig.state.program =
            Some(rig.compile(&[(Stage::Vertex, vertex), (Stage::Fragment, "void main() {}")], layout, &[]).unwrap());
        let (mut feedback, buffer) = (Feedback::default(), rig.holding(&[0; 16]));
        feedback.buffers[0] = range(buffer, 4, 12);
        let query = rig.queue.create_query(QueryKind::PrimitivesWritten, 0).unwrap();
        rig.queue.set_feedback(&feedback).unwrap();
        rig.queue.begin_query(query).unwrap();
        for (first, captured) in [(5, true), (6, false), (7, true)] {
            rig.assembly = Assembly { captured, ..Assembly::default() };
            rig.try_draw(first, 1).unwrap();
        }
        rig.queue.end_query(query).unwrap();
        rig.queue.set_feedback(&Feedback::default()).unwrap();
        assert_eq!(rig.bytes(buffer, 16), bytemuck::cast_slice::<u32, u8>(&[0, 5, 7, 0]));
        assert_eq!(rig.queue.query_result(query, true).unwrap(), Some(2));
    });
}

#[test]
fn queries_overlap_and_pause() {
    each_host(|rig| {
        rig.shade_constants(RED);
        let [outer, inner] = [(); 2].map(|()| rig.queue.create_query(QueryKind::AnySamples, 0).unwrap());
        rig.queue.begin_query(outer).unwrap();
        rig.draw();
        rig.queue.begin_query(inner).unwrap();
        for _ in 0..40 {
            rig.queue.pause_queries(true).unwrap();
            rig.draw();
            rig.queue.pause_queries(false).unwrap();
        }
        rig.clear(GREEN);
        [outer, inner].into_iter().for_each(|query| rig.queue.end_query(query).unwrap());
        assert_eq!([outer, inner].map(|query| rig.queue.query_result(query, true).unwrap()), [Some(1), Some(0)]);
    });
}

#[test]
fn a_dispatch_stores_the_arguments_of_an_indirect_draw() {
    each_host(|rig| {
        if !rig.capabilities.has(Features::COMPUTE) {
            return;
        }
        let code =
            "layout(local_size_x = 1) in; AT(0) buffer Out { uvec4 words; }; void main() { words = mgl_constants[0]; }";
        let bindings = [binding(BindingKind::StorageBlock, Stage::Compute, Dimension::D2)];
        let layout = ProgramLayout { bindings: bindings[..].into(), ..ProgramLayout::default() };
        rig.state.program = Some(rig.compile(&[(Stage::Compute, code)], layout, &[]).unwrap());
        let buffer = rig.holding(&[0; 16]);
        rig.state.storage_blocks[0] = range(buffer, 0, 16);
        rig.constants = [3, 1, 0, 0];
        rig.dispatch([1; 3]);
        rig.queue.barrier(Barriers::GEOMETRY).unwrap();
        rig.shade("", "vec4(0, 1, 0, 1)", &[]);
        let (assembly, count) = (rig.assembly, BufferOffset::default());
        let draw = IndirectDraw { assembly, arguments: at(buffer, 0), stride: 16, draws: 1, count };
        rig.submit(|queue, update| queue.draw_indirect(update, &draw)).unwrap();
        assert_eq!(rig.color(), GREEN);
    });
}

#[test]
fn a_program_comes_back_from_its_binary_and_a_foreign_one_is_compiled_again() {
    each_host(|rig| {
        let stages =
            [(Stage::Vertex, COVER), (Stage::Fragment, "out vec4 color; void main() { color = vec4(0, 1, 0, 1); }")];
        let program = rig.compile(&stages, ProgramLayout::default(), &[]).unwrap();
        let binary = rig.device.export_program(program).unwrap();
        assert_eq!(rig.device.export_program(program).unwrap(), b"");
        for (cached, is_used) in [(&binary[..], true), (b"foreign", false)] {
            let program = rig.compile(&stages, ProgramLayout::default(), cached).unwrap();
            // A host may have no binaries at all.
            assert_eq!(rig.device.export_program(program).unwrap().is_empty(), is_used || binary.is_empty());
            rig.state.program = Some(program);
            rig.clear(RED);
            assert_eq!(rig.drawn(), GREEN);
        }
    });
}

#[test]
fn a_shader_that_the_driver_refuses_is_named_with_its_log() {
    each_host(|rig| {
        let stages = [(Stage::Vertex, COVER), (Stage::Fragment, "void main() { nonsense; }")];
        let message = rig.compile(&stages, ProgramLayout::default(), &[]).unwrap_err().to_string();
        assert!(message.contains("Fragment") && message.contains("nonsense"), "{message}");
        take_errors();
    });
}

#[test]
fn a_dispatch_samples_what_was_cleared_before_it() {
    each_host(|rig| {
        if !rig.capabilities.has(Features::COMPUTE) {
            return;
        }
        let code = "layout(local_size_x = 1) in; AT(0) buffer Out { uint word; }; AT(0) uniform sampler2D bound;
            void main() { word = packUnorm4x8(texelFetch(bound, ivec2(0), 0)); }";
        let bindings =
            [BindingKind::StorageBlock, BindingKind::Texture].map(|kind| binding(kind, Stage::Compute, Dimension::D2));
        let layout = ProgramLayout { bindings: bindings[..].into(), ..ProgramLayout::default() };
        rig.state.program = Some(rig.compile(&[(Stage::Compute, code)], layout, &[]).unwrap());
        let buffer = rig.holding(&[0; 4]);
        (rig.state.storage_blocks[0], rig.state.textures[0]) = (range(buffer, 0, 4), rig.sampled(rig.target));
        for color in [RED, GREEN, BLUE] {
            rig.clear(color);
            rig.dispatch([1; 3]);
            assert_eq!(rig.bytes(buffer, 4), color);
        }
    });
}

#[test]
fn indices_and_indirect_commands_that_leave_their_buffers_read_nothing_else() {
    each_host(|rig| {
        let vertex = "layout(location = 0) in vec4 tint; flat out vec4 shade;
            void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4.; shade = tint; }";
        let fragment = "flat in vec4 shade; out vec4 color; void main() { color = vec4(shade.rgb, 1); }";
        let stages = [(Stage::Vertex, vertex), (Stage::Fragment, fragment)];
        rig.state.program = Some(rig.compile(&stages, ProgramLayout::default(), &[]).unwrap());
        let [before, own, after] = [RED, GREEN, RED].map(|color| rig.holding(&color.repeat(64)));
        let layout = &mut rig.state.vertex_layout;
        (layout.locations, layout.buffer_count, layout.strides[0]) = (1, 1, 4);
        layout.attributes[0].format =
            VertexFormat { ty: VertexType::U8, components: 4, conversion: VertexConversion::Normalized, bgra: false };
        rig.state.vertex_buffers[0] = at(own, 0);
        rig.assembly = Assembly { index_type: IndexType::U32, ..Assembly::default() };
        for index in [64u32, 100, 1 << 30, u32::MAX - 1] {
            rig.state.index_buffer = Some(rig.holding(&index.to_ne_bytes()));
            rig.try_draw(0, 1).unwrap();
            if rig.capabilities.has(Features::DRAW_INDIRECT) {
                let arguments = at(rig.holding(bytemuck::cast_slice(&[1, 1, index, index, 0])), 0);
                let (assembly, count) = (rig.assembly, BufferOffset::default());
                let draw = IndirectDraw { assembly, arguments, stride: 20, draws: 1, count };
                rig.submit(|queue, update| queue.draw_indirect(update, &draw)).unwrap();
            }
            assert_eq!(rig.color()[0], 0, "{index}");
        }
        [before, after].into_iter().for_each(|buffer| rig.device.destroy_buffer(buffer));
    });
}

/// Uses a program that adds an expression to the red of the pixel that each vertex's number names.
fn add_at_points(rig: &mut Rig, red: &str) {
    let vertex = "void main() { gl_Position = vec4(float(gl_VertexID) / 2. - .75, -.75, 0, 1); gl_PointSize = 1.; }";
    let fragment = format!("out vec4 color; void main() {{ color = vec4({red}, 0, 0, 0) / 255.; }}");
    let layout = ProgramLayout { color_outputs: 1, ..ProgramLayout::default() };
    rig.state.program =
        Some(rig.compile(&[(Stage::Vertex, vertex), (Stage::Fragment, &fragment)], layout, &[]).unwrap());
    rig.state.blend.targets[0] = TargetBlend { enabled: true, write_mask: 15, color: ADD, alpha: ADD };
    rig.assembly = Assembly::default();
}

fn reds(rig: &mut Rig) -> Vec<u8> {
    rig.bottom_row().iter().map(|texel| texel[0]).collect()
}

#[test]
fn draws_that_change_nothing_are_each_drawn_once_before_whatever_follows() {
    type Next = fn(&mut Rig);
    let cases: [(Next, [u8; 4]); 7] = [
        (|_| (), [100, 100, 100, 0]),
        (|rig| rig.clear(NOTHING), [0; 4]),
        (|rig| rig.queue.release_thread().unwrap(), [100, 100, 100, 0]),
        (|rig| rig.sibling().queue.flush().unwrap(), [100, 100, 100, 0]),
        (|rig| rig.draw_ranges(&[DrawRange { first: 2, count: 2, base_vertex: 0 }; 2]).unwrap(), [100, 100, 102, 2]),
        (
            |rig| {
                rig.constants[0] = 5;
                rig.try_draw(3, 1).unwrap();
            },
            [100, 100, 100, 5],
        ),
        (
            |rig| {
                let buffer = rig.state.index_buffer.unwrap();
                rig.queue.write_buffer(buffer, 0, &[3; 4], WriteMode::Ordered).unwrap();
            },
            [100, 100, 100, 0],
        ),
    ];
    each_host(|rig| {
        add_at_points(rig, "mgl_constants[0].x");
        for index_type in [IndexType::None, IndexType::U8] {
            for (index, (next, expected)) in cases.into_iter().enumerate() {
                rig.clear(NOTHING);
                (rig.assembly.index_type, rig.constants[0]) = (index_type, 1);
                rig.state.index_buffer = Some(rig.holding(&[0, 1, 2, 3]));
                (0..300).for_each(|draw| rig.try_draw(draw % 3, 1).unwrap());
                next(rig);
                assert_eq!(reds(rig), expected, "case {index} with {index_type:?}");
            }
        }
    });
}

#[test]
fn each_of_many_draws_numbers_its_primitives_from_zero() {
    each_host(|rig| {
        if rig.capabilities.language == ShaderLanguage::Essl320 && rig.capabilities.has(Features::GEOMETRY) {
            add_at_points(rig, "gl_PrimitiveID + 1");
            (0..4).for_each(|first| rig.try_draw(first, 1).unwrap());
            assert_eq!(reds(rig), [1; 4]);
        }
    });
}
