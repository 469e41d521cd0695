// Reads the attributes of one vertex buffer into each seed, each as four words of the type that the shader sees.
#define SEEDS ARGUMENT(0)
#define SEED_WORDS ARGUMENT(1)
#define ATTRIBUTES ARGUMENT(2)
#define ATTRIBUTE_COUNT ARGUMENT(3)
#define START ARGUMENT(4)
#define STRIDE ARGUMENT(5)
#define DIVISOR ARGUMENT(6)

// The address of the six words of the attribute that is being read.
uint row;
#define DESTINATION arena[row]
#define OFFSET arena[row + 1u]
#define TYPE arena[row + 2u]
#define COMPONENTS arena[row + 3u]
#define CONVERSION arena[row + 4u]
#define BGRA arena[row + 5u]

uint component(uint address, uint index);

void run(uint id) {
    uint seed = SEEDS + id * SEED_WORDS, baseInstance = arena[arena[seed + 2u] + SEGMENT_BASE_INSTANCE];
    uint address = START + STRIDE * (DIVISOR == 0u ? arena[seed] : baseInstance + arena[seed + 1u] / DIVISOR);
    for (row = ATTRIBUTES; row < ATTRIBUTES + 6u * ATTRIBUTE_COUNT; row += 6u) {
        for (uint index = 0u; index < 4u; index++) {
            arena[seed + DESTINATION + index] = component(address + OFFSET, BGRA != 0u && index < 3u ? 2u - index : index);
        }
    }
}
