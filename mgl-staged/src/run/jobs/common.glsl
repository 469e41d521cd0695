#version 450
// What every job starts with. Word 0 of the arena counts the invocations that have work, and the next words are the
// job's arguments, which each file lists at its head.

layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer mgl_Arena { uint arena[]; };
// A buffer of the application's.
layout(std430, binding = 1) buffer mgl_Other { uint other[]; };

#define ARGUMENT(n) arena[1 + n]
#define LOW_30 0x3fffffffu

// The size and the words of a `Segment`, whose first word is its start.
const uint SEGMENT_WORDS = 8u, SEGMENT_VERTICES = 1u, SEGMENT_FIRST = 2u, SEGMENT_FIRST_INSTANCE = 3u;
const uint SEGMENT_FIRST_PRIMITIVE = 4u, SEGMENT_BASE_VERTEX = 5u, SEGMENT_BASE_INSTANCE = 6u;

// Four bytes at any address of the other buffer, or zeros past its end.
uint bytesAt(uint address) {
    uint word = address >> 2, shift = 8u * (address & 3u), end = uint(other.length());
    uint low = word < end ? other[word] : 0u, high = word + 1u < end ? other[word + 1u] : 0u;
    return low >> shift | high << 1 << 31u - shift;
}

void run(uint id);

void main() {
    uint id = (gl_WorkGroupID.y * 32768u + gl_WorkGroupID.x) * 64u + gl_LocalInvocationIndex;
    if (id < arena[0]) run(id);
}
