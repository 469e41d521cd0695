/* EGL on a Wayland window. It loads no shell protocol, so the compositor never shows the surface. */
#include "check.h"
#include <wayland-client.h>
#include <wayland-egl.h>

static void on_global(void *compositor, struct wl_registry *registry, uint32_t name, const char *interface, uint32_t version) {
    if (!strcmp(interface, "wl_compositor"))
        *(void **)compositor = wl_registry_bind(registry, name, &wl_compositor_interface, version < 4 ? version : 4);
}

static void window_takes_the_size_that_the_program_gives(void) {
    struct wl_display *wayland = wl_display_connect(NULL);
    struct wl_compositor *compositor = NULL;
    static const struct wl_registry_listener LISTENER = {.global = on_global};
    CHECK(wayland);
    wl_registry_add_listener(wl_display_get_registry(wayland), &LISTENER, &compositor);
    CHECK(wl_display_roundtrip(wayland) >= 0 && compositor);
    struct wl_egl_window *window = wl_egl_window_create(wl_compositor_create_surface(compositor), 16, 16);

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_WAYLAND_KHR, wayland, NULL);
    EGLConfig config;
    EGLint count, width;
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) && eglChooseConfig(display, NULL, &config, 1, &count));
    EGLSurface surface = eglCreatePlatformWindowSurface(display, config, window, NULL);
    CHECK(eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, CORE)) && eglSwapInterval(display, 0));
    CHECK(!strncmp((const char *)glGetString(GL_RENDERER), "mgl", 3));
    for (int size = 24; size <= 40; size += 8) {
        wl_egl_window_resize(window, size, size, 0, 0);
        CHECK(eglSwapBuffers(display, surface) && eglQuerySurface(display, surface, EGL_WIDTH, &width) && width == size);
        glClearColor(0, 1, 0, 1), glClear(GL_COLOR_BUFFER_BIT);
        CHECK(pixel_at(size - 1, size - 1) >> 8 == 0x00ff00);
    }
    CHECK(eglMakeCurrent(display, NULL, NULL, NULL) && eglTerminate(display) && wl_display_roundtrip(wayland) >= 0);
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(window_takes_the_size_that_the_program_gives)};
    return run_test(tests, COUNT(tests), argc, argv);
}
