// Lays out the vertices that the rasteriser takes, and the indirect draw of them. Every vertex gets its primitive's flat
// values, so it does not matter which one provokes on the device.
#define WORDS ARGUMENT(6)
#define DESTINATION ARGUMENT(7)
// The address of the draw's four words, and after them of a bit for each word that is flat.
#define DRAW ARGUMENT(8)
#define FIRST_PROVOKES ARGUMENT(9)
// These two are 0 if the record has no such word.
#define PRIMITIVE_WORD ARGUMENT(10)
#define LAYER_WORD ARGUMENT(11)
// Primitives for any other layer are put out of sight, unless this has every bit set.
#define LAYER ARGUMENT(12)

void run(uint id) {
    uint corners = CORNERS, primitive = id / corners;
    if (id == 0u) arena[DRAW] = arena[TOTAL] * corners;
    if (primitive >= arena[TOTAL]) return;

    uint entry = entryOf(primitive), record = recordOf(entry, id % corners), destination = DESTINATION + id * WORDS;
    uint provoking = recordOf(entry, FIRST_PROVOKES != 0u ? arena[entry] >> 30 : corners - 1u);
    bool isHidden = LAYER_WORD != 0u && LAYER != ~0u && arena[provoking + LAYER_WORD] != LAYER;
    for (uint word = 0u; word < WORDS; word++) {
        bool isFlat = (arena[DRAW + 4u + word / 32u] >> word % 32u & 1u) != 0u;
        uint outside = floatBitsToUint(word < 3u ? 2.0 : 1.0);
        arena[destination + word] = isHidden && word < 4u ? outside : arena[(isFlat ? provoking : record) + word];
    }
    if (PRIMITIVE_WORD != 0u) arena[destination + PRIMITIVE_WORD] = arena[entry] & LOW_30;
}
