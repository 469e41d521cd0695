// Copies one aspect of an image. `copy_draw.rs` defines the names in capitals.

uniform SAMPLER source;
// 0: the scale and offset from a fragment to a place in the source, in texels.
// 1: the layer or depth, and the size of the source's level.
// 2: the sRGB steps before and after (1 encodes, -1 decodes), the stencil bit, and the source's samples.
// 3: the least and the greatest value that the destination's GL format holds, and the sample that is copied.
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

TEXEL tap(vec2 texel, float layer, int index) {
    texel = clamp(texel, vec2(0.5), arguments[1].yz - 0.5);
    vec2 place = texel / arguments[1].yz;
    TEXEL value = FETCH;
#ifdef FLOATS
    value = curve(value, arguments[2].x);
#endif
    return value;
}

#ifdef BLEND
// A linear filter, for a format that the device cannot filter.
vec4 blend(vec2 texel, float layer) {
    vec2 low = floor(texel - 0.5) + 0.5, share = texel - low;
    vec4 below = mix(tap(low, layer, 0), tap(low + vec2(1.0, 0.0), layer, 0), share.x);
    return mix(below, mix(tap(low + vec2(0.0, 1.0), layer, 0), tap(low + 1.0, layer, 0), share.x), share.y);
}
#endif

TEXEL fetch(int index) {
    vec2 texel = gl_FragCoord.xy * arguments[0].xy + arguments[0].zw;
#if defined VOLUME
    float slice = arguments[1].x * arguments[1].w, low = floor(slice - 0.5) + 0.5;
    return mix(blend(texel, low / arguments[1].w), blend(texel, (low + 1.0) / arguments[1].w), slice - low);
#elif defined BLEND
    return blend(texel, arguments[1].x);
#else
    return tap(texel, arguments[1].x, index);
#endif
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
