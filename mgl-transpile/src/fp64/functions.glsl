
// GLSL's functions on doubles, in terms of the arithmetic. Each is named `d_` and its GLSL name.

bool d_notEqual(uvec2 a, uvec2 b) { return !d_equal(a, b); }
bool d_greater(uvec2 a, uvec2 b) { return d_less(b, a); }
bool d_lessEqual(uvec2 a, uvec2 b) { bool same = d_equal(a, b); return d_less(a, b) || same; }
bool d_greaterEqual(uvec2 a, uvec2 b) { return d_lessEqual(b, a); }

uvec2 d_round(uvec2 a) { return d_roundEven(a); }
uvec2 d_inversesqrt(uvec2 a) { return d_divide(ONE, d_sqrt(a)); }
uvec2 d_sign(uvec2 a) { return isZero(a) ? ZERO : ONE | uvec2(0u, a.y & SIGN); }
uvec2 d_fract(uvec2 a) { return d_subtract(a, d_floor(a)); }
uvec2 d_mod(uvec2 a, uvec2 b) { return d_subtract(a, d_multiply(b, d_floor(d_divide(a, b)))); }
uvec2 d_min(uvec2 a, uvec2 b) { return d_less(b, a) ? b : a; }
uvec2 d_max(uvec2 a, uvec2 b) { return d_less(a, b) ? b : a; }
uvec2 d_clamp(uvec2 a, uvec2 low, uvec2 high) { return d_min(d_max(a, low), high); }
uvec2 d_fma(uvec2 a, uvec2 b, uvec2 c) { return d_add(d_multiply(a, b), c); }
uvec2 d_mix(uvec2 a, uvec2 b, uvec2 t) { return d_fma(a, d_subtract(ONE, t), d_multiply(b, t)); }
uvec2 d_select(uvec2 a, uvec2 b, bool second) { return second ? b : a; }
uvec2 d_step(uvec2 edge, uvec2 a) { return d_less(a, edge) ? ZERO : ONE; }
uvec2 d_matrixCompMult(uvec2 a, uvec2 b) { return d_multiply(a, b); }

uvec2 d_modfFraction(uvec2 a) {
    uvec2 fraction = d_subtract(a, d_trunc(a));
    return (d_isinf(a) ? ZERO : fraction) | uvec2(0u, a.y & SIGN);
}

uvec2 d_smoothstep(uvec2 low, uvec2 high, uvec2 a) {
    const uvec2 minusTwo = uvec2(0u, 0xc0000000u), three = uvec2(0u, 0x40080000u);
    uvec2 t = d_clamp(d_divide(d_subtract(a, low), d_subtract(high, low)), ZERO, ONE);
    return d_multiply(d_multiply(t, t), d_fma(t, minusTwo, three));
}

// The functions of whole vectors and matrices take them padded to four, and then the true size.

#define VECTOR uvec2[4]
#define MATRIX uvec2[4][4]

uvec2 d_dot(VECTOR a, VECTOR b, int n) {
    // Negative zero is the one value that changes no sum.
    uvec2 sum = uvec2(0u, SIGN);
    for (int i = 0; i < n; i++) sum = d_fma(a[i], b[i], sum);
    return sum;
}

uvec2 d_length(VECTOR a, int n) { return d_sqrt(d_dot(a, a, n)); }

uvec2 d_distance(VECTOR a, VECTOR b, int n) {
    for (int i = 0; i < n; i++) a[i] = d_subtract(a[i], b[i]);
    return d_length(a, n);
}

VECTOR d_normalize(VECTOR a, int n) {
    uvec2 size = d_length(a, n);
    for (int i = 0; i < n; i++) a[i] = d_divide(a[i], size);
    return a;
}

VECTOR d_cross(VECTOR a, VECTOR b, int n) {
    VECTOR result = a;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        result[i] = d_subtract(d_multiply(a[j], b[k]), d_multiply(b[j], a[k]));
    }
    return result;
}

VECTOR d_faceforward(VECTOR normal, VECTOR incident, VECTOR reference, int n) {
    uint flip = d_less(d_dot(reference, incident, n), ZERO) ? 0u : SIGN;
    for (int i = 0; i < n; i++) normal[i].y ^= flip;
    return normal;
}

VECTOR d_reflect(VECTOR incident, VECTOR normal, int n) {
    uvec2 scale = d_negate(d_ldexp(d_dot(normal, incident, n), 1));
    for (int i = 0; i < n; i++) incident[i] = d_fma(scale, normal[i], incident[i]);
    return incident;
}

VECTOR d_refract(VECTOR incident, VECTOR normal, VECTOR ratio, int n) {
    uvec2 eta = ratio[0], cosine = d_dot(normal, incident, n);
    uvec2 k = d_fma(d_multiply(eta, eta), d_fma(cosine, cosine, d_negate(ONE)), ONE);
    uvec2 scale = d_negate(d_fma(eta, cosine, d_sqrt(k)));
    bool isReflected = d_less(k, ZERO);
    for (int i = 0; i < n; i++) {
        uvec2 refracted = d_fma(eta, incident[i], d_multiply(scale, normal[i]));
        incident[i] = isReflected ? ZERO : refracted;
    }
    return incident;
}

// The sum over all permutations: one product and one sum in the code, and exact on small whole numbers.
uvec2 d_determinant(MATRIX m, int n) {
    uvec2 sum = ZERO;
    for (int permutation = n == 2 ? 2 : n == 3 ? 6 : 24; permutation > 0; permutation--) {
        uvec2 term = ONE;
        int digits = permutation, unusedRows = 0x3210;
        for (int column = 0; column < n; column++) {
            int pick = digits % (n - column), below = (1 << 4 * pick) - 1;
            digits /= n - column;
            term = d_multiply(term, m[column][unusedRows >> 4 * pick & 3]);
            term.y ^= uint(pick) << 31;
            unusedRows = unusedRows & below | unusedRows >> 4 & ~below;
        }
        sum = d_add(sum, term);
    }
    return sum;
}

// Cramer's rule. The first trip replaces no column, and so finds the divisor.
MATRIX d_inverse(MATRIX m, int n) {
    MATRIX result = m;
    uvec2 divisor = ONE;
    for (int cell = -1; cell < n * n; cell++) {
        int column = max(cell, 0) / n, row = max(cell, 0) % n;
        MATRIX replaced = m;
        for (int i = 0; i < n && cell >= 0; i++) replaced[row][i] = i == column ? ONE : ZERO;
        uvec2 value = d_determinant(replaced, n);
        divisor = cell < 0 ? value : divisor;
        result[column][row] = d_divide(value, divisor);
    }
    return result;
}
