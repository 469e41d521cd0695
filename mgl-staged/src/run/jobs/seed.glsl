// Gives each vertex of some segments its seed, and marks where strips start. It also writes how many primitives there
// are up to each vertex, which is right unless they restart.
#define SEEDS ARGUMENT(0)
#define SEED_WORDS ARGUMENT(1)
#define STRIPS ARGUMENT(2)
#define SUMS ARGUMENT(3)
#define SEGMENTS ARGUMENT(4)
#define SEGMENT_COUNT ARGUMENT(5)
#define INDEX_BYTES ARGUMENT(6)
#define RESTARTS ARGUMENT(7)
#define CORNERS ARGUMENT(8)
// The vertices from one primitive to the next.
#define STEP ARGUMENT(9)
#define LOOPS ARGUMENT(10)

uint primitivesOf(uint vertices) { return vertices < CORNERS ? 0u : (vertices - CORNERS) / STEP + 1u; }

void run(uint id) {
    uint number = 0u;
    for (uint bit = 1u << findMSB(SEGMENT_COUNT); bit != 0u; bit >>= 1) {
        if (number + bit < SEGMENT_COUNT && arena[SEGMENTS + (number + bit) * SEGMENT_WORDS] <= id) number += bit;
    }
    uint segment = SEGMENTS + number * SEGMENT_WORDS, count = arena[segment + SEGMENT_VERTICES];
    uint position = (id - arena[segment]) % count, instance = (id - arena[segment]) / count;
    uint first = arena[segment + SEGMENT_FIRST], vertex = first + position;
    bool restarts = false;
    if (INDEX_BYTES != 0u) {
        uint allBits = ~0u >> 32u - 8u * INDEX_BYTES;
        vertex = bytesAt(first + position * INDEX_BYTES) & allBits;
        restarts = RESTARTS != 0u && vertex == allBits;
    }
    uint seed = SEEDS + id * SEED_WORDS;
    arena[seed] = vertex + arena[segment + SEGMENT_BASE_VERTEX];
    arena[seed + 1u] = instance + arena[segment + SEGMENT_FIRST_INSTANCE];
    arena[seed + 2u] = segment;
    arena[seed + 3u] = id - position;
    arena[STRIPS + id] = restarts ? id + 1u : id - position;
    uint before = arena[segment + SEGMENT_FIRST_PRIMITIVE] + instance * (primitivesOf(count) + LOOPS);
    arena[SUMS + id] = before + primitivesOf(position + 1u) + (position + 1u == count ? LOOPS : 0u);
}
