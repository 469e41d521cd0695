// Rewrites indices by a pattern (pattern.rs); an invocation takes one segment of them. Where restarts split the indices
// into strips, two passes come first, which leave in a table the start of each segment's last strip and its number of
// primitives. The last pass then also writes the command that draws the result.
#define PASS ARGUMENT(0)
#define COUNT ARGUMENT(1)
#define INDEX_BYTES ARGUMENT(2)
#define RESTARTS (ARGUMENT(3) != 0u)
#define RESTART ARGUMENT(4)
#define SPLITS (ARGUMENT(5) != 0u)
#define SIZE ARGUMENT(6)
#define STEP ARGUMENT(7)
#define LEAST ARGUMENT(8)
#define WRAPS (ARGUMENT(9) != 0u)
#define LENGTH ARGUMENT(10)
#define SEGMENT ARGUMENT(11)
#define CORNERS arguments[5]
// The command's instances, first index, base vertex and base instance.
#define COMMAND arguments[6]

const uint FIND_STARTS = 0u, COUNT_PRIMITIVES = 1u, APEX = 255u, COMMAND_WORDS = 5u;
#define START_OF(segment) DESTINATION(COMMAND_WORDS + 2u * (segment))
#define PRIMITIVES_OF(segment) DESTINATION(COMMAND_WORDS + 2u * (segment) + 1u)

uint indexAt(uint at) { return bytesAt(at * INDEX_BYTES) & ~0u >> 32u - 8u * INDEX_BYTES; }

bool exists(uint at) { return at < COUNT && !(SPLITS && indexAt(at) == RESTART); }

bool allExist(uint first, uint count) {
    for (uint at = first; at < first + count; at++) if (!exists(at)) return false;
    return true;
}

void run(uint id) {
    uint segments = arguments[0].w, begin = id * SEGMENT, end = min(begin + SEGMENT, COUNT);
    uint start = 0u, made = SPLITS ? 0u : (begin + STEP - 1u) / STEP, header = SPLITS ? COMMAND_WORDS + 2u * segments : 0u;
    for (uint earlier = 0u; SPLITS && PASS != FIND_STARTS && earlier < id; earlier++) {
        start = max(start, START_OF(earlier));
        if (PASS != COUNT_PRIMITIVES) made += PRIMITIVES_OF(earlier);
    }
    for (uint at = begin; at < end; at++) {
        if (!exists(at)) { start = at + 1u; continue; }
        if (PASS == FIND_STARTS || (at - start) % STEP != 0u) continue;
        if (!allExist(at, WRAPS ? 1u : SIZE) || LEAST > SIZE && !allExist(start, LEAST) || WRAPS && !exists(start + 1u)) continue;
        uint odd = (at - start) / STEP & 1u;
        for (uint k = 0u; PASS != COUNT_PRIMITIVES && k < LENGTH; k++) {
            uint corner = LENGTH > 8u ? k : CORNERS[2u * odd + k / 4u] >> 8u * (k & 3u) & 255u;
            uint index = indexAt(corner == APEX || !exists(at + corner) ? start : at + corner);
            DESTINATION(header + made * LENGTH + k) = RESTARTS && index == RESTART ? ~0u : index;
        }
        made++;
    }
    if (PASS == FIND_STARTS) START_OF(id) = start;
    else if (PASS == COUNT_PRIMITIVES) PRIMITIVES_OF(id) = made;
    else if (SPLITS && id + 1u == segments) {
        DESTINATION(0u) = made * LENGTH;
        for (uint word = 0u; word < 4u; word++) DESTINATION(1u + word) = COMMAND[word];
    }
}
