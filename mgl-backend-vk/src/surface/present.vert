// One triangle that covers the window. Compile with `glslangValidator -V -g0 present.vert -o present.vert.spv`.
#version 450

layout(set = 0, binding = 0) uniform Constants {
    // Cosine and sine of the display's clockwise turn.
    vec4 turn;
};

layout(location = 0) out vec2 source;

void main() {
    // As the user sees the window, with y pointing down.
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    source = vec2(corner.x, -corner.y) * 0.5 + 0.5;
    gl_Position = vec4(mat2(turn.x, turn.y, -turn.y, turn.x) * corner, 0.0, 1.0);
}
