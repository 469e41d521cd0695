#version 460
layout(location = 1) uniform mat4 sunCamera;
layout(location = 2) uniform vec3 sun;
layout(binding = 0) uniform sampler2DArray blocks;
layout(binding = 1) uniform sampler2DShadow shadows;
in vec3 place;
flat in uint look;
layout(location = 0) out vec4 albedo;
// Sunlight, light from the sky, and distance.
layout(location = 1) out vec4 light;

void main() {
    uint face = look & 7u, axis = face % 3u;
    vec3 normal = vec3(equal(uvec3(axis), uvec3(0, 1, 2))) * (face < 3u ? 1.0 : -1.0);
    albedo = texture(blocks, vec3(place[(axis + 1u) % 3u], place[(axis + 2u) % 3u], look >> 3));
    float lit = texture(shadows, 0.5 + 0.5 * (sunCamera * vec4(place + 0.2 * normal, 1.0)).xyz);
    light = vec4(lit * max(dot(normal, sun), 0.0), 0.75 + 0.25 * normal.y, 1.0 / (128.0 * gl_FragCoord.w), 1.0);
}
