#version 450
layout(location = 0) flat in ivec4 i;
layout(location = 0) out vec4 r[3];

struct Inner { vec2 sampler_; bool flags[2]; };
struct Outer { Inner inner[2]; mat2 half_; };
const int table[2][3] = int[2][3](int[3](1, 2, 3), int[3](4, 5, 6));

Inner make(float x) { return Inner(vec2(x, -x), bool[2](x > 1.0, true)); }
void twice(inout vec2 v, out int index) { v *= 2.0; index = 1; }
float[2] pair(float x) { x += 1.0; return float[2](x, x * x); }

void main() {
    int k = i.x & 1, grid[2][3] = table;
    Outer a = Outer(Inner[2](make(1.0), make(float(i.y))), mat2(2.0)), b = a;
    twice(a.inner[k].sampler_.yx, k);
    grid[k][i.y % 3] = table[i.x & 1][2] * 10;
    grid[0] = grid[i.y & 1];
    Outer chosen = i.x > 1 ? a : b;
    r[0] = vec4(chosen.inner[1].sampler_, a == b, a.inner[0] != b.inner[0]);
    r[1] = vec4(grid[0][0], grid[0][2], grid[1][1], pair(float(i.x))[k]);
    vec4 local = vec4(1, 2, 3, 4);
    local.wx = a.half_[k];
    local[i.x & 3] += (local * 2.0)[i.y & 3];
    r[2] = local;
}
