// The tessellator (GL 4.6 §11.2.2). With neither a list nor seeds, an invocation counts one patch's primitives. With the
// running sum of those counts, it writes one primitive to the list, or the seed of one point. A patch's points are the
// vertices of its other primitives.
#define PATCHES ARGUMENT(0)
#define PATCH_WORDS ARGUMENT(1)
#define PATCH_LIST ARGUMENT(2)
#define PATCH_CORNERS ARGUMENT(3)
#define PATCH_TOTAL ARGUMENT(4)
#define SIDES ARGUMENT(5)
#define SPACING ARGUMENT(6)
#define CLOCKWISE ARGUMENT(7)
#define CORNERS ARGUMENT(8)
#define COUNTS ARGUMENT(9)
#define LIST ARGUMENT(10)
#define SEEDS ARGUMENT(11)
#define FIRST ARGUMENT(12)
// For a list: the running sum of the patches' points, and the first point that has a record.
#define POINT_COUNTS ARGUMENT(13)
#define FIRST_POINT ARGUMENT(14)

const uint EQUAL = 0u, EVEN = 1u, ODD = 2u;

// A level, clamped, and the number of segments that it makes.
struct Level { float value; uint segments; };

// The outer ones in the order of the sides, which run counterclockwise.
Level outer[4], inner[2];
// The primitive that `walk` found, each vertex as a ring (0 is outermost), a side and a step along it.
uvec3 found[3];
// The ring of a vertex that is given by its column and row instead.
const uint GRID = ~0u;

Level divide(float value, uint spacing) {
    value = clamp(value > 0.0 ? value : 0.0, spacing == EVEN ? 2.0 : 1.0, spacing == ODD ? 63.0 : 64.0);
    uint segments = uint(ceil(value));
    segments += spacing == EQUAL ? 0u : segments + spacing + 1u & 1u;
    return Level(spacing == EQUAL ? float(segments) : value, segments);
}

// The short segments lie at the middle. Rounding makes 1 - x exact, so that an edge is the same from either end.
float position(Level level, uint step) {
    uint nearer = min(step, level.segments - step);
    float x = nearer < level.segments / 2u ? float(nearer) / level.value : 0.5 - 0.5 * float(level.segments & 1u) / level.value;
    x = floor(x * 4194304.0 + 0.5) / 4194304.0;
    return nearer == step ? x : 1.0 - x;
}

uint segmentsOf(uint ring, uint side) {
    return ring == 0u ? outer[side].segments : inner[SIDES == 4u ? side & 1u : 0u].segments - 2u * ring;
}

vec3 coordinates(uvec3 vertex) {
    uint ring = vertex.x, side = vertex.y, step = vertex.z;
    if (ring == GRID) return vec3(position(inner[0], side), position(inner[1], step), 0.0);
    uint axis = SIDES == 4u ? side & 1u : 0u;
    float along = ring == 0u ? position(outer[side], step) : position(inner[axis], ring + step);
    float inset = position(inner[SIDES == 4u ? 1u - axis : 0u], ring);
    if (SIDES == 4u) {
        vec2 point = axis == 0u ? vec2(along, inset) : vec2(1.0 - inset, along);
        return vec3(side < 2u ? point : 1.0 - point, 0.0);
    }
    vec3 point = vec3(1.0 - along, along, 0.0) + vec3(-1.0, -1.0, 2.0) * (inset / 3.0);
    return side == 0u ? point : side == 1u ? point.zxy : point.yzx;
}

// The number that a vertex has among its patch's points.
uint ordinal(uvec3 vertex) {
    uint ring = vertex.x, side = vertex.y, step = vertex.z, columns = inner[0].segments, rows = inner[1].segments;
    if (SIDES == 2u) return step * (columns + 1u) + side;
    if (SIDES == 4u && ring != 0u) {
        uvec2 along = (side & 1u) == 0u ? uvec2(1u + step, 1u) : uvec2(columns - 1u, 1u + step);
        uvec2 cell = ring == GRID ? vertex.yz : side < 2u ? along : uvec2(columns, rows) - along;
        uint border = outer[0].segments + outer[1].segments + outer[2].segments + outer[3].segments;
        return border + (cell.y - 1u) * (columns - 1u) + cell.x - 1u;
    }
    if (step == segmentsOf(ring, side)) { side = (side + 1u) % SIDES; step = 0u; }
    for (uint before = 0u; before < side; before++) step += segmentsOf(ring, before);
    if (ring == 0u) return step;
    return step + outer[0].segments + outer[1].segments + outer[2].segments + 3u * (ring - 1u) * (columns - ring);
}

// Reads a patch's levels, and says whether it is drawn.
bool readLevels(uint record) {
    bool isDrawn = true, isWhole = true;
    for (uint side = 0u; side < SIDES; side++) {
        uint which = SIDES == 2u ? side : (side + 5u - SIDES) % SIDES;
        float value = uintBitsToFloat(arena[record + which]);
        isDrawn = isDrawn && value > 0.0;
        outer[side] = divide(value, SIDES == 2u && side == 0u ? EQUAL : SPACING);
        isWhole = isWhole && outer[side].segments == 1u;
    }
    vec2 values = uintBitsToFloat(uvec2(arena[record + 4u], arena[record + (SIDES == 4u ? 5u : 4u)]));
    isWhole = isWhole && !(values.x > 1.0) && !(values.y > 1.0);
    for (int axis = 0; axis < 2; axis++) {
        inner[axis] = divide(isWhole || values[axis] > 1.0 ? values[axis] : 1.00001, SPACING);
    }
    if (SIDES == 2u) inner = Level[2](outer[1], outer[0]);
    return isDrawn;
}

// Finds the primitive with a number, or, if the patch has fewer, gives how many it has.
uint walk(uint number) {
    bool makesPoints = CORNERS == 1u;
    uint left = number, columns = inner[0].segments, rows = inner[1].segments;
    if (SIDES == 2u) {
        columns += uint(makesPoints);
        found[0] = uvec3(GRID, left % columns, left / columns);
        found[1] = found[0] + uvec3(0u, 1u, 0u);
        return columns * rows;
    }
    uint rings = SIDES == 4u ? 1u : (columns + 1u) / 2u;
    for (uint ring = 0u; ring < rings; ring++) {
        if (!makesPoints && columns == 2u * ring + 1u) {
            // The innermost triangle, or the two of an undivided quad.
            found = uvec3[3](uvec3(ring, 0u, 0u), uvec3(ring, 1u + (left & 1u), 0u), uvec3(ring, 2u + (left & 1u), 0u));
            return number - left + SIDES - 2u;
        }
        for (uint side = 0u; side < SIDES; side++) {
            uint outside = segmentsOf(ring, side), count = outside + (makesPoints ? 0u : segmentsOf(ring + 1u, side));
            if (left < count) {
                // The triangles between two rings take their bases from each in turn, evenly.
                uint step = (left * outside + count / 2u) / count, next = ((left + 1u) * outside + count / 2u) / count;
                found[0] = uvec3(ring, side, step);
                found[2] = uvec3(ring + 1u, side, left - step);
                found[1] = (next > step ? found[0] : found[2]) + uvec3(0u, 0u, 1u);
                return 0u;
            }
            left -= count;
        }
    }
    if (SIDES == 3u) {
        found[0] = uvec3(rings, 0u, 0u);
        return number - left + uint(makesPoints && (columns & 1u) == 0u);
    }
    uint width = columns - (makesPoints ? 1u : 2u), height = rows - (makesPoints ? 1u : 2u);
    uint cell = makesPoints ? left : left / 2u;
    found[0] = uvec3(GRID, 1u + cell % max(width, 1u), 1u + cell / max(width, 1u));
    found[1] = found[0] + uvec3(0u, 1u, left & 1u);
    found[2] = found[0] + uvec3(0u, ~left & 1u, 1u);
    return number - left + width * height * (makesPoints ? 1u : 2u);
}

void run(uint id) {
    uint total = arena[PATCH_TOTAL], owner = id, number = ~0u;
    bool isCounting = LIST == 0u && SEEDS == 0u;
    if (!isCounting) {
        number = FIRST + id;
        owner = 0u;
        for (uint bit = 1u << findMSB(total); bit != 0u; bit >>= 1) {
            if (owner + bit < total && arena[COUNTS + owner + bit - 1u] <= number) owner += bit;
        }
        number -= owner == 0u ? 0u : arena[COUNTS + owner - 1u];
    }
    uint count = owner < total && readLevels(PATCHES + owner * PATCH_WORDS) ? walk(number) : 0u;
    if (isCounting) { arena[COUNTS + id] = count; return; }

    uint corners = CORNERS, entry = LIST + id * (corners + 1u), seed = SEEDS + 5u * id;
    uint primitive = arena[PATCH_LIST + owner * (PATCH_CORNERS + 1u)];
    if (LIST == 0u) {
        uvec3 point = floatBitsToUint(coordinates(found[0]));
        arena[seed] = owner;
        arena[seed + 1u] = primitive;
        for (uint axis = 0u; axis < 3u; axis++) arena[seed + 2u + axis] = point[axis];
        return;
    }
    uint first = (owner == 0u ? 0u : arena[POINT_COUNTS + owner - 1u]) - FIRST_POINT;
    arena[entry] = primitive;
    for (uint corner = 0u; corner < corners; corner++) {
        arena[entry + 1u + corner] = first + ordinal(found[corners == 3u && CLOCKWISE != 0u ? (3u - corner) % 3u : corner]);
    }
}
