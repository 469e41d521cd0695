#version 450
layout(local_size_x = 4, local_size_y = 2) in;
struct Item { bvec2 flags; mat2x3 basis[2]; };
layout(std430, binding = 0) coherent buffer mgl_Items { int count; layout(row_major) Item first; Item rest[]; } items[2];
layout(std140, binding = 2) readonly buffer mgl_Padded { Item item; float weights[3]; } padded;
layout(binding = 3, r32ui) uniform uimage2DArray counters;
layout(binding = 4, rgba8) writeonly uniform imageCube faces;
layout(binding = 5, rgba32f) readonly uniform imageBuffer line;
shared uint total;

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    Item item = padded.item;
    item.basis[at.x][1].z = padded.weights[at.y];
    items[0].first = item;
    items[1].rest[items[1].rest.length() - 1] = items[0].first;
    items[0].first.flags.y = !items[0].rest[at.x].flags[at.y];
    atomicMin(items[0].count, atomicCompSwap(items[1].count, 1, at.x));
    atomicAdd(total, imageAtomicMax(counters, at, gl_LocalInvocationIndex));
    memoryBarrierShared();
    barrier();
    imageStore(faces, at, imageLoad(line, imageSize(faces).x) * float(total + gl_NumWorkGroups.x));
    groupMemoryBarrier();
}
