#version 450 core
// What every kernel starts with. It reads two ranges and writes a third; each file lists its arguments at its head.

layout(local_size_x = 64) in;
layout(std430) readonly buffer Source { uint words[]; } sources[2];
layout(std430) buffer Destination { uint written[]; };
// Where each range starts in its block, in bytes, and the invocations that have work; where each ends; the arguments.
uniform uvec4 arguments[7];

#define ARGUMENT(n) arguments[2 + (n) / 4][(n) % 4]
#define DESTINATION(word) written[arguments[0].z / 4u + (word)]
#define SECOND_SOURCE(word) sources[1].words[arguments[0].y / 4u + (word)]

// Four bytes at any offset in the first source, or zeros past its end.
uint bytesAt(uint offset) {
    uint address = arguments[0].x + offset, word = address >> 2, shift = 8u * (address & 3u);
    uint end = (arguments[1].x + 3u) >> 2;
    uint low = word < end ? sources[0].words[word] : 0u, high = word + 1u < end ? sources[0].words[word + 1u] : 0u;
    return low >> shift | high << 1 << 31u - shift;
}

void run(uint id);

void main() {
    uint id = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 64u + gl_LocalInvocationIndex;
    if (id < arguments[0].w) run(id);
}
