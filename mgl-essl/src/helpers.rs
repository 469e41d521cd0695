//! Functions that stand in for the built-ins that a version lacks, or that give their results through parameters.
//!
//! Each is a template over the type `$T` of its first operand; `$F`, `$I`, `$U` and `$B` are the float, signed, unsigned
//! and boolean types of that size. `mgl_NAME$N` calls another helper at the type `$U`.

use mgl_ir::{ScalarKind, Type};

use crate::{Version, Writer};

/// The name, the result and parameters, and the body.
type Template = (&'static str, &'static str, &'static str, &'static str);

const ANY_VERSION: &[Template] = &[
    ("highp", "$T", "$T x", "return x;"),
    ("fma", "$T", "$T a, $T b, $T c", "return a * b + c;"),
    ("modfFraction", "$T", "$T x", "$T whole; return modf(x, whole);"),
    ("carry", "$T", "$T x, $T y", "return ((x & y) | ((x | y) & ~(x + y))) >> 31;"),
    ("borrow", "$T", "$T x, $T y", "return ((~x & y) | (~(x ^ y) & (x - y))) >> 31;"),
];

const FROM_310: &[Template] = &[
    ("frexpMantissa", "$T", "$T x", "$I exponent; return frexp(x, exponent);"),
    ("frexpExponent", "$I", "$T x", "$I exponent; frexp(x, exponent); return exponent;"),
    ("multiplyHigh", "$T", "$T x, $T y", "$T high, low; umulExtended(x, y, high, low); return high;"),
    ("multiplyHighSigned", "$T", "$T x, $T y", "$T high, low; imulExtended(x, y, high, low); return high;"),
];

const ONLY_300: &[Template] = &[
    ("select", "$T", "$T x, $T y, $B a", "return $T($U(x) + $U(a) * ($U(y) - $U(x)));"),
    (
        "frexpMantissa",
        "$T",
        "$T x",
        "return mix(x, uintBitsToFloat(floatBitsToUint(x) & 0x807fffffu | 0x3f000000u), $B(floatBitsToUint(x) & 0x7f800000u));",
    ),
    ("frexpExponent", "$I", "$T x", "$I field = floatBitsToInt(x) >> 23 & 255; return (field - 126) * $I($B(field));"),
    (
        "ldexp",
        "$T",
        "$T x, $I e",
        "e = clamp(e, -252, 254); return x * intBitsToFloat((e >> 1) + 127 << 23) * intBitsToFloat(e - (e >> 1) + 127 << 23);",
    ),
    (
        "multiplyHigh",
        "$T",
        "$T x, $T y",
        "$T a = (x >> 16) * (y & 0xffffu) + ((x & 0xffffu) * (y & 0xffffu) >> 16), b = (x & 0xffffu) * (y >> 16) + (a & 0xffffu); \
         return (x >> 16) * (y >> 16) + (a >> 16) + (b >> 16);",
    ),
    (
        "multiplyHighSigned",
        "$T",
        "$T x, $T y",
        "return $T(mgl_multiplyHigh$N($U(x), $U(y))) - (x >> 31 & y) - (y >> 31 & x);",
    ),
    (
        "packUnorm4x8",
        "uint",
        "vec4 v",
        "uvec4 b = uvec4(round(clamp(v, 0.0, 1.0) * 255.0)); return b.x | b.y << 8 | b.z << 16 | b.w << 24;",
    ),
    (
        "packSnorm4x8",
        "uint",
        "vec4 v",
        "ivec4 b = ivec4(round(clamp(v, -1.0, 1.0) * 127.0)) & 255; return uint(b.x | b.y << 8 | b.z << 16 | b.w << 24);",
    ),
    ("unpackUnorm4x8", "vec4", "uint p", "return vec4(uvec4(p) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;"),
    ("unpackSnorm4x8", "vec4", "uint p", "return max(vec4(ivec4(p) << ivec4(24, 16, 8, 0) >> 24) / 127.0, -1.0);"),
    (
        "bitfieldExtract",
        "$T",
        "$T x, int offset, int bits",
        "return bits == 0 ? $T(0) : x << 32 - offset - bits >> 32 - bits;",
    ),
    (
        "bitfieldInsert",
        "$T",
        "$T x, $T y, int offset, int bits",
        "$T mask = $T(0xffffffffu >> 32 - bits << offset); return bits == 0 ? x : x & ~mask | y << offset & mask;",
    ),
    (
        "bitfieldReverse",
        "$T",
        "$T x",
        "$U v = $U(x); v = v >> 1 & 0x55555555u | (v & 0x55555555u) << 1; v = v >> 2 & 0x33333333u | (v & 0x33333333u) << 2; \
         v = v >> 4 & 0x0f0f0f0fu | (v & 0x0f0f0f0fu) << 4; v = v >> 8 & 0x00ff00ffu | (v & 0x00ff00ffu) << 8; \
         return $T(v >> 16 | v << 16);",
    ),
    (
        "bitCount",
        "$I",
        "$T x",
        "$U v = $U(x); v -= v >> 1 & 0x55555555u; v = (v & 0x33333333u) + (v >> 2 & 0x33333333u); \
         return $I((v + (v >> 4) & 0x0f0f0f0fu) * 0x01010101u >> 24);",
    ),
    ("findLSB", "$I", "$T x", "return mgl_bitCount$N($U(x) ^ $U(x) - 1u) * $I($B(x)) - 1;"),
    (
        "findMSB",
        "$I",
        "$T x",
        // Shifting twice gives a signed value's sign in every bit, and nothing for an unsigned one.
        "$U v = $U(x ^ x >> 31 >> 1); v |= v >> 1; v |= v >> 2; v |= v >> 4; v |= v >> 8; return mgl_bitCount$N(v | v >> 16) - 1;",
    ),
];

impl Writer<'_> {
    /// The name of a helper at one type. It is declared at its first use.
    pub(crate) fn helper(&mut self, name: &'static str, ty: &Type) -> String {
        let full_name = format!("mgl_{name}_{ty}");
        if !self.helpers.insert(full_name.clone()) {
            return full_name;
        }
        let versioned = if self.version == Version::Es300 { ONLY_300 } else { FROM_310 };
        let Some((_, result, parameters, body)) =
            ANY_VERSION.iter().chain(versioned).find(|template| template.0 == name)
        else {
            self.refuse(name);
            return full_name;
        };
        let unsigned = ty.with_kind(ScalarKind::Uint);
        for (callee, ..) in versioned.iter().filter(|(callee, ..)| body.contains(&format!("mgl_{callee}$N"))) {
            self.helper(callee, &unsigned);
        }
        let mut text = format!("{result} {full_name}({parameters}) {{ {body} }}\n").replace("$N", "_$U");
        let kinds =
            [("$F", ScalarKind::Float), ("$I", ScalarKind::Int), ("$U", ScalarKind::Uint), ("$B", ScalarKind::Bool)];
        for (placeholder, ty) in
            kinds.map(|(placeholder, kind)| (placeholder, ty.with_kind(kind))).into_iter().chain([("$T", ty.clone())])
        {
            text = text.replace(placeholder, &ty.to_string());
        }
        self.declarations += &text;
        full_name
    }
}
