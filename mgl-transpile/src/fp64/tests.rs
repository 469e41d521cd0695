//! The softened code runs in the interpreter, against the processor's doubles and against the code as it was.

use mgl_ir::{Constant, Interpreter, Module, Scalar, Stage, Type};

use super::values::soft_constant;
use super::{has_doubles, soften};

/// A shader that computes `r` from the globals `a` and `b`, before and after softening.
fn modules(result: &str, body: &str) -> [Module; 2] {
    let source = format!(
        "#version 450\ndouble a, b; {result} r;\nvoid swap(inout dvec2 v) {{ v = v.yx; }}\nvoid main() {{ {body}; }}"
    );
    let compiled = mgl_glsl::compile(Stage::Vertex, source.as_bytes(), &Default::default());
    let hard = compiled.module.unwrap_or_else(|| panic!("{body}: {}", compiled.log));
    let mut soft = hard.clone();
    soften(&mut soft);
    assert!(!soft.used_expressions().into_iter().any(|expr| has_doubles(soft.ty(expr))), "{body}");
    [hard, soft]
}

/// The words of `r`.
fn run(module: &Module, inputs: [f64; 2]) -> Vec<Scalar> {
    let find = |name: &str| *module.globals.iter().find(|&&id| &*module[id].name == name).unwrap();
    let mut interpreter = Interpreter::new(module);
    for (id, value) in ["a", "b"].map(find).into_iter().zip(inputs) {
        let value = Constant::from(Scalar::Double(value));
        interpreter.set(id, if module[id].ty == Type::DOUBLE { value } else { soft_constant(&value) });
    }
    interpreter.run().unwrap();
    soft_constant(&interpreter.get(find("r"))).values.to_vec()
}

fn doubles(words: &[Scalar]) -> Vec<f64> {
    words.chunks(2).map(|pair| f64::from_bits(pair[0].bits() | pair[1].bits() << 32)).collect()
}

/// Every pair of edge values, then seeded pairs of near and of unrelated magnitudes.
fn pairs() -> Vec<[f64; 2]> {
    let edges = [0.0, -0.0, 1.0, -2.5, 0.5, 5e-324, -3e-310, f64::MAX, f64::INFINITY, f64::NAN];
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state ^ state >> 29
    };
    let mut pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| [a, b])).collect();
    for round in 0..60 {
        let moderate = next() & !(0x7c0 << 52) | 0x400 << 52;
        pairs.push([moderate, moderate ^ next() >> round ^ next() << 63].map(f64::from_bits));
        pairs.push([next(), next()].map(f64::from_bits));
    }
    pairs
}

#[test]
fn arithmetic_is_exact_to_the_last_bit() {
    let formulas = [
        "a + b",
        "a - b",
        "a * b",
        "a / b",
        "sqrt(b)",
        "floor(b)",
        "ceil(b)",
        "trunc(b)",
        "roundEven(b)",
        "double(float(b))",
        "double(a < b)",
        "double(a >= b)",
        "double(a != b)",
        "ldexp(b, -1040)",
        "double(isinf(b))",
    ];
    for formula in formulas {
        let modules = modules("double", &format!("r = {formula}"));
        for inputs in pairs() {
            let [hard, soft] = modules.each_ref().map(|module| doubles(&run(module, inputs))[0]);
            assert!(
                hard.to_bits() == soft.to_bits() || hard.is_nan() && soft.is_nan(),
                "{formula} of {inputs:?}: {soft:e}, not {hard:e}"
            );
        }
    }
}

#[test]
fn vectors_matrices_and_functions_keep_their_meaning() {
    let setup = "dvec3 u = dvec3(a, b, 3), v = dvec3(1.5, a, -b); dmat3 m = dmat3(u, v, 2, 0, 1); int i = int(a)";
    let cases = [
        ("dvec3", "r = m * u + v * m - 2.0 * -u"),
        ("dmat2x3", "r = m * dmat2x3(m) + outerProduct(u, v.xy) + transpose(dmat3x2(m))"),
        ("dmat4", "r = inverse(dmat4(m) + a) * determinant(m)"),
        ("dmat2", "r = matrixCompMult(inverse(dmat2(u, b)), dmat2(b))"),
        ("dvec3", "r = cross(normalize(u), v) * length(v) + distance(u, v) + faceforward(u, v, u)"),
        ("dvec3", "r = reflect(u, v) + refract(normalize(u), normalize(v), 0.5)"),
        ("dvec3", "r = mix(u, v, 0.25) + mix(u, v, lessThan(u, v)) + smoothstep(-9.0, 9.0, u) + step(b, v)"),
        ("dvec3", "r = mod(u, b) + fract(v) + clamp(u, -1.0, 1.0) + sign(v) * abs(u) + inversesqrt(a)"),
        ("dvec3", "ivec3 e; dvec3 w; r = frexp(u, e) + modf(v, w); r += w * e"),
        ("dvec3", "r = u; r.zx = v.xy; swap(r.yz); r.zyx[i] = 7.0"),
        ("dvec4", "r = dvec4(ivec2(u), uint(a), bool(b)) + dvec4(vec3(v), u == v || m == dmat3(u, v, 2, 0, 1))"),
    ];
    for (result, body) in cases {
        let [hard, soft] =
            modules(result, &format!("{setup}; {body}")).map(|module| doubles(&run(&module, [2.25, -0.7])));
        let agree = hard.iter().zip(&soft).all(|(hard, soft)| (hard - soft).abs() < 1e-12);
        assert!(agree && hard.len() == soft.len(), "{body}: {soft:?}, not {hard:?}");
    }
}
