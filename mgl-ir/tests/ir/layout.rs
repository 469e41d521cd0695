//! Offsets in blocks, against the rules of GL 4.6 §7.6.2.2.

use mgl_ir::layout::{Layout, Rules};
use mgl_ir::{Stage, Type};

use crate::corpus::compile;

#[test]
fn members_lie_where_the_standard_layouts_say() {
    let cases: [(_, _, &[u32], _); 7] = [
        ("std140", "float a; vec3 b; float c; vec2 d", &[0, 16, 28, 32], 48),
        ("std140", "float a[2]; mat2 b; S c; bool d", &[0, 32, 64, 80], 96),
        ("std430", "float a[2]; mat2 b; S c; bool d", &[0, 8, 24, 28], 32),
        ("std430, row_major", "mat2x3 a; layout(column_major) mat2x3 b; float c", &[0, 32, 64], 80),
        ("std140", "float a; dvec3 b; double c", &[0, 32, 56], 64),
        ("std430", "layout(offset = 8) float a; layout(align = 64) float b; float c", &[8, 64, 68], 72),
        ("std430, align = 16", "float a; float b; vec3 c[]", &[0, 16, 32], 48),
    ];
    for (rules, members, offsets, size) in cases {
        let source = format!("#version 450\nstruct S {{ float x; }};\nlayout({rules}) buffer B {{ {members}; }};");
        let module = compile(Stage::Vertex, &source);
        let layout = Layout::of_block(&module[module.globals[0]]);
        let found: Vec<_> = layout.members().iter().map(|(offset, _)| *offset).collect();
        assert_eq!((&found[..], layout.size), (offsets, size), "{rules}: {members}");
    }
}

#[test]
fn an_overflowing_size_saturates() {
    let huge = Type::array(Type::array(Type::VEC4, 1 << 20), 1 << 20);
    assert_eq!(Layout::of(&huge, Rules::Std430, false).size, u32::MAX);
}
