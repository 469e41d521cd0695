// One component of a vertex attribute, as the word that a shader sees. It needs TYPE, COMPONENTS, CONVERSION and bytesAt.

// As the seam numbers them.
const uint F32 = 0u, F16 = 1u, U8 = 2u, I8 = 3u, U16 = 4u, I16 = 5u, U32 = 6u, I32 = 7u;
const uint U10 = 8u, I10 = 9u, F11 = 10u, FIXED = 11u;
const uint NORMALIZED = 1u, INTEGER = 2u;

uint component(uint address, uint index) {
    uint type = TYPE;
    if (index >= COMPONENTS) return index < 3u ? 0u : CONVERSION == INTEGER ? 1u : floatBitsToUint(1.0);
    uint width = type == U8 || type == I8 ? 8u : type == F16 || type == U16 || type == I16 ? 16u : 32u;
    uint start = index * width;
    if (type == U10 || type == I10) { start = 10u * index; width = index == 3u ? 2u : 10u; }
    if (type == F11) { start = 11u * index; width = index == 2u ? 10u : 11u; }
    uint highest = ~0u >> 32u - width, bits = bytesAt(address + (start >> 3)) >> (start & 7u) & highest;
    bool isSigned = (type & 1u) == 1u;
    int signedBits = int(bits << 32u - width) >> 32u - width;

    if (type == F32) return bits;
    if (type == F16 || type == F11) return floatBitsToUint(unpackHalf2x16(type == F11 ? bits << 15u - width : bits).x);
    if (type == FIXED) return floatBitsToUint(float(signedBits) / 65536.0);
    if (CONVERSION == INTEGER) return isSigned ? uint(signedBits) : bits;
    float value = isSigned ? float(signedBits) : float(bits);
    return floatBitsToUint(CONVERSION == NORMALIZED ? max(value / float(isSigned ? highest >> 1 : highest), -1.0) : value);
}
