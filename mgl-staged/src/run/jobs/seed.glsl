// Gives each vertex of a draw its number and its instance, and marks where strips start.
#define SEEDS ARGUMENT(0)
#define SEED_WORDS ARGUMENT(1)
#define STRIPS ARGUMENT(2)
#define VERTICES ARGUMENT(3)
// The first vertex, or the address of the first index.
#define FIRST ARGUMENT(4)
#define BASE_VERTEX ARGUMENT(5)
#define FIRST_INSTANCE ARGUMENT(6)
#define INDEX_BYTES ARGUMENT(7)
#define RESTARTS ARGUMENT(8)

void run(uint id) {
    uint position = id % VERTICES, vertex = FIRST + position;
    bool restarts = false;
    if (INDEX_BYTES != 0u) {
        uint allBits = ~0u >> 32u - 8u * INDEX_BYTES;
        vertex = bytesAt(FIRST + position * INDEX_BYTES) & allBits;
        restarts = RESTARTS != 0u && vertex == allBits;
    }
    arena[SEEDS + id * SEED_WORDS] = vertex + BASE_VERTEX;
    arena[SEEDS + id * SEED_WORDS + 1u] = FIRST_INSTANCE + id / VERTICES;
    arena[STRIPS + id] = restarts ? id + 1u : id - position;
}
