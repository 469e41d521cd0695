// Copies words from the records of a list's vertices, one after another, leaving out adjacent vertices: into a feedback
// buffer, or into the arena for the rasteriser.
#define LIST ARGUMENT(0)
#define TOTAL ARGUMENT(1)
#define LIST_CORNERS ARGUMENT(2)
#define CORNERS ARGUMENT(3)
#define SOURCE ARGUMENT(4)
#define RECORD_WORDS ARGUMENT(5)
#define WORDS ARGUMENT(6)
#define DESTINATION ARGUMENT(7)
#define STRIDE ARGUMENT(8)
// The address of the indirect draw that rasterises them, or 0 for feedback. The rest are for the rasteriser.
#define DRAW ARGUMENT(9)
// Bit 0: GL takes flat values from the first vertex. Bit 1: the device does.
#define PROVOKING ARGUMENT(10)
// These two are 0 if the record has no such word.
#define PRIMITIVE_WORD ARGUMENT(11)
#define LAYER_WORD ARGUMENT(12)
// Primitives for any other layer are put out of sight, unless this has every bit set.
#define LAYER ARGUMENT(13)

uint recordOf(uint entry, uint corner) {
    uint position = LIST_CORNERS == 6u ? 2u * corner : LIST_CORNERS == 4u ? corner + 1u : corner;
    return SOURCE + arena[entry + 1u + position] * RECORD_WORDS;
}

void run(uint id) {
    uint corners = CORNERS, corner = id % corners, entry = LIST + id / corners * (LIST_CORNERS + 1u);
    uint destination = DESTINATION + id * STRIDE;
    if (id == 0u && DRAW != 0u) {
        arena[DRAW] = arena[TOTAL] * corners;
        arena[DRAW + 1u] = 1u;
        arena[DRAW + 2u] = 0u;
        arena[DRAW + 3u] = 0u;
    }
    if (id / corners >= arena[TOTAL]) return;
    if (DRAW == 0u) {
        uint record = recordOf(entry, corner);
        for (uint word = 0u; word < WORDS; word++) other[destination + word] = arena[record + word];
        return;
    }

    // Turning a primitive keeps its winding, and brings the provoking vertex to where the device looks.
    uint provoking = (PROVOKING & 1u) != 0u ? arena[entry] >> 30 : corners - 1u;
    uint record = recordOf(entry, (corner + provoking + ((PROVOKING & 2u) != 0u ? 0u : 1u)) % corners);
    for (uint word = 0u; word < WORDS; word++) arena[destination + word] = arena[record + word];
    if (PRIMITIVE_WORD != 0u) arena[destination + PRIMITIVE_WORD] = arena[entry] & LOW_30;
    if (LAYER_WORD != 0u && LAYER != ~0u && arena[recordOf(entry, provoking) + LAYER_WORD] != LAYER) {
        for (uint axis = 0u; axis < 4u; axis++) arena[destination + axis] = floatBitsToUint(axis < 3u ? 2.0 : 1.0);
    }
}
