// Copies one indirect command. It takes away the instances of one that a count or a condition leaves out, and moves the
// indices of one whose element buffer has been rewritten by a pattern of whole primitives, once for each phase. It
// also cuts those indices to the buffer, which is all that the pattern of single indices asks for.
#define STRIDE ARGUMENT(0)
#define WORDS ARGUMENT(1)
#define GATE ARGUMENT(2)
#define SIZE ARGUMENT(3)
#define LENGTH ARGUMENT(4)
#define INDICES ARGUMENT(5)
#define FIRST ARGUMENT(6)

const uint OPEN = 0u, COUNT = 1u, IF_NOT_ZERO = 2u;

void run(uint id) {
    uint command[5];
    for (uint word = 0u; word < 5u; word++) command[word] = bytesAt(id * STRIDE + 4u * word);
    if (GATE != OPEN) {
        uint value = SECOND_SOURCE(0u);
        if (GATE == COUNT ? id >= value : (value != 0u) != (GATE == IF_NOT_ZERO)) command[1] = 0u;
    }
    if (SIZE != 0u) {
        uint first = min(command[2], INDICES);
        command[0] = min(command[0], INDICES - first) / SIZE * LENGTH;
        command[2] = FIRST + (first % SIZE * (INDICES / SIZE) + first / SIZE) * LENGTH;
    }
    for (uint word = 0u; word < WORDS; word++) DESTINATION(id * WORDS + word) = command[word];
}
