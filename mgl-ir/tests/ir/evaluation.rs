//! Constant expressions, against values worked out from the GLSL specification.

use mgl_ir::Stage;

use crate::corpus::compile;

#[test]
fn constant_expressions_have_the_specified_values() {
    let cases = [
        ("int", "-7 / 2 + 7 % 4", "0"),
        ("int", "2147483647 + 1", "-2147483648"),
        ("ivec2", "ivec2(-8 >> 1, 0x80000000u >> 31)", "ivec2(-4, 1)"),
        ("uint", "uint(-1) / 2u", "2147483647u"),
        ("vec2", "mat2(1, 2, 3, 4) * vec2(1, 10)", "vec2(31.0, 42.0)"),
        ("vec2", "vec2(1, 10) * mat2(1, 2, 3, 4)", "vec2(21.0, 43.0)"),
        ("mat2", "inverse(mat2(1, 2, 3, 4))", "mat2(vec2(-2.0, 1.0), vec2(1.5, -0.5))"),
        ("vec3", "mat3(mat2(1, 2, 3, 4)) * vec3(1)", "vec3(4.0, 6.0, 1.0)"),
        ("vec2", "transpose(outerProduct(vec2(1, 2), vec3(3, 4, 5)))[1].xz", "vec2(6.0, 10.0)"),
        ("vec3", "vec3(mod(-1.0, 3.0), roundEven(2.5), smoothstep(0.0, 2.0, 1.0))", "vec3(2.0, 2.0, 0.5)"),
        ("vec3", "cross(vec3(1, 0, 0), vec3(0, 1, 0))", "vec3(0.0, 0.0, 1.0)"),
        ("uint", "packSnorm4x8(vec4(-1, 1, 0, -0.5))", "3221258113u"),
        ("vec2", "unpackHalf2x16(0xc0003c00u)", "vec2(1.0, -2.0)"),
        ("ivec4", "ivec4(findMSB(-1), findMSB(-9), findLSB(8), bitfieldExtract(0xf0, 4, 4))", "ivec4(-1, 3, 3, -1)"),
        ("uvec2", "unpackDouble2x32(-2.0lf)", "uvec2(0u, 3221225472u)"),
        ("float", "ldexp(-0.5, -127)", "-0.0"),
    ];
    for (ty, expression, value) in cases {
        let dump = compile(Stage::Vertex, &format!("#version 450\nuniform {ty} x = {expression};")).dump();
        assert_eq!(dump.trim_end().split_once(" = ").map(|(_, value)| value), Some(value), "{expression}");
    }
}
