/* Preloaded into eglretrace, which is told to repeat a recording's last frame for ever. It lets REPLAY_FRAMES frames pass,
 * in which the game loads, times the repeats, and ends the process. Each frame ends with glFinish in place of its swap. */
#include "figures.h"
#include <GL/gl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { WARM_REPEATS = 3 };

bool waffle_window_swap_buffers(void *window) {
    static int frames;
    static Time start;
    (void)window, glFinish();
    int timed = ++frames - atoi(getenv("REPLAY_FRAMES")) - WARM_REPEATS;
    if (timed == 0) start = now();
    if (timed > 0 && since(start).wall > 5 * ROW_SECONDS) {
        Time taken = since(start);
        printf("GL_RENDERER: %s\n", glGetString(GL_RENDERER)), print_figures((unsigned)timed, taken), puts("");
        fflush(stdout), _exit(0);
    }
    return true;
}
