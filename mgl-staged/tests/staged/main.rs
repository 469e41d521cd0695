//! The stages as compute shaders, against the same stages of the Vulkan device.

mod pictures;
mod rig;

use mgl_hal::{Assembly, BufferOffset, IndexType, Topology, VertexAttribute, VertexFormat, VertexLayout};
use mgl_transpile::ShaderStage::{Geometry, TessControl, TessEvaluation, Vertex};
use rig::Rig;

const NUMBERED: &str = "out vec2 v; void main() { v = vec2(gl_VertexID, gl_InstanceID); }";

/// A triangle, turned to start at its least vertex; which comes first is the device's choice.
fn turned(mut primitive: Vec<[f32; 4]>) -> Vec<[f32; 4]> {
    let least = (0..primitive.len()).min_by_key(|&corner| primitive[corner][0] as i32).unwrap();
    primitive.rotate_left(least);
    primitive
}

#[test]
fn every_topology_is_assembled_as_the_device_does_it() {
    use Topology::*;
    let inputs: [(_, &[Topology]); 5] = [
        ("points", &[Points]),
        ("lines", &[Lines, LineStrip]),
        ("triangles", &[Triangles, TriangleStrip, TriangleFan]),
        ("lines_adjacency", &[LinesAdjacency, LineStripAdjacency]),
        ("triangles_adjacency", &[TrianglesAdjacency, TriangleStripAdjacency]),
    ];
    let indices: Vec<u16> = (0..40).map(|index| if [2, 15, 16].contains(&index) { u16::MAX } else { index }).collect();
    let mut rigs = Rig::both();
    for ((input, topologies), corners) in inputs.into_iter().zip([1, 2, 3, 4, 6]) {
        let geometry = format!(
            "layout({input}) in; layout(points, max_vertices = 6) out; in vec2 v[]; out vec4 r;
            void main() {{ for (int i = 0; i < v.length(); i++) {{ r = vec4(v[i], 0, 0); EmitVertex(); }} }}"
        );
        for rig in &mut rigs {
            rig.program(&[(Vertex, NUMBERED), (Geometry, &geometry)]);
            rig.state.index_buffer = rig.buffer(bytemuck::cast_slice(&indices));
        }
        for (&topology, restart) in topologies.iter().flat_map(|topology| [(topology, false), (topology, true)]) {
            let assembly = Assembly {
                topology,
                index_type: if restart { IndexType::U16 } else { IndexType::None },
                restart,
                captured: true,
            };
            let [native, staged] = rigs.each_mut().map(|rig| {
                let points = rig.capture(assembly, 40, 2, 1).concat();
                points.chunks(corners).map(|primitive| turned(primitive.into())).collect::<Vec<_>>()
            });
            assert!(!native.is_empty());
            assert_eq!(staged, native, "{assembly:?}");
        }
    }
}

#[test]
fn a_geometry_stage_has_invocations_strips_and_a_vertex_limit() {
    let geometry =
        "layout(points, invocations = 2) in; layout(triangle_strip, max_vertices = 7) out; in vec2 v[]; out vec4 r;
        void main() {
            for (int i = 0; i < int(v[0].x) * 3; i++) {
                r = vec4(i, gl_InvocationID, gl_PrimitiveIDIn, v[0].y);
                EmitVertex();
                if (i == 3) EndPrimitive();
            }
        }";
    let [native, staged] = Rig::both().map(|mut rig| {
        rig.program(&[(Vertex, NUMBERED), (Geometry, geometry)]);
        let mut triangles: Vec<_> = rig.capture(Assembly::default(), 4, 2, 3).into_iter().map(turned).collect();
        triangles.sort_by(|a, b| a.partial_cmp(b).unwrap());
        triangles
    });
    assert_eq!((native.len(), staged), (24, native));
}

#[test]
fn every_vertex_format_is_fetched_as_the_device_does_it() {
    let mut rigs = Rig::both();
    let bytes: Vec<u8> = (0..96u32).map(|index| (index * 149 + 17) as u8 & 0xbb).collect();
    for rig in &mut rigs {
        rig.program(&[(Vertex, "in vec4 a; out vec4 r; void main() { r = a; }")]);
        rig.state.vertex_buffers[0] = BufferOffset { buffer: rig.buffer(&bytes), offset: 4 };
    }
    let is_float = |format: &VertexFormat| format.conversion != mgl_hal::VertexConversion::Integer;
    for format in VertexFormat::all()
        .filter(is_float)
        .filter(|format| format.components != 2 && rigs[0].capabilities.fetches(*format))
        .collect::<Vec<_>>()
    {
        let mut layout = VertexLayout { locations: 1, buffer_count: 1, ..VertexLayout::default() };
        (layout.attributes[0], layout.strides[0]) = (VertexAttribute { format, offset: 4, buffer: 0 }, 20);
        let [native, staged] = rigs.each_mut().map(|rig| {
            rig.state.vertex_layout = layout;
            rig.capture(Assembly::default(), 4, 1, 1).concat().concat()
        });
        let agree =
            native.iter().zip(&staged).all(|(native, staged)| (native - staged).abs() <= 1e-6 * native.abs().max(1.0));
        assert!(agree && staged.len() == 16, "{format:?}: {staged:?}, not {native:?}");
    }
}

/// Tessellates one patch for each set of levels, and gives each patch's primitives.
fn tessellate(rig: &mut Rig, layout: &str, corners: usize) -> Vec<Vec<Vec<[f32; 4]>>> {
    let control = "layout(vertices = 2) out; in vec2 v[]; out float number[];
        const float levels[42] = float[](1, 1, 1, 1, 1, 1,  2, 1, 1, 1, 1, 1,  1, 1, 1, 1, 4, 3,  3, 4, 5, 6, 5, 2,
            2.5, 7.2, 1.1, 3, 6.7, 4.1,  2, 0, 2, 2, 2, 2,  99, 9, 1, 2, 12, 1);
        void main() {
            number[gl_InvocationID] = v[0].x;
            barrier();
            int first = 6 * int(number[1 - gl_InvocationID]);
            for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = levels[first + i];
            gl_TessLevelInner = float[2](levels[first + 4], levels[first + 5]);
        }";
    let evaluation = format!(
        "layout({layout}) in; in float number[]; out vec4 r; void main() {{ r = vec4(gl_TessCoord.xy, number[1], 0); }}"
    );
    rig.state.raster.patch_vertices = 1;
    rig.program(&[(Vertex, NUMBERED), (TessControl, control), (TessEvaluation, &evaluation)]);
    let all = rig.capture(Assembly { topology: Topology::Patches, ..Assembly::default() }, 7, 1, corners);
    (0..7).map(|patch| all.iter().filter(|primitive| primitive[0][2] == patch as f32).cloned().collect()).collect()
}

#[test]
fn tessellation_makes_as_many_primitives_as_the_device_and_covers_the_domain() {
    let mut rigs = Rig::both();
    let cases = [
        ("triangles, equal_spacing", 3, 0.5),
        ("triangles, fractional_odd_spacing, cw", 3, -0.5),
        ("quads, fractional_even_spacing", 3, 1.0),
        ("quads, fractional_odd_spacing, cw", 3, -1.0),
        ("isolines, fractional_odd_spacing", 2, 0.0),
    ];
    for (layout, corners, whole) in cases {
        let [native, staged] = rigs.each_mut().map(|rig| tessellate(rig, layout, corners));
        assert_eq!(
            staged.iter().map(Vec::len).collect::<Vec<_>>(),
            native.iter().map(Vec::len).collect::<Vec<_>>(),
            "{layout}"
        );
        for patch in staged.iter().filter(|patch| corners == 3 && !patch.is_empty()) {
            let area = |t: &Vec<[f32; 4]>| {
                ((t[1][0] - t[0][0]) * (t[2][1] - t[0][1]) - (t[2][0] - t[0][0]) * (t[1][1] - t[0][1])) / 2.0
            };
            assert!(patch.iter().all(|triangle| area(triangle) * whole > -1e-6), "{layout}: {patch:?}");
            assert!((patch.iter().map(area).sum::<f32>() - whole).abs() < 1e-4, "{layout}: {patch:?}");
        }
    }
}

#[test]
fn equal_spacing_puts_points_where_the_device_does() {
    let mut rigs = Rig::both();
    for domain in ["triangles", "quads", "isolines"] {
        let [native, staged] =
            rigs.each_mut().map(|rig| tessellate(rig, &format!("{domain}, point_mode"), 1).concat().concat());
        let is_staged =
            |point: &[f32; 4]| staged.iter().any(|other| (0..3).all(|axis| (point[axis] - other[axis]).abs() < 1e-3));
        assert_eq!((staged.len(), native.iter().find(|point| !is_staged(point))), (native.len(), None), "{domain}");
    }
}

#[test]
fn a_long_record_reaches_the_next_stage_whole() {
    let vertex = "out vec4 v[12]; void main() { for (int i = 0; i < 12; i++) v[i] = vec4(i, gl_VertexID, 2 * i, 7); }";
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out; in vec4 v[][12]; out vec4 r;
        void main() { r = v[0][gl_PrimitiveIDIn]; EmitVertex(); }";
    let [_, mut rig] = Rig::both();
    rig.program(&[(Vertex, vertex), (Geometry, geometry)]);
    let expected: Vec<_> = (0..12u8).map(f32::from).map(|index| [index, index, 2.0 * index, 7.0]).collect();
    assert_eq!(rig.capture(Assembly::default(), 12, 1, 1).concat(), expected);
}
