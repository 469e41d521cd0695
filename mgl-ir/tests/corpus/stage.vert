#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in ivec2 cell;
layout(location = 0) flat out ivec2 mgl_cell;
layout(location = 1) invariant centroid out vec4 mgl_colour;
layout(binding = 0) uniform sampler2D heights;
layout(std140, binding = 1) uniform mgl_Block { uvec4 words[8]; } block;
invariant gl_Position;

void main() {
    mgl_cell = cell + gl_VertexID;
    mgl_colour = texture(heights, position.xy) + uintBitsToFloat(block.words[cell.x]);
    gl_Position = position;
    gl_PointSize = 2.0;
}
