/* Timing frames of steps, for the benchmarks. */
#include "check.h"
#include <time.h>
#include <valgrind/callgrind.h>

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void frame(void (*step)(unsigned), unsigned steps_a_frame, unsigned *count) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (unsigned i = 0; i < steps_a_frame; i++) step((*count)++);
    glFlush();
}

/* Runs for `steps`, or for a second if that is 0, after a frame that compiles what the row needs. The corner pixel must
 * then be lit, and the centre not. */
static void measure(void (*step)(unsigned), unsigned steps_a_frame, unsigned steps) {
    unsigned count = 0;
    frame(step, steps_a_frame, &count), glFinish();
    CALLGRIND_START_INSTRUMENTATION;
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    while (steps ? count - steps_a_frame < steps : seconds(CLOCK_MONOTONIC) - wall < 1) frame(step, steps_a_frame, &count);
    glFinish();
    CALLGRIND_TOGGLE_COLLECT;
    wall = seconds(CLOCK_MONOTONIC) - wall, cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    printf("count %u wall %f cpu %f\n", count - steps_a_frame, wall, cpu);
    CHECK(pixel_at(0, 0) >> 16 == 0xffff && pixel_at(8, 8) >> 8 == 0 && glGetError() == GL_NO_ERROR);
}
