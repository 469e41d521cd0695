// Finds the primitives that each vertex completes (GL 4.6 §10.1). Without a list it only counts them; with the running
// sum of those counts it writes them to the list. Bit 30 of a primitive's number says that the vertex which provokes
// under the first-vertex convention stands second.
#define STRIPS ARGUMENT(0)
#define TOPOLOGY ARGUMENT(1)
#define CORNERS ARGUMENT(2)
#define STREAM ARGUMENT(3)
#define COUNTS ARGUMENT(4)
#define LIST ARGUMENT(5)
// The vertex stage's seeds, if primitives are numbered from the start of each instance.
#define SEEDS ARGUMENT(6)
#define SEED_WORDS ARGUMENT(7)

// As the seam numbers them. The others are lists.
const uint LINE_LOOP = 2u, LINE_STRIP = 3u, TRIANGLE_STRIP = 5u, FAN = 6u, LINE_STRIP_ADJACENCY = 8u;
const uint TRIANGLE_STRIP_ADJACENCY = 10u;

bool continues(uint id, uint ahead) { return id + ahead < arena[0] && arena[STRIPS + id + ahead] == arena[STRIPS + id]; }

uint completed(uint id, uint start) {
    uint topology = TOPOLOGY, length = id + 1u - start;
    if (start > id || arena[STRIPS + id] >> 30 != STREAM || length < CORNERS) return 0u;
    if (topology == LINE_LOOP) return continues(id, 1u) ? 1u : 2u;
    if (topology == TRIANGLE_STRIP_ADJACENCY) return ~length & 1u;
    bool isStrip = topology == LINE_STRIP || topology == TRIANGLE_STRIP || topology == FAN || topology == LINE_STRIP_ADJACENCY;
    return uint(isStrip || length % CORNERS == 0u);
}

void run(uint id) {
    uint start = arena[STRIPS + id] & LOW_30, count = completed(id, start), corners = CORNERS;
    if (LIST == 0u) { arena[COUNTS + id] = count; return; }
    if (count == 0u) return;

    uint ordinal = arena[COUNTS + id] - count, entry = LIST + ordinal * (corners + 1u), first = id + 1u - corners;
    uint instance = SEEDS == 0u ? 0u : arena[SEEDS + id * SEED_WORDS + 3u];
    uint number = ordinal - (instance == 0u ? 0u : arena[COUNTS + instance - 1u]);
    for (uint corner = 0u; corner < corners; corner++) arena[entry + 1u + corner] = first + corner;
    if (count == 2u) {
        arena[entry + 3u] = number + 1u;
        arena[entry + 4u] = id;
        arena[entry + 5u] = start;
    } else if (TOPOLOGY == FAN) {
        arena[entry + 1u] = start;
        number |= 1u << 30;
    } else if (TOPOLOGY == TRIANGLE_STRIP && (first - start & 1u) == 1u) {
        arena[entry + 1u] = first + 1u;
        arena[entry + 2u] = first;
        number |= 1u << 30;
    } else if (TOPOLOGY == TRIANGLE_STRIP_ADJACENCY) {
        uint odd = first - start >> 1 & 1u, beyond = first + (continues(id, 2u) ? 6u : 5u);
        arena[entry + 1u] = first + 2u * odd;
        arena[entry + 2u] = first == start ? first + 1u : first - 2u;
        arena[entry + 3u] = first + 2u - 2u * odd;
        arena[entry + 4u] = odd == 1u ? first + 3u : beyond;
        arena[entry + 6u] = odd == 1u ? beyond : first + 3u;
        number |= odd << 30;
    }
    arena[entry] = number;
}
