// Lays out the vertices that the rasteriser takes, and the indirect draw of them. Every vertex gets its primitive's flat
// values, so it does not matter which one provokes on the device. A triangle may become its edges or its corners, and a
// wide line two triangles (GL 4.6 §14.5.2.2).
#define WORDS ARGUMENT(6)
#define DESTINATION ARGUMENT(7)
// The address of the draw's four words, and after them of a bit for each word that is flat.
#define DRAW ARGUMENT(8)
#define VERTICES_EACH ARGUMENT(9)
#define FIRST_PROVOKES ARGUMENT(10)
// These two are 0 if the record has no such word.
#define PRIMITIVE_WORD ARGUMENT(11)
#define LAYER_WORD ARGUMENT(12)
// Primitives for any other layer are put out of sight, unless this has every bit set.
#define LAYER ARGUMENT(13)
// Bit 0 puts counterclockwise triangles out of sight, and bit 1 clockwise ones.
#define CULLED ARGUMENT(14)
// Half a line's width in normalised device coordinates, along x and along y; zeros if the device draws the lines.
#define HALF_WIDTH uintBitsToFloat(uvec2(ARGUMENT(15), ARGUMENT(16)))

vec4 positionAt(uint record) {
    return uintBitsToFloat(uvec4(arena[record], arena[record + 1u], arena[record + 2u], arena[record + 3u]));
}

bool isHidden(uint entry, uint provoking) {
    if (LAYER_WORD != 0u && LAYER != ~0u && arena[provoking + LAYER_WORD] != LAYER) return true;
    if (CULLED == 0u) return false;
    vec3 a = positionAt(recordOf(entry, 0u)).xyw, b = positionAt(recordOf(entry, 1u)).xyw;
    return (CULLED & (dot(cross(a, b), positionAt(recordOf(entry, 2u)).xyw) > 0.0 ? 1u : 2u)) != 0u;
}

void run(uint id) {
    uint corners = CORNERS, primitive = id / VERTICES_EACH, slot = id % VERTICES_EACH;
    if (id == 0u) arena[DRAW] = arena[TOTAL] * VERTICES_EACH;
    if (primitive >= arena[TOTAL]) return;

    bool isWide = HALF_WIDTH.x != 0.0;
    uint edge = isWide ? slot / 6u : slot / 2u, corner = slot;
    if (VERTICES_EACH > corners) corner = (edge + (isWide ? 0x16u >> slot % 6u : slot) % 2u) % corners;
    uint entry = entryOf(primitive), record = recordOf(entry, corner), destination = DESTINATION + id * WORDS;
    uint provoking = recordOf(entry, FIRST_PROVOKES != 0u ? arena[entry] >> 30 : corners - 1u);
    for (uint word = 4u; word < WORDS; word++) {
        bool isFlat = (arena[DRAW + 4u + word / 32u] >> word % 32u & 1u) != 0u;
        arena[destination + word] = arena[(isFlat ? provoking : record) + word];
    }
    if (PRIMITIVE_WORD != 0u) arena[destination + PRIMITIVE_WORD] = arena[entry] & LOW_30;

    vec4 position = positionAt(record);
    if (isWide) {
        vec4 from = positionAt(recordOf(entry, edge)), to = positionAt(recordOf(entry, (edge + 1u) % corners));
        vec2 extent = abs(to.xy * from.w - from.xy * to.w) / HALF_WIDTH;
        float side = (0x34u >> slot % 6u & 1u) != 0u ? position.w : -position.w;
        position.xy += side * HALF_WIDTH * (extent.x >= extent.y ? vec2(0.0, 1.0) : vec2(1.0, 0.0));
    }
    if (isHidden(entry, provoking)) position = vec4(2.0, 2.0, 2.0, 1.0);
    for (uint axis = 0u; axis < 4u; axis++) arena[destination + axis] = floatBitsToUint(position[axis]);
}
