// Copies one aspect of an image. `internal_draw.rs` defines the names in capitals.

uniform SAMPLER source;
// 0: the scale and offset from a fragment to a place in the source, in texels.
// 1: the layer or depth, and the size of the source's level.
// 2: the sRGB steps before and after (1 encodes, -1 decodes), the stencil bit, and the source's samples.
// 3: the least and the greatest value that the destination's GL format holds.
uniform vec4 arguments[4];

vec3 cubeDirection(vec2 place, int face) {
    vec2 p = place * 2.0 - 1.0;
    if (face == 0) return vec3(1.0, -p.y, -p.x);
    if (face == 1) return vec3(-1.0, -p.y, p.x);
    if (face == 2) return vec3(p.x, 1.0, p.y);
    if (face == 3) return vec3(p.x, -1.0, -p.y);
    if (face == 4) return vec3(p.x, -p.y, 1.0);
    return vec3(-p.x, -p.y, -1.0);
}

vec4 curve(vec4 color, float direction) {
    vec3 c = clamp(color.rgb, 0.0, 1.0);
    if (direction > 0.0) {
        color.rgb = mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, c * 12.92, lessThan(c, vec3(0.0031308)));
    } else if (direction < 0.0) {
        color.rgb = mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
    }
    return color;
}

TEXEL fetch(int index) {
    vec2 texel = clamp(gl_FragCoord.xy * arguments[0].xy + arguments[0].zw, vec2(0.5), arguments[1].yz - 0.5);
    vec2 place = texel / arguments[1].yz;
    float layer = arguments[1].x;
    TEXEL value = FETCH;
#ifdef FLOATS
    value = curve(value, arguments[2].x);
#endif
    return value;
}

#ifdef OUTPUT
out OUTPUT color;
#endif

void main() {
    TEXEL value = fetch(SAMPLE);
#ifdef AVERAGE
    for (int index = 1; index < int(arguments[2].w); index++) {
        value += fetch(index);
    }
    value /= arguments[2].w;
#endif
    WRITE;
}
