// One round of a running sum or maximum. After rounds with steps of 1, 16, 256, ... each word covers all before it.
#define SOURCE ARGUMENT(0)
#define DESTINATION ARGUMENT(1)
#define STEP ARGUMENT(2)
#define IS_MAXIMUM ARGUMENT(3)

void run(uint id) {
    uint result = 0u;
    for (uint back = 0u; back < 16u && back * STEP <= id; back++) {
        uint word = arena[SOURCE + id - back * STEP];
        result = IS_MAXIMUM != 0u ? max(result, word) : result + word;
    }
    arena[DESTINATION + id] = result;
}
