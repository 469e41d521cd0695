#version 460
layout(location = 0) in uvec4 vertex;
layout(location = 0) uniform mat4 camera;
out vec3 place;
flat out uint look;

void main() {
    place = vec3(vertex.xyz);
    look = vertex.w;
    gl_Position = camera * vec4(place, 1.0);
}
