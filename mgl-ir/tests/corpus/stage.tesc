#version 450
layout(vertices = 3) out;
layout(location = 0) in vec4 mgl_in[];
layout(location = 0) out vec4 mgl_out[];
layout(location = 1) patch out ivec2 mgl_patch;

void main() {
    mgl_out[gl_InvocationID].zx = mgl_in[gl_InvocationID].xy;
    barrier();
    mgl_patch = ivec2(gl_PatchVerticesIn, gl_PrimitiveID);
    gl_TessLevelOuter = float[4](1.0, 2.0, 3.0, mgl_out[1].x);
    gl_TessLevelInner[0] = 2.0;
}
