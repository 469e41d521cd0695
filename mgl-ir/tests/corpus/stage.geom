#version 450
layout(triangles, invocations = 2) in;
layout(line_strip, max_vertices = 3) out;
in gl_PerVertex { vec4 gl_Position; } gl_in[];
layout(location = 0) flat in ivec2 mgl_cell[];

void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_PointSize = 1.0;
        gl_Layer = mgl_cell[i].x + gl_InvocationID;
        gl_PrimitiveID = gl_PrimitiveIDIn;
        EmitVertex();
    }
    EndPrimitive();
}
