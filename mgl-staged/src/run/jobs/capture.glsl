// Copies some words of each vertex of a list's primitives into a feedback buffer.
#define COUNT ARGUMENT(6)
#define DESTINATION ARGUMENT(7)
#define STRIDE ARGUMENT(8)

void run(uint id) {
    uint record = recordOf(entryOf(id / CORNERS), id % CORNERS);
    uint start = DESTINATION + id * STRIDE, room = max(uint(other.length()), start) - start;
    for (uint word = 0u; word < min(COUNT, room); word++) other[start + word] = arena[record + word];
}
