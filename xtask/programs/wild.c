/* Calls every GL command with made-up arguments, in a seeded order. None may crash, hang or panic.
 *
 *     wild none|core|compatibility SEED CALLS
 *
 * With TRACE in the environment, it names each command before it calls it. */
#include "check.h"
#include <limits.h>
#include <math.h>

static unsigned long long state;

static unsigned below(unsigned limit) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (state >> 33) % limit;
}

#define PICK(type, ...) ((type[]){__VA_ARGS__}[below(COUNT(((type[]){__VA_ARGS__})))])
#define ONE_OF(...) (below(16) ? PICK(GLenum, __VA_ARGS__) : below(3))

static int small(void) { return PICK(int, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 8, 16, -1); }
static long wild(void) { return below(4) ? small() : PICK(long, INT_MAX, INT_MIN, UINT_MAX, LONG_MAX, LONG_MIN, 65537, GL_LINEAR); }
static double real(void) { return below(4) ? small() / 2.0 : PICK(double, NAN, INFINITY, -INFINITY, 3e38, -3e38, 1e-40, 4e9); }

/* More than any command with small numbers reads or writes, in either direction. */
enum { ROOM = 1 << 20 };
static _Alignas(16) GLint all_integers[2 * ROOM], all_results[2 * ROOM];
static _Alignas(16) GLfloat floats[ROOM];
static GLint *const integers = all_integers + ROOM, *const results = all_results + ROOM;

static const void *or_null(const void *memory) { return below(32) ? memory : NULL; }

static const void *same_address(const void *address) {
    static const void *list[16];
    for (size_t index = 0; index < COUNT(list); index++) list[index] = address;
    return or_null(list);
}

static const char VERTEX[] = "in vec4 at; uniform vec4 shift; out vec4 shade; void main() { gl_Position = shade = at + shift; }";
static const char FRAGMENT[] = "in vec4 shade; uniform sampler2D image; out vec4 color; void main() { color = texture(image, shade.xy); }";

static const void *strings(void) { return same_address(PICK(const char *, VERTEX, FRAGMENT, "shade; no name is as long")); }
static const void *addresses(void) { return same_address(integers); }

typedef struct {
    const char *name;
    void (*call)(void *function);
} Call;
#include "wild_calls.h"

/* Leaves the modes in which most commands are refused, and makes sure that there is something to draw with. */
static void recover(int is_core) {
    GLuint array;
    glEnd(), glEndList(), glRenderMode(GL_RENDER), glEndConditionalRender(), glEndTransformFeedback();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glUseProgram(is_core || below(2) ? start_link("#version 330\n", VERTEX, FRAGMENT) : 0);
    glGenVertexArrays(1, &array), glBindVertexArray(array);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    int has_context = strcmp(argv[1], "none"), is_core = !strcmp(argv[1], "core");
    Headless it = open_mgl(is_core ? CORE : LEGACY);
    CHECK(has_context || eglMakeCurrent(it.display, NULL, NULL, NULL));
    state = strtoul(argv[2], NULL, 10);
    for (int index = 0; index < ROOM; index++) floats[index] = real();

    for (int done = 0; done < atoi(argv[3]); done++) {
        if (done % 1000 == 0) recover(is_core);
        for (int index = 0; index < 16; index++) integers[index] = below(2) * below(5);
        const Call *call = &CALLS[below(COUNT(CALLS))];
        if (getenv("TRACE")) fprintf(stderr, "%d %s\n", done, call->name);
        call->call(eglGetProcAddress(call->name));
        if (call->call == call_Begin && below(4)) glEnd();
    }

    /* Whatever that did, a new context works. */
    open_mgl(CORE);
    glClearColor(0, 1, 0, 1), glClear(GL_COLOR_BUFFER_BIT);
    CHECK(pixel_at(0, 0) == 0x00ff00ff);
    return 0;
}
