#version 450
layout(quads, fractional_odd_spacing, cw, point_mode) in;
in gl_PerVertex { vec4 gl_Position; } gl_in[];
layout(location = 0) in vec4 mgl_out[];
layout(location = 1) patch in ivec2 mgl_patch;

void main() {
    gl_Position = mix(gl_in[0].gl_Position, mgl_out[mgl_patch.x], gl_TessCoord.x) * gl_TessLevelOuter[1];
}
