//! The changes that the backend makes to shaders.

use mgl_hal::*;

use super::rig::*;

#[test]
fn a_long_shader_branches_on_its_later_uniform_blocks() {
    check(Features::INDEXED_UNIFORM_BLOCKS, |rig| {
        let steps = "x = x * 1.5 - floor(x * 1.25) + a.v;".repeat(40);
        let fragment = format!(
            "layout(set = 0, binding = 0) uniform C {{ float c; }}; layout(location = 0) out vec4 color;
            layout(set = 1, binding = 0) uniform A {{ float v; }} a;
            layout(set = 1, binding = 1) uniform B {{ uint v; }} b[2];
            layout(set = 1, binding = 3) uniform D {{ uvec4 unused; uint v; }} d;
            void main() {{
                float x = gl_FragCoord.x + c;
                color = vec4(0, 0, 0, 1);
                if (b[1].v == 1u) {{ {steps} color.r = 1.0 + abs(x); }}
                if (d.v == 1u) {{ {steps} color.g = 1.0 + abs(x); }}
            }}"
        );
        let block = binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2);
        let blocks = [block, Binding { slot: 1, count: 2, is_array: true, ..block }, Binding { slot: 3, ..block }];
        rig.use_program(COVER, &fragment, &blocks);
        let [no, yes] = [0u32, 1].map(|word| range(rig.holding(bytemuck::cast_slice(&[word; 8])), 0, 32));
        for (bound, expected) in [([no, no, yes, no], RED), ([no, yes, no, yes], GREEN)] {
            rig.state.uniform_blocks[..4].copy_from_slice(&bound);
            assert_eq!(rig.drawn(), expected);
        }
    });
}

#[test]
fn an_output_keeps_its_bits_in_a_target_of_another_kind_and_needs_no_target() {
    check(ANY, |rig| {
        let fragment = "layout(location = 0) out ivec4 color; layout(location = 1) out vec2 unused;
            void paint() { color.xy = ivec2(1, 2); unused.y = 1.0; }
            void main() { paint(); color.zw = ivec2(3, 4); gl_FragDepth = 0.5; if (gl_FragCoord.x < 1.0) return; color.w = 5; }";
        rig.use_program(COVER, fragment, &[]);
        let format = Format::Rgba8Uint;
        rig.target = rig.device.create_texture(&texture_desc(format)).unwrap();
        rig.state.targets.colors[0] = Target { format, ..target(rig.target) };
        rig.draw();
        assert_eq!(rig.bottom_row()[..2], [[1, 2, 3, 4], [1, 2, 3, 5]]);
    });
}

#[test]
fn each_draw_sees_its_own_constants_whether_or_not_they_are_pushed() {
    let reading = |index: &str| {
        format!(
            "layout(set = 0, binding = 0) uniform C {{ uvec4 words[1]; }}; layout(location = 0) out vec4 color;
            void main() {{ color = unpackUnorm4x8(words[0][{index}]); }}"
        )
    };
    check(ANY, |rig| {
        let programs = [("0", true), ("int(gl_FragCoord.w) - 1", false)].map(|(index, is_literal)| {
            rig.use_program(COVER, &reading(index), &[]);
            let shared = &rig.host.device.0;
            let is_pushed = shared.programs.get(rig.state.program.unwrap()).unwrap().pushes_constants;
            assert_eq!(is_pushed, is_literal && shared.gpu.tuning.pushed_bytes > 0);
            rig.state.program
        });
        let colors = [RED, GREEN, BLUE, RED];
        for order in [[0, 0, 1, 0], [1, 0, 1, 1]] {
            rig.clear(NOTHING);
            for (x, (program, color)) in (0..).zip(order.into_iter().zip(colors)) {
                rig.state.program = programs[program];
                rig.set_color(color);
                rig.draw_pixel(x);
            }
            assert_eq!(rig.bottom_row(), colors);
        }
    });
}

#[test]
fn a_rectangle_whose_colour_is_only_constants_gets_them_exactly() {
    let rectangle = "void main() {
        int corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex];
        gl_Position = vec4(vec2(corner & 1, corner >> 1) * 2.0 - 1.0, 0.5, 1);
    }";
    let bodies = [
        "color = vec4(second, first);",
        "color = vec4(second, first); if (gl_HelperInvocation) return; color.a *= first.y;",
    ];
    check(ANY, |rig| {
        for body in bodies {
            let fragment = format!(
                "layout(set = 0, binding = 0) uniform C {{ vec2 first, second; }}; layout(location = 0) out vec4 color;
                layout(location = 1) out vec4 no_target; void main() {{ {body} }}"
            );
            rig.clear(NOTHING);
            rig.use_program(rectangle, &fragment, &[]);
            rig.constants = [0.0, 1.0, 0.25, 0.125].map(f32::to_bits);
            rig.try_draw(0, 6).unwrap();
            assert_eq!(rig.color(), [64, 32, 0, 255]);
        }
    });
}
