// The first arguments of the jobs that read finished primitives.
#define LIST ARGUMENT(0)
#define TOTAL ARGUMENT(1)
#define LIST_CORNERS ARGUMENT(2)
// Without the adjacent vertices.
#define CORNERS ARGUMENT(3)
#define SOURCE ARGUMENT(4)
#define RECORD_WORDS ARGUMENT(5)

uint entryOf(uint primitive) { return LIST + primitive * (LIST_CORNERS + 1u); }

uint recordOf(uint entry, uint corner) {
    uint position = LIST_CORNERS == 6u ? 2u * corner : LIST_CORNERS == 4u ? corner + 1u : corner;
    return SOURCE + arena[entry + 1u + position] * RECORD_WORDS;
}
