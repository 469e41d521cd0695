/* The main function of the benchmarks that have rows.
 *
 *     PROGRAM core|compat|gles [ROW,ROW… [STEPS]]
 *
 * With no row it lists them. A row is timed for ROW_SECONDS, with as many frames in flight as a swap allows, and a
 * glFinish at the end. Given STEPS, it runs that many and finishes every frame, so that what is counted does not depend
 * on the device's pace. */
#pragma once
#include "check.h"
#include "figures.h"
#include <valgrind/callgrind.h>

enum { WARM_FRAMES = 4, FRAMES_IN_FLIGHT = 2 };

typedef struct {
    const char *name;
    void (*step)(unsigned);
    /* If there are several, the frame starts with a clear. */
    unsigned steps_a_frame;
} Row;

typedef struct {
    const Row *rows;
    size_t row_count;
    EGLint size;
    /* Called before and after each row. */
    void (*set_up)(void), (*check)(void);
} Benchmark;

static inline void open_context(const char *api, EGLint size) {
    if (!strcmp(api, "gles")) open_headless(EGL_OPENGL_ES_API, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE}, size);
    else open_headless(EGL_OPENGL_API, strcmp(api, "compat") ? CORE : LEGACY, size);
    printf("GL_RENDERER: %s\n", glGetString(GL_RENDERER));
}

/* The check of a row whose draws cover only the corner of the framebuffer. */
static inline void check_corner(void) { CHECK(pixel_at(0, 0) >> 16 == 0xffff && pixel_at(8, 8) >> 8 == 0); }

static inline void frame(const Row *row, unsigned *step) {
    if (row->steps_a_frame > 1) glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (unsigned i = 0; i < row->steps_a_frame; i++) row->step((*step)++);
}

static inline void time_row(const Row *row, unsigned step) {
    unsigned first = step;
    Time start = now();
    GLsync fences[FRAMES_IN_FLIGHT] = {0};
    for (unsigned index = 0; seconds(CLOCK_MONOTONIC) - start.wall < ROW_SECONDS; index++) {
        GLsync *fence = &fences[index % FRAMES_IN_FLIGHT];
        if (*fence) glClientWaitSync(*fence, 0, ~0ull), glDeleteSync(*fence);
        frame(row, &step), *fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), glFlush();
    }
    glFinish();
    print_figures(step - first, since(start));
    for (int index = 0; index < FRAMES_IN_FLIGHT; index++) glDeleteSync(fences[index]);
}

static inline void count_row(const Row *row, unsigned step, unsigned steps) {
    static VulkanCounts uncounted;
    VulkanCounts *counts = &vulkan_counts ? &vulkan_counts : &uncounted;
    counts->passes = counts->loads = counts->stores = 0;
    unsigned first = step;
    long waits = 0, early = 0;
    Time start = now();
    /* Callgrind gives each row a numbered file, but for the last, which it writes at exit. */
    static unsigned rows;
    if (rows++) CALLGRIND_DUMP_STATS;
    CALLGRIND_START_INSTRUMENTATION;
    while (step - first < steps) {
        waits -= counts->waits, frame(row, &step), glFlush(), waits += counts->waits;
        glFinish();
        if (!early && step - first >= steps / 10) early = memory("VmRSS:");
    }
    CALLGRIND_STOP_INSTRUMENTATION;
    print_figures(step - first, since(start));
    printf(" frames %u early %ld late %ld peak %ld", (step - first) / row->steps_a_frame, early, memory("VmRSS:"), memory("VmHWM:"));
    printf(" passes %ld loads %ld stores %ld waits %ld", counts->passes, counts->loads, counts->stores, waits);
}

static inline int run_benchmark(Benchmark it, int argc, char **argv) {
    CHECK(argc > 1);
    if (argc == 2) {
        for (size_t index = 0; index < it.row_count; index++) puts(it.rows[index].name);
        return 0;
    }
    open_context(argv[1], it.size);
    for (char *rest, *name = strtok_r(argv[2], ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        const Row *row = it.rows;
        while (strcmp(row->name, name)) CHECK(++row < it.rows + it.row_count);
        it.set_up();
        unsigned step = 0;
        for (int warm = 0; warm < WARM_FRAMES; warm++) frame(row, &step), glFinish();
        if (argc > 3) count_row(row, step, (unsigned)atoi(argv[3]));
        else time_row(row, step);
        it.check();
        CHECK(glGetError() == GL_NO_ERROR);
        puts("");
    }
    return 0;
}
