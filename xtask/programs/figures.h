/* What the benchmarks measure, and how they tell it: a line "figures: NAME NUMBER NAME NUMBER…" for each row. */
#pragma once
#include <stdio.h>
#include <string.h>
#include <time.h>

/* How long a timed row runs. */
#define ROW_SECONDS 0.2

/* Seconds on the wall, and of all threads on a processor. */
typedef struct {
    double wall, cpu;
} Time;

static inline double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline Time now(void) { return (Time){seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)}; }

static inline Time since(Time start) {
    Time end = now();
    return (Time){end.wall - start.wall, end.cpu - start.cpu};
}

/* Starts a line of figures, which the caller ends. The time has just ended. */
static inline void print_figures(unsigned count, Time time) {
    printf("figures: count %u wall %f cpu %f end %f", count, time.wall, time.cpu, seconds(CLOCK_MONOTONIC));
}

/* The KiB of a line of /proc/self/status: "VmRSS:" is resident now, and "VmHWM:" at the peak. */
static inline long memory(const char *label) {
    char line[256];
    long size = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, label, strlen(label))) sscanf(line + strlen(label), "%ld", &size);
    fclose(status);
    return size;
}

/* The Vulkan calls so far, as vulkan_probe.c counts them. */
typedef struct {
    _Atomic long passes, loads, stores, waits, compiles, pipelines;
} VulkanCounts;

/* Its address is null unless that library is preloaded. */
extern VulkanCounts vulkan_counts __attribute__((weak));
