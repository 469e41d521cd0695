// Copies some words of each vertex of a list's primitives into a feedback buffer.
#define COUNT ARGUMENT(6)
#define DESTINATION ARGUMENT(7)
#define STRIDE ARGUMENT(8)

void run(uint id) {
    uint record = recordOf(entryOf(id / CORNERS), id % CORNERS);
    for (uint word = 0u; word < COUNT; word++) other[DESTINATION + id * STRIDE + word] = arena[record + word];
}
