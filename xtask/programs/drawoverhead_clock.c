/* Preloaded into piglit's drawoverhead in place of its clock, to make its rows short and to tell their CPU time.
 *
 * The program times a number of draws and a glFinish. If that took under a second, it tries again with the number that
 * should take one. So the clock decides how many draws come next, and when the row ends. The program's own figure is
 * then meaningless; this library counts the draws and prints the true one. Under callgrind a row has a fixed length. */
#include "figures.h"
#include <EGL/egl.h>
#include <GL/gl.h>
#include <stdint.h>
#include <valgrind/callgrind.h>

/* The first try has one draw, and each of these multiplies it by about 45. They compile what the row needs. */
enum { GROWING_TRIES = 2 };
#define GROWING 0.025
#define ONCE_MORE 0.999
#define ENOUGH 1.001

static unsigned draws;

#define COUNTED(name, parameters, arguments)                                     \
    extern void(*piglit_dispatch_##name) parameters __attribute__((weak));       \
    static void(*real_##name) parameters;                                        \
    static void counted_##name parameters { draws++, real_##name arguments; }    \
    static void count_##name(void) {                                             \
        real_##name = (void(*) parameters)eglGetProcAddress(#name), piglit_dispatch_##name = counted_##name; \
    }
COUNTED(glDrawArrays, (GLenum mode, GLint first, GLsizei count), (mode, first, count))
COUNTED(glDrawElements, (GLenum mode, GLsizei count, GLenum type, const void *at), (mode, count, type, at))
COUNTED(glCallList, (GLuint list), (list))

static unsigned tries;

static int is_counted(void) { return RUNNING_ON_VALGRIND && tries == GROWING_TRIES + 1; }

/* The seconds that the program is told a try took. */
static double judge(Time taken) {
    if (tries < GROWING_TRIES) return GROWING;
    if (RUNNING_ON_VALGRIND) return is_counted() ? ENOUGH : ONCE_MORE;
    double share = taken.wall / ROW_SECONDS;
    if (tries > GROWING_TRIES && share > 0.5) return ENOUGH;
    return share < ONCE_MORE ? share : ONCE_MORE;
}

int64_t piglit_time_get_nano(void) {
    static int is_running;
    static Time start;
    if ((is_running = !is_running)) {
        if (!real_glCallList) {
            printf("GL_RENDERER: %s\n", glGetString(GL_RENDERER));
            count_glDrawArrays(), count_glDrawElements(), count_glCallList();
        }
        /* It then stays on, since each switch makes callgrind translate all code again. */
        if (is_counted()) {
            CALLGRIND_START_INSTRUMENTATION;
            CALLGRIND_ZERO_STATS;
        }
        draws = 0, start = now();
        return 0;
    }
    Time taken = since(start);
    if (is_counted()) CALLGRIND_DUMP_STATS;
    double told = judge(taken);
    tries++;
    if (told == ENOUGH) print_figures(draws, taken), puts(""), tries = 0;
    return (int64_t)(told * 1e9);
}
