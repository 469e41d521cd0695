#version 450
layout(location = 0) flat in ivec4 i;
layout(location = 0) out ivec4 r[8];

void main() {
    uvec4 u = uvec4(i), carry, borrow, high, low;
    ivec4 signedHigh, signedLow;
    r[0] = findMSB(i) * 10000 + findMSB(u) * 100 + findLSB(i) + (bitCount(i) << 24);
    r[1] = bitfieldExtract(i, i.x, i.y) + ivec4(bitfieldExtract(u, 28, 4)) + bitfieldReverse(i);
    r[2] = bitfieldInsert(i, i.wzyx, i.x, i.y) + bitfieldInsert(i, i.yxwz, 0, 32);
    r[3] = ivec4(uaddCarry(u, u.wzyx, carry) + usubBorrow(u, u.wzyx, borrow) + 2u * carry + 4u * borrow);
    umulExtended(u, u.zwzw, high, low);
    imulExtended(i, i.zwzw, signedHigh, signedLow);
    r[4] = ivec4(high + low) + 3 * signedHigh + signedLow;
    r[5] = mix(i, -i, lessThan(i, ivec4(2))) + ivec4(mix(bvec4(i), not(bvec4(i.wzyx)), equal(i & 1, ivec4(0))));
    r[6] = (i >> 3u) ^ ivec4(u >> 3) | ~i << ivec4(1, 2, 3, 4) & 5 - clamp(i, -3, 9) * sign(i) + ivec4(min(u, 6u));
    r[7] = ivec4(u / 7u + u % 5u) + i / 3 - -2147483648 + int(any(bvec4(i)) ^^ all(bvec4(i)));
}
