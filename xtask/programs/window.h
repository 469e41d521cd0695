/* Checks on what an X window shows. */
#pragma once
#include "check.h"
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <unistd.h>

/* Blue, with GL's first eight rows red, which a window shows at its bottom. */
static inline void draw_red_under_blue(void) {
    glClearColor(0, 0, 1, 1), glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST), glScissor(0, 0, 1000, 8);
    glClearColor(1, 0, 0, 1), glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

/* Presenting is asynchronous, so this waits for the pixel to become 0xRRGGBB. */
static inline int comes_to_show(Display *x11, Window window, int x, int y, unsigned long color) {
    for (int attempt = 0; attempt < 3000; attempt++, usleep(10000)) {
        XImage *image = XGetImage(x11, window, x, y, 1, 1, AllPlanes, ZPixmap);
        unsigned long shown = XGetPixel(image, 0, 0) & 0xffffff;
        XDestroyImage(image);
        if (shown == color) return 1;
    }
    return 0;
}
