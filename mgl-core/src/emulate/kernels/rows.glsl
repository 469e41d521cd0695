// Copies some words of one row of a table into a row of another, and leaves the rest of that as it is.
#define SOURCE_STRIDE ARGUMENT(0)
#define DESTINATION_STRIDE ARGUMENT(1)
#define WORDS ARGUMENT(2)

void run(uint id) {
    for (uint word = 0u; word < WORDS; word++) {
        DESTINATION(id * DESTINATION_STRIDE + word) = bytesAt(4u * (id * SOURCE_STRIDE + word));
    }
}
