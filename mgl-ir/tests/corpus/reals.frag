#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 r[8];

void main() {
    mat3 m = mat3(v, v.zyxw, 2.0) + mat3(3.0);
    mat4x2 wide = mat4x2(m);
    r[0] = vec4(inverse(m) * v.xyz + v.xyz * transpose(m), determinant(m));
    r[1] = v.xy * (wide / 2.0 - 1.0) + (outerProduct(v, v.xy) * matrixCompMult(wide, -wide))[int(v.x > 1.0)];
    ivec4 exponent;
    vec4 whole;
    r[2] = frexp(v, exponent) + modf(v, whole) * 3.0 + ldexp(whole, exponent) + fma(v, v, v);
    r[3] = unpackUnorm4x8(packUnorm4x8(v)) + unpackSnorm4x8(packSnorm4x8(v)) + vec4(unpackHalf2x16(packHalf2x16(v.xy)), 0, 1);
    r[4] = mod(v, 0.5) + step(0.6, v) + smoothstep(0.0, 2.0, v) + mix(v, v.wzyx, 0.25) + max(v, 0.7) + atan(v, v.yxwz);
    r[5] = reflect(v, normalize(v.wzyx)) + refract(normalize(v), vec4(0, 1, 0, 0), 0.5) + vec4(cross(v.xyz, v.wzy), dot(v.x, v.y));
    precise vec4 exact = v * v + 1e-3;
    r[6] = exact - -1.5 * vec4(bvec4(floor(v))) + vec4(uvec4(abs(v))) + float(isinf(1.0 / (v.x - v.x)));
    r[7] = intBitsToFloat(floatBitsToInt(v) + 1) + float(v != v.xyzz) + float(m == transpose(m)) + (v.x < v.y ? v : -v);
}
