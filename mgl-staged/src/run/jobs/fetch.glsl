// Reads one attribute into each seed, as four words of the type that the shader sees.
#define SEEDS ARGUMENT(0)
#define SEED_WORDS ARGUMENT(1)
#define DESTINATION ARGUMENT(2)
#define START ARGUMENT(3)
#define STRIDE ARGUMENT(4)
#define DIVISOR ARGUMENT(5)
#define BASE_INSTANCE ARGUMENT(6)
#define TYPE ARGUMENT(7)
#define COMPONENTS ARGUMENT(8)
#define CONVERSION ARGUMENT(9)
#define BGRA ARGUMENT(10)

uint component(uint address, uint index);

void run(uint id) {
    uint seed = SEEDS + id * SEED_WORDS;
    uint element = DIVISOR == 0u ? arena[seed] : BASE_INSTANCE + arena[seed + 1u] / DIVISOR;
    for (uint index = 0u; index < 4u; index++) {
        arena[seed + DESTINATION + index] = component(START + element * STRIDE, BGRA != 0u && index < 3u ? 2u - index : index);
    }
}
