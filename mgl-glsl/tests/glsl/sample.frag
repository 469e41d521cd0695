#version 460 compatibility
#extension GL_ARB_gpu_shader5 : enable
#define SQUARE(x) ((x) * (x))
#define JOIN(a, b) a ## b
#if defined(SQUARE) && __VERSION__ >= 330
const int COUNT = 2 + 1;
#endif
precision highp float;
struct Light { vec3 position; float power[COUNT]; };
layout(std140, binding = 1) uniform Scene { Light lights[2]; layout(row_major) mat4 view; } scene;
layout(std430) buffer Tally { uint total; dvec2 sums[]; };
layout(binding = 0, offset = 4) uniform atomic_uint counter;
layout(r32i) coherent uniform iimage2DMS depths;
uniform sampler2DArrayShadow shadows;
uniform sampler2D colors[2];
layout(origin_upper_left) in vec4 gl_FragCoord;
in Varyings { centroid vec2 uv; flat int layer; };
layout(location = 0, index = 0) out vec4 color;
invariant color;
subroutine float Curve(float);
subroutine(Curve) float linear(float x) { return x; }
subroutine uniform Curve curve;
const float weights[] = { 0.25, .5, 25e-2f };
float grow[];

float shade(const in Light light, inout vec3 normal, out int steps) {
    precise float sum = 0;
    for (steps = 0; steps < light.power.length(); ++steps) {
        if (light.power[steps] <= 0.0) continue; else if (sum > 1.0) break;
        sum += SQUARE(weights[steps]) * max(dot(normal, light.position), 0.0);
    }
    return sum > 0.5 ? curve(sum) : modf(sum, normal.z);
}

void main() {
    JOIN(vec, 3) normal = normalize(mat3(scene.view) * vec3(interpolateAtSample(uv, 1), 1));
    int steps, cells[2][2] = int[][](int[](1, 2), int[](3, 4));
    switch (layer & 3) { case 0: case 1: grow[4] = dFdx(uv.x); default: steps = cells[1][layer % 2] << 1; }
    do { sums[atomicAdd(total, 1u)] *= 2.0lf; } while (atomicCounterIncrement(counter) < 3u && steps-- != 0);
    while (bool more = imageAtomicCompSwap(depths, ivec2(gl_FragCoord), 0, 1, 2) == 1) discard;
    color = textureOffset(colors[layer], uv, ivec2(-1, 1)) * shade(scene.lights[1], normal, steps);
    color.wzy += texture(shadows, vec4(uv, layer, gl_FragCoord.z)) * gl_LightSource[0].diffuse.rgb + gl_TexCoord[1].stp;
}
