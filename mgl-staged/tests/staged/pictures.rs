//! What staged draws rasterise.

use mgl_hal::{Cull, Topology};
use mgl_transpile::ShaderStage::{Fragment, Geometry, Vertex};
use mgl_transpile::{KeyFlags, PolygonMode, Reassembly, VariantKey};

use crate::rig::Rig;

/// A geometry stage emits one strip through the pixels `points`, numbering them from 1, into the layer of its primitive.
fn picture(strip: &str, points: &str, layers: u32, cull: Cull, reassembly: Option<Reassembly>) -> Vec<String> {
    let geometry = format!(
        "layout(points) in; layout({strip}, max_vertices = 4) out; flat out uint number;
        void main() {{
            vec2 points[] = vec2[]({points});
            for (int i = 0; i < points.length(); i++) {{
                gl_Position = vec4(points[i] / vec2(4, 2) - 1.0, 0, 1) * float(i + 1);
                gl_PointSize = 1.0;
                number = uint(i + 1 + 4 * gl_PrimitiveIDIn);
                gl_Layer = gl_PrimitiveIDIn;
                EmitVertex();
            }}
        }}"
    );
    let fragment = "flat in uint number; out uint color; void main() { color = number; }";
    let [_, mut rig] = Rig::both();
    let flags = KeyFlags::LAYERED | KeyFlags::POINTS | KeyFlags::PROGRAM_POINT_SIZE;
    (rig.state.raster.cull, rig.state.raster.first_vertex_provokes) = (cull, true);
    let sources = [(Vertex, "void main() {}"), (Geometry, geometry.as_str()), (Fragment, fragment)];
    rig.variant(&sources, VariantKey { flags, reassembly, ..VariantKey::default() });
    rig.picture(Topology::Points, layers)
}

#[test]
fn each_layer_gets_its_primitives_with_either_provoking_vertex() {
    let quad = "vec2(0, 0), vec2(4, 0), vec2(0, 2), vec2(4, 2)";
    let first = picture("triangle_strip", quad, 2, Cull::Back, None);
    assert_eq!(first[1..], ["........ ........", "1222.... 5666....", "1112.... 5556...."]);
    let last = picture("triangle_strip", quad, 1, Cull::Back, Some(Reassembly::default()));
    assert_eq!(last[2..], ["3444.... ........", "3334.... ........"]);
}

#[test]
fn the_edges_of_a_triangle_leave_its_inside_empty_and_are_culled_with_it() {
    let edges = |cull_front| {
        let how = Reassembly { mode: PolygonMode::Line, first_provokes: true, cull_front, ..Reassembly::default() };
        picture("triangle_strip", "vec2(0.5, 0.5), vec2(99.5, 0.5), vec2(0.5, 99.5)", 1, Cull::None, Some(how))
    };
    let rows = edges(false);
    assert_eq!([&rows[1][..8], &rows[3][1..7]], ["1.......", "111111"]);
    assert!(!edges(true).concat().contains('1'));
}
