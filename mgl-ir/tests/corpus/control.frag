#version 450
layout(location = 0) flat in ivec4 i;
layout(location = 0) out ivec4 r[3];
int calls = 0;

int search(int wanted, inout int steps) {
    for (int a = 0; a < 4; a++) {
        switch (a + wanted) {
        case 2: continue;
        case 3: steps += 10;
        default: steps++;
        case 7: if (a == 2) return a; break;
        case 9: steps *= 2;
        }
        while (steps > 12) if (--steps == wanted + 11) return -1;
    }
    return 99;
}

int next() { return ++calls; }

void main() {
    int steps = 0, x = i.x, y = i.y;
    r[0].x = search(i.x, steps);
    r[0].y = steps;
    for (int n = 0; n < i.y; n++) { int kept = x; x = y; y = kept; }
    r[0].zw = ivec2(x, y);
    do { if (x++ % 2 == 0) continue; y += x; } while (next() < 5);
    do { y++; } while (false);
    for (int n = 0; n < 9; n += next() % 3) { if (n == i.x) continue; if (n > i.y + 3) break; y += n; }
    r[1] = ivec4(x, y, calls, i.x > 1 && next() > 0 ? next() : -next());
    int last;
    for (int n = 0;; n++) { last = n * n; if (n >= i.x) break; }
    r[2] = ivec4(last, x + (x = 3) + x, calls, 0);
}
