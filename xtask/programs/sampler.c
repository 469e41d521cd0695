/* Preloaded to see where a program's CPU time goes. At each tick of the kernel's clock, every thread that is running adds
 * a line "NANOSECONDS LIBRARY" to the file SAMPLER_FILE. Generated code and the program itself have no library. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#ifdef __aarch64__
#define INTERRUPTED_AT(context) (context)->uc_mcontext.pc
#else
#define INTERRUPTED_AT(context) (context)->uc_mcontext.gregs[REG_RIP]
#endif

static int file;

/* It formats by hand, since a signal handler may not call printf. */
static void take_sample(int signal, siginfo_t *details, void *context) {
    (void)signal, (void)details;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    char digits[20];
    unsigned long left = (unsigned long)now.tv_sec * 1000000000 + (unsigned long)now.tv_nsec;
    for (size_t place = sizeof digits; place-- > 0; left /= 10) digits[place] = (char)('0' + left % 10);
    struct dl_find_object found;
    char *library = _dl_find_object((void *)INTERRUPTED_AT((ucontext_t *)context), &found) ? "" : found.dlfo_link_map->l_name;
    struct iovec line[] = {{digits, sizeof digits}, {" ", 1}, {library, strlen(library)}, {"\n", 1}};
    if (writev(file, line, 4) < 0) abort();
}

/* Each thread has its own timer, because a process's would lose one of two ticks that come together. */
static void sample_this_thread(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
    struct itimerspec every_tick = {{0, 100000}, {0, 100000}};
    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) || timer_settime(timer, 0, &every_tick, NULL)) abort();
    /* Mesa's threads start with all signals blocked. */
    sigset_t signals;
    sigemptyset(&signals), sigaddset(&signals, SIGPROF), pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

__attribute__((constructor)) static void start_sampling(void) {
    file = open(getenv("SAMPLER_FILE"), O_WRONLY | O_APPEND | O_CLOEXEC);
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    sample_this_thread();
}

typedef struct {
    void *(*function)(void *), *argument;
} Work;

static void *run_sampled(void *boxed) {
    Work work = *(Work *)boxed;
    free(boxed), sample_this_thread();
    return work.function(work.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
    typeof(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    Work *work = malloc(sizeof *work);
    *work = (Work){function, argument};
    return create(thread, attributes, run_sampled, work);
}
