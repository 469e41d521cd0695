// Compile with `glslangValidator -V -g0 present.frag -o present.frag.spv`.
#version 450

layout(set = 2, binding = 0) uniform sampler2D frame;

layout(location = 0) in vec2 source;
layout(location = 0) out vec4 color;

void main() {
    color = texture(frame, source);
}
