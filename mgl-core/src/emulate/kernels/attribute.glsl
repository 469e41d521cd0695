// Converts one element of a vertex attribute into 32-bit components. The shared decoder stands before `run`.
#define STRIDE ARGUMENT(0)
#define REPEATS ARGUMENT(1)
#define WORDS ARGUMENT(2)
#define TYPE ARGUMENT(3)
#define COMPONENTS ARGUMENT(4)
#define CONVERSION ARGUMENT(5)
#define BGRA (ARGUMENT(6) != 0u)
#define FROM_DOUBLES (ARGUMENT(7) != 0u)

uint component(uint address, uint index);

// The bits of the float that is nearest to a double. What is too small for a normal float becomes zero.
uint narrowed(uint address) {
    uint low = bytesAt(address), high = bytesAt(address + 4u), sign = high & 1u << 31;
    uint exponent = high >> 20 & 0x7ffu, fraction = (high & 0xfffffu) << 3 | low >> 29;
    if (exponent <= 896u) return sign;
    if (exponent >= 896u + 255u) return sign | 0x7f800000u | (exponent == 0x7ffu ? fraction : 0u);
    return sign | (exponent - 896u << 23 | fraction) + (low >> 28 & 1u);
}

void run(uint id) {
    uint address = id / REPEATS * STRIDE;
    for (uint index = 0u; index < WORDS; index++) {
        DESTINATION(id * WORDS + index) = FROM_DOUBLES && index < COMPONENTS
            ? narrowed(address + 8u * index)
            : component(address, BGRA && index < 3u ? 2u - index : index);
    }
}
