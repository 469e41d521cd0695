#version 450
// IEEE 754 binary64 on pairs of words (low, high): rounded to nearest even, with subnormals, infinities and NaN.
//
// Drivers inline every call, so these choose with ?: instead of branching, and loop instead of repeating.
// An unpacked value is a significand m and an exponent e that stand for m * 2^(e - UNIT).

#define SIGN 0x80000000u
#define UNIT 1085
#define ZERO uvec2(0u)
#define ONE uvec2(0u, 0x3ff00000u)
#define NAN uvec2(0u, 0x7ff80000u)

uvec2 add64(uvec2 a, uvec2 b) { return uvec2(a.x + b.x, a.y + b.y + uint(a.x + b.x < a.x)); }
uvec2 sub64(uvec2 a, uvec2 b) { return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x)); }
bool less64(uvec2 a, uvec2 b) { return a.y < b.y || a.y == b.y && a.x < b.x; }
int top64(uvec2 a) { return a.y != 0u ? findMSB(a.y) + 32 : findMSB(a.x); }

// Shifts by 0 to 63.
uvec2 shl64(uvec2 a, int n) {
    uvec2 moved = a << (n & 31);
    return n > 31 ? uvec2(0u, moved.x) : uvec2(moved.x, moved.y | a.x >> 1 >> (~n & 31));
}

uvec2 shr64(uvec2 a, int n) {
    uvec2 moved = a >> (n & 31);
    return n > 31 ? uvec2(moved.y, 0u) : uvec2(moved.x | a.y << 1 << (~n & 31), moved.y);
}

// Shifts right by any amount, and sets the lowest bit if a set bit was lost.
uvec2 shrSticky(uvec2 a, int n) {
    n = min(n, 63);
    uint lost = ~(~0u << (n & 31));
    return shr64(a, n) | uvec2(uint((n > 31 ? a.x | a.y & lost : a.x & lost) != 0u), 0u);
}

int field(uvec2 a) { return int(a.y >> 20 & 0x7ffu); }
uvec2 infinity(uint sign) { return uvec2(0u, sign | 0x7ff00000u); }
bool isZero(uvec2 a) { return (a.x | a.y << 1) == 0u; }
uvec2 d_abs(uvec2 a) { return uvec2(a.x, a.y & ~SIGN); }
uvec2 d_negate(uvec2 a) { return uvec2(a.x, a.y ^ SIGN); }
bool d_isnan(uvec2 a) { return (a.y << 1 | uint(a.x != 0u)) > 0xffe00000u; }
bool d_isinf(uvec2 a) { return (a.y << 1 | uint(a.x != 0u)) == 0xffe00000u; }

// A normal value's leading bit comes to bit 62.
uvec2 unpack(uvec2 a, out int e) {
    e = field(a);
    uvec2 m = uvec2(a.x << 10, (a.y & 0xfffffu | (e != 0 ? 0x100000u : 0u)) << 10 | a.x >> 22);
    e = max(e, 1);
    return m;
}

// A subnormal's too.
uvec2 unpackNormalized(uvec2 a, out int e) {
    uvec2 m = unpack(a, e);
    int shift = 62 - top64(m);
    e -= shift;
    return shl64(m, shift);
}

// Normalises, rounds and packs. Inexactness is in the lowest bit of m.
uvec2 pack(uint sign, int e, uvec2 m) {
    int top = top64(m);
    e += top - 62;
    int shift = top - 62 + max(1 - e, 0);
    uvec2 left = shl64(m, max(-shift, 0));
    m = shrSticky(left, max(shift, 0));
    m = shr64(add64(m, uvec2(0x1ffu + (m.x >> 10 & 1u), 0u)), 10);
    m.y += uint(max(e, 1) - 1) << 20;
    return (top < 0 ? ZERO : e > 2046 ? uvec2(0u, 0x7ff00000u) : m) | uvec2(0u, sign);
}

uvec2 d_add(uvec2 a, uvec2 b) {
    bool swapped = less64(d_abs(a), d_abs(b)), opposed = (a.y ^ b.y) >= SIGN;
    uvec2 large = swapped ? b : a, small = swapped ? a : b;
    int e, lower;
    uvec2 m = unpack(large, e), n = unpack(small, lower);
    n = shrSticky(n, e - lower);
    uvec2 difference = sub64(m, n), total = add64(m, n);
    bool cancels = opposed && m == n;
    uvec2 sum = pack(cancels ? 0u : large.y & SIGN, e, opposed ? difference : total);
    return e < 2047 ? sum : cancels ? NAN : large;
}

uvec2 d_subtract(uvec2 a, uvec2 b) { return d_add(a, d_negate(b)); }

uvec2 d_multiply(uvec2 a, uvec2 b) {
    uint sign = (a.y ^ b.y) & SIGN;
    int e, f;
    uvec2 m = unpackNormalized(a, e), n = unpackNormalized(b, f);
    uvec4 high, low;
    umulExtended(m.xxyy, n.xyxy, high, low);
    // Both high words are below 2^31, so the middle terms cannot overflow.
    uvec2 middle = add64(add64(uvec2(low.y, high.y), uvec2(low.z, high.z)), uvec2(high.x, 0u));
    uvec2 upper = add64(uvec2(low.w, high.w), uvec2(middle.y, 0u));
    upper.x |= uint((middle.x | low.x) != 0u);
    uvec2 product = pack(sign, e + f - 1021, upper), infinite = infinity(sign);
    bool aIsNan = d_isnan(a), bIsNan = d_isnan(b);
    return max(e, f) < 2047 ? product : aIsNan || bIsNan || upper == ZERO ? NAN : infinite;
}

uvec2 d_divide(uvec2 a, uvec2 b) {
    uint sign = (a.y ^ b.y) & SIGN;
    int e, f;
    uvec2 rest = unpackNormalized(a, e), n = unpackNormalized(b, f), q = ZERO;
    bool aIsNan = d_isnan(a), bIsNan = d_isnan(b);
    bool isNan = aIsNan || bIsNan || min(e, f) == 2047 || (rest | n) == ZERO;
    for (int bit = 0; bit < 57; bit++) {
        bool fits = !less64(rest, n);
        rest = shl64(sub64(rest, fits ? n : ZERO), 1);
        q = shl64(q, 1) | uvec2(uint(fits), 0u);
    }
    q.x |= uint(rest != ZERO);
    uvec2 quotient = pack(sign, e - f + UNIT - 56, f == 2047 ? ZERO : q), infinite = infinity(sign);
    return isNan ? NAN : e == 2047 || n == ZERO ? infinite : quotient;
}

uvec2 d_sqrt(uvec2 a) {
    int e;
    uvec2 m = unpackNormalized(a, e);
    // The root is found a bit at a time, with 1 at bit 58.
    uvec2 rest = shr64(m, 3 + (e & 1)), root = ZERO;
    for (uvec2 bit = uvec2(0u, 1u << 26); bit != uvec2(4u, 0u); bit = shr64(bit, 1)) {
        uvec2 trial = shl64(root, 1) | bit;
        bool fits = !less64(rest, trial);
        rest = shl64(sub64(rest, fits ? trial : ZERO), 1);
        root |= fits ? bit : ZERO;
    }
    root.x |= uint(rest != ZERO);
    root = pack(0u, (e - 1023 >> 1) + UNIT - 58, root);
    return m == ZERO ? a : a.y >= SIGN ? NAN : e == 2047 ? a : root;
}

bool d_equal(uvec2 a, uvec2 b) {
    bool isNan = d_isnan(a), areZero = isZero(a | b);
    return a == b && !isNan || areZero;
}

bool d_less(uvec2 a, uvec2 b) {
    bool aIsNan = d_isnan(a), bIsNan = d_isnan(b), areZero = isZero(a | b), anyIsNegative = (a.y | b.y) >= SIGN;
    bool ordered = less64(anyIsNegative ? b : a, anyIsNegative ? a : b);
    return ordered && !aIsNan && !bIsNan && !areZero;
}

uvec2 d_from_uint(uint value) { return pack(0u, UNIT, uvec2(value, 0u)); }
uvec2 d_from_int(int value) { return pack(uint(value) & SIGN, UNIT, uvec2(abs(value), 0u)); }
uvec2 d_from_bool(bool value) { return value ? ONE : ZERO; }

uvec2 d_from_float(float value) {
    uint bits = floatBitsToUint(value), e = bits >> 23 & 255u, m = bits & 0x7fffffu;
    int shift = e == 0u ? 23 - findMSB(m) : 0;
    uint widened = e == 255u ? 2047u : e != 0u ? e + 896u : m != 0u ? uint(897 - shift) : 0u;
    m = m << shift & 0x7fffffu;
    return uvec2(m << 29, bits & SIGN | widened << 20 | m >> 3);
}

float d_to_float(uvec2 a) {
    int e;
    uvec2 wide = unpack(a, e);
    e -= 896;
    uint m = shrSticky(wide, 32 + max(1 - e, 0)).x;
    m = (m + 0x3fu + (m >> 7 & 1u) >> 7) + (uint(max(e, 1) - 1) << 23);
    bool isNan = d_isnan(a);
    return uintBitsToFloat(a.y & SIGN | (isNan ? 0x7fc00000u : e > 254 ? 0x7f800000u : m));
}

uint d_to_uint(uvec2 a) {
    int e;
    uvec2 m = unpack(a, e);
    uint whole = shr64(m, clamp(UNIT - e, 0, 63)).x;
    return a.y >= SIGN ? -whole : whole;
}

int d_to_int(uvec2 a) { return int(d_to_uint(a)); }
bool d_to_bool(uvec2 a) { return !isZero(a); }

// The weight of the units bit within the packed form; 1 when no bit is a fraction.
uvec2 unitOf(uvec2 a) { return shl64(uvec2(1u, 0u), clamp(1075 - field(a), 0, 52)); }

// The nearest whole number towards zero, or with `away` the next one.
uvec2 whole(uvec2 a, bool away) {
    uvec2 unit = unitOf(a), cut = add64(a & ~sub64(unit, uvec2(1u, 0u)), away ? unit : ZERO);
    return field(a) < 1023 ? (away ? ONE : ZERO) | uvec2(0u, a.y & SIGN) : cut;
}

uvec2 d_trunc(uvec2 a) { return whole(a, false); }
uvec2 d_floor(uvec2 a) { return whole(a, d_trunc(a) != a && a.y >= SIGN); }
uvec2 d_ceil(uvec2 a) { return whole(a, d_trunc(a) != a && a.y < SIGN); }

uvec2 d_roundEven(uvec2 a) {
    uvec2 unit = unitOf(a), twiceRest = shl64(a & sub64(unit, uvec2(1u, 0u)), 1);
    bool isPastHalf = less64(unit, twiceRest), isLarge = less64(uvec2(0u, 0x3fe00000u), d_abs(a));
    return whole(a, field(a) < 1023 ? isLarge : isPastHalf || twiceRest == unit && (a & unit) != ZERO);
}

uvec2 d_ldexp(uvec2 a, int power) {
    int e;
    uvec2 m = unpack(a, e), scaled = pack(a.y & SIGN, e + clamp(power, -4096, 4096), m);
    return e == 2047 ? a : scaled;
}

int d_frexpExponent(uvec2 a) {
    int e;
    uvec2 m = unpackNormalized(a, e);
    return m == ZERO || e == 2047 ? 0 : e - 1022;
}

uvec2 d_frexpMantissa(uvec2 a) { return d_ldexp(a, -d_frexpExponent(a)); }
