/* The C forms of the compatibility profile's commands: each type, size and spelling reaches the same state, both at
 * once and from a display list. What that state draws is tested in mgl-compat. */
#include "check.h"
#include <limits.h>

static int are_near(const GLfloat *found, const GLfloat *wanted, size_t count) {
    for (size_t at = 0; at < count; at++)
        if (!(found[at] - wanted[at] < 0.005f && wanted[at] - found[at] < 0.005f)) return 0;
    return 1;
}

static GLfloat found[64];

/* Runs a command directly and then from a list, and each time `query` must put these numbers into `found`. */
#define GIVES(command, query, ...)                                                              \
    for (int listed = 0; listed < 2; listed++) {                                                \
        const GLfloat wanted[] = {__VA_ARGS__};                                                 \
        glPushAttrib(GL_ALL_ATTRIB_BITS), glPushMatrix();                                       \
        if (listed) glNewList(1, GL_COMPILE), command, glEndList(), glCallList(1);              \
        else command;                                                                           \
        memset(found, 0xff, sizeof found), query;                                               \
        if (!are_near(found, wanted, COUNT(wanted)) || glGetError()) fail(__FILE__, __LINE__, #command); \
        glPopMatrix(), glPopAttrib();                                                           \
    }
#define SETS(command, name, ...) GIVES((command), glGetFloatv(name, found), __VA_ARGS__)

/* A command's scalar and vector form, in one type and in the usual four. `arguments` is in brackets. */
#define BARE(...) __VA_ARGS__
#define FORMS(check, stem, type, arguments, ...) \
    check(stem arguments, __VA_ARGS__) check(stem##v(((const type[]){BARE arguments})), __VA_ARGS__)
#define TYPES(check, stem, arguments, ...)                                                                     \
    FORMS(check, stem##s, GLshort, arguments, __VA_ARGS__) FORMS(check, stem##i, GLint, arguments, __VA_ARGS__) \
    FORMS(check, stem##f, GLfloat, arguments, __VA_ARGS__) FORMS(check, stem##d, GLdouble, arguments, __VA_ARGS__)

static void start(void) { open_headless(EGL_OPENGL_API, LEGACY, 16); }

/* Coordinates count pixels, and depth is a sixteenth of 8 - z. */
static void start_in_pixels(void) { start(), glMatrixMode(GL_PROJECTION), glOrtho(0, 16, 0, 16, -8, 8), glMatrixMode(GL_MODELVIEW); }

#define TEN_BITS GL_UNSIGNED_INT_2_10_10_10_REV
static const GLuint ONE_TWO_THREE_TWO = 1 | 2 << 10 | 3 << 20 | 2u << 30, MAGENTA = 1023 | 1023 << 20;

static void colours_and_normals_span_their_types(void) {
    start();
#define SIGNED(letters, type, most)                                                         \
    FORMS(SETS, glNormal3##letters, type, (most, 0, -most), GL_CURRENT_NORMAL, 1, 0, -1)    \
    UNSIGNED(letters, type, most)
#define UNSIGNED(letters, type, most)                                                                \
    FORMS(SETS, glColor3##letters, type, (most, 0, most / 2), GL_CURRENT_COLOR, 1, 0, 0.5f, 1)       \
    FORMS(SETS, glColor4##letters, type, (0, most, 0, most / 2), GL_CURRENT_COLOR, 0, 1, 0, 0.5f)    \
    FORMS(SETS, glSecondaryColor3##letters, type, (most, 0, most / 2), GL_CURRENT_SECONDARY_COLOR, 1, 0, 0.5f)
    SIGNED(b, GLbyte, SCHAR_MAX) SIGNED(s, GLshort, SHRT_MAX) SIGNED(i, GLint, INT_MAX) SIGNED(f, GLfloat, 1.f) SIGNED(d, GLdouble, 1.)
    UNSIGNED(ub, GLubyte, UCHAR_MAX) UNSIGNED(us, GLushort, USHRT_MAX) UNSIGNED(ui, GLuint, UINT_MAX)
#define PACKED(check, stem, word, ...) check(stem##ui(TEN_BITS, word), __VA_ARGS__) check(stem##uiv(TEN_BITS, &word), __VA_ARGS__)
    PACKED(SETS, glColorP3, MAGENTA, GL_CURRENT_COLOR, 1, 0, 1, 1)
    PACKED(SETS, glColorP4, MAGENTA, GL_CURRENT_COLOR, 1, 0, 1, 0)
    PACKED(SETS, glSecondaryColorP3, MAGENTA, GL_CURRENT_SECONDARY_COLOR, 1, 0, 1)
    PACKED(SETS, glNormalP3, MAGENTA, GL_CURRENT_NORMAL, 1, 0, 1)
}

static void other_attributes_keep_their_numbers(void) {
    start();
#define ON_UNIT_2(command, ...) GIVES((command), (glActiveTexture(GL_TEXTURE2), glGetFloatv(GL_CURRENT_TEXTURE_COORDS, found)), __VA_ARGS__)
#define MULTI(stem, type, arguments, ...) \
    ON_UNIT_2(stem(GL_TEXTURE2, BARE arguments), __VA_ARGS__) ON_UNIT_2(stem##v(GL_TEXTURE2, (const type[]){BARE arguments}), __VA_ARGS__)
#define COORDS(size, arguments, ...)                                                                                          \
    TYPES(SETS, glTexCoord##size, arguments, GL_CURRENT_TEXTURE_COORDS, __VA_ARGS__)                                          \
    PACKED(SETS, glTexCoordP##size, ONE_TWO_THREE_TWO, GL_CURRENT_TEXTURE_COORDS, __VA_ARGS__)                                      \
    MULTI(glMultiTexCoord##size##s, GLshort, arguments, __VA_ARGS__) MULTI(glMultiTexCoord##size##i, GLint, arguments, __VA_ARGS__)     \
    MULTI(glMultiTexCoord##size##f, GLfloat, arguments, __VA_ARGS__) MULTI(glMultiTexCoord##size##d, GLdouble, arguments, __VA_ARGS__)  \
    ON_UNIT_2(glMultiTexCoordP##size##ui(GL_TEXTURE2, TEN_BITS, ONE_TWO_THREE_TWO), __VA_ARGS__)                                    \
    ON_UNIT_2(glMultiTexCoordP##size##uiv(GL_TEXTURE2, TEN_BITS, &ONE_TWO_THREE_TWO), __VA_ARGS__)
    COORDS(1, (1), 1, 0, 0, 1) COORDS(2, (1, 2), 1, 2, 0, 1) COORDS(3, (1, 2, 3), 1, 2, 3, 1) COORDS(4, (1, 2, 3, 2), 1, 2, 3, 2)
    TYPES(SETS, glIndex, (7), GL_CURRENT_INDEX, 7) FORMS(SETS, glIndexub, GLubyte, (7), GL_CURRENT_INDEX, 7)
    FORMS(SETS, glFogCoordf, GLfloat, (7), GL_CURRENT_FOG_COORD, 7) FORMS(SETS, glFogCoordd, GLdouble, (7), GL_CURRENT_FOG_COORD, 7)
    FORMS(SETS, glEdgeFlag, GLboolean, (GL_FALSE), GL_EDGE_FLAG, 0)
}

static GLfloat fed[64];
static void start_feedback(void) { memset(fed, 0, sizeof fed), glFeedbackBuffer(COUNT(fed), GL_3D, fed), glRenderMode(GL_FEEDBACK); }
static void take_feedback(void) { CHECK(glRenderMode(GL_RENDER) > 0), memcpy(found, fed, sizeof fed), start_feedback(); }
#define FEEDS(command, ...) GIVES((command), take_feedback(), __VA_ARGS__)
#define PLOTS(command, ...) FEEDS((glBegin(GL_POINTS), command, glEnd()), GL_POINT_TOKEN, __VA_ARGS__)

static void positions_arrive_in_every_form(void) {
    start_in_pixels(), start_feedback();
#define POSITIONS(size, arguments, ...)                                                                    \
    TYPES(PLOTS, glVertex##size, arguments, __VA_ARGS__) PACKED(PLOTS, glVertexP##size, ONE_TWO_THREE_TWO, __VA_ARGS__) \
    TYPES(SETS, glRasterPos##size, arguments, GL_CURRENT_RASTER_POSITION, __VA_ARGS__)
    POSITIONS(2, (1, 2), 1, 2, 0.5f) POSITIONS(3, (1, 2, 3), 1, 2, 5 / 16.f) POSITIONS(4, (1, 2, 3, 2), 0.5f, 1, 6.5f / 16)
    TYPES(SETS, glWindowPos2, (40, 2), GL_CURRENT_RASTER_POSITION, 40, 2, 0, 1)
    TYPES(SETS, glWindowPos3, (40, 2, 3), GL_CURRENT_RASTER_POSITION, 40, 2, 1, 1)
    PLOTS(glVertexAttrib2f(0, 1, 2), 1, 2)
#define RECT(letter, type)                                                                     \
    FEEDS(glRect##letter(1, 2, 3, 4), GL_POLYGON_TOKEN, 4, 1, 2, 0.5f, 3, 2, 0.5f, 3, 4)       \
    FEEDS(glRect##letter##v((const type[]){1, 2}, (const type[]){3, 4}), GL_POLYGON_TOKEN, 4, 1, 2, 0.5f, 3, 2, 0.5f, 3, 4)
    RECT(s, GLshort) RECT(i, GLint) RECT(f, GLfloat) RECT(d, GLdouble)
    FEEDS((glPassThrough(5), glBitmap(0, 0, 0, 0, 0, 0, NULL)), GL_PASS_THROUGH_TOKEN, 5, GL_BITMAP_TOKEN)
}

static void evaluators_take_floats_and_doubles(void) {
    start_in_pixels(), start_feedback(), glEnable(GL_MAP1_VERTEX_3), glEnable(GL_MAP2_VERTEX_3);
#define EVALUATE(letter, type) {                                                                              \
        const type points[] = {0, 0, 0, 0, 8, 0, 8, 0, 0, 8, 8, 0};                                           \
        glMap1##letter(GL_MAP1_VERTEX_3, 0, 8, 9, 2, points), glMap2##letter(GL_MAP2_VERTEX_3, 0, 8, 6, 2, 0, 8, 3, 2, points); \
        FORMS(PLOTS, glEvalCoord1##letter, type, (3), 3, 3) FORMS(PLOTS, glEvalCoord2##letter, type, (3, 5), 3, 5) \
        glMapGrid1##letter(4, 0, 8), glMapGrid2##letter(4, 0, 8, 2, 0, 8);                                    \
        PLOTS(glEvalPoint1(1), 2, 2) PLOTS(glEvalPoint2(1, 1), 2, 4)                                          \
        FEEDS(glEvalMesh1(GL_POINT, 1, 2), GL_POINT_TOKEN, 2, 2, 0.5f, GL_POINT_TOKEN, 4, 4)                  \
        FEEDS(glEvalMesh2(GL_POINT, 3, 3, 1, 1), GL_POINT_TOKEN, 6, 4)                                        \
        type domain[2];                                                                                       \
        glGetMap##letter##v(GL_MAP1_VERTEX_3, GL_DOMAIN, domain), CHECK(domain[1] == 8);                      \
    }
    EVALUATE(f, GLfloat) EVALUATE(d, GLdouble)
    GLint orders[2];
    glGetMapiv(GL_MAP2_VERTEX_3, GL_ORDER, orders), CHECK(orders[0] == 2 && orders[1] == 2 && glIsEnabled(GL_MAP2_VERTEX_3));
}

static void matrices_take_floats_and_doubles(void) {
    start();
#define MATRICES(letter, type) {                                                                         \
        const type matrix[16] = {1, 2, 3, 4, 5, 6, 7, 8};                                                \
        SETS(glLoadMatrix##letter(matrix), GL_MODELVIEW_MATRIX, 1, 2, 3, 4, 5)                           \
        SETS(glMultMatrix##letter(matrix), GL_TRANSPOSE_MODELVIEW_MATRIX, 1, 5, 0, 0, 2)                 \
        SETS(glLoadTransposeMatrix##letter(matrix), GL_MODELVIEW_MATRIX, 1, 5, 0, 0, 2)                  \
        SETS(glMultTransposeMatrix##letter(matrix), GL_MODELVIEW_MATRIX, 1, 5, 0, 0, 2)                  \
        SETS(glTranslate##letter(2, 3, 4), GL_TRANSPOSE_MODELVIEW_MATRIX, 1, 0, 0, 2, 0, 1, 0, 3)        \
        SETS(glScale##letter(2, 3, 4), GL_MODELVIEW_MATRIX, 2, 0, 0, 0, 0, 3)                            \
        SETS(glRotate##letter(90, 0, 0, 1), GL_MODELVIEW_MATRIX, 0, 1, 0, 0, -1, 0)                      \
    }
    MATRICES(f, GLfloat) MATRICES(d, GLdouble)
    SETS((glFrustum(-1, 1, -1, 1, 2, 4), glLoadIdentity(), glFrustum(-1, 1, -1, 1, 3, 4)), GL_MODELVIEW_MATRIX, 3, 0)
    GLdouble plane[4] = {1, 2, 3, 4};
    glScalef(2, 2, 2), glClipPlane(GL_CLIP_PLANE5, plane), glGetClipPlane(GL_CLIP_PLANE5, plane), CHECK(plane[1] == 1 && plane[3] == 4);
}

static void parameters_take_integers_and_floats(void) {
    start();
#define PARAMETERS(letter, type, one) {                                                                                              \
        const type color[] = {0, one, 0, one}, numbers[] = {3, 2, 1, 0};                                                             \
        GIVES(glLight##letter(GL_LIGHT1, GL_SPOT_EXPONENT, 3), glGetLightfv(GL_LIGHT1, GL_SPOT_EXPONENT, found), 3)                  \
        GIVES(glLight##letter##v(GL_LIGHT1, GL_AMBIENT, color), glGetLightfv(GL_LIGHT1, GL_AMBIENT, found), 0, 1, 0, 1)              \
        GIVES(glLight##letter##v(GL_LIGHT1, GL_POSITION, numbers), glGetLightfv(GL_LIGHT1, GL_POSITION, found), 3, 2, 1, 0)          \
        GIVES(glMaterial##letter(GL_BACK, GL_SHININESS, 3), glGetMaterialfv(GL_BACK, GL_SHININESS, found), 3)                        \
        GIVES(glMaterial##letter##v(GL_BACK, GL_AMBIENT_AND_DIFFUSE, color), glGetMaterialfv(GL_BACK, GL_DIFFUSE, found), 0, 1, 0, 1) \
        SETS(glLightModel##letter(GL_LIGHT_MODEL_TWO_SIDE, 1), GL_LIGHT_MODEL_TWO_SIDE, 1)                                           \
        SETS(glLightModel##letter##v(GL_LIGHT_MODEL_AMBIENT, color), GL_LIGHT_MODEL_AMBIENT, 0, 1, 0, 1)                             \
        SETS(glFog##letter(GL_FOG_MODE, GL_EXP2), GL_FOG_MODE, GL_EXP2)                                                              \
        SETS(glFog##letter##v(GL_FOG_COLOR, color), GL_FOG_COLOR, 0, 1, 0, 1)                                                        \
        SETS(glPointParameter##letter(GL_POINT_SIZE_MAX, 3), GL_POINT_SIZE_MAX, 3)                                                   \
        SETS(glPointParameter##letter##v(GL_POINT_DISTANCE_ATTENUATION, numbers), GL_POINT_DISTANCE_ATTENUATION, 3, 2, 1)            \
        SETS(glPointParameter##letter##v(GL_POINT_FADE_THRESHOLD_SIZE, numbers), GL_POINT_FADE_THRESHOLD_SIZE, 3)                    \
        SETS(glPixelTransfer##letter(GL_DEPTH_BIAS, 3), GL_DEPTH_BIAS, 3)                                                            \
        GIVES(glTexEnv##letter(GL_TEXTURE_ENV, GL_ALPHA_SCALE, 4), glGetTexEnvfv(GL_TEXTURE_ENV, GL_ALPHA_SCALE, found), 4)          \
        GIVES(glTexEnv##letter##v(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, color), glGetTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, found), 0, 1, 0, 1) \
        type back[4];                                                                                                                \
        glGetLight##letter##v(GL_LIGHT0, GL_DIFFUSE, back), CHECK(back[0] == one);                                                   \
        glGetMaterial##letter##v(GL_FRONT, GL_COLOR_INDEXES, back), CHECK(back[1] == 1);                                             \
        glGetTexEnv##letter##v(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, back), CHECK(back[0] == GL_MODULATE);                            \
    }
    PARAMETERS(i, GLint, INT_MAX) PARAMETERS(f, GLfloat, 1)
#define GENERATORS(letter, type) {                                                                                                   \
        type plane[] = {3, 2, 1, 0};                                                                                                 \
        GIVES(glTexGen##letter(GL_T, GL_TEXTURE_GEN_MODE, GL_SPHERE_MAP), glGetTexGenfv(GL_T, GL_TEXTURE_GEN_MODE, found), GL_SPHERE_MAP) \
        GIVES(glTexGen##letter##v(GL_Q, GL_EYE_PLANE, plane), glGetTexGenfv(GL_Q, GL_EYE_PLANE, found), 3, 2, 1, 0)                  \
        glGetTexGen##letter##v(GL_T, GL_OBJECT_PLANE, plane), CHECK(plane[0] == 0 && plane[1] == 1);                                 \
    }
    GENERATORS(i, GLint) GENERATORS(f, GLfloat) GENERATORS(d, GLdouble)
    glLightf(GL_LIGHT0, GL_AMBIENT, 1), CHECK(glGetError() == GL_INVALID_ENUM);
    glTexEnvi(GL_POINT_SPRITE, GL_TEXTURE_ENV_MODE, GL_ADD), CHECK(glGetError() == GL_INVALID_ENUM);
}

static void plain_settings_read_back(void) {
    start();
    SETS(glAlphaFunc(GL_LESS, 0.5f), GL_ALPHA_TEST_REF, 0.5f) SETS(glShadeModel(GL_FLAT), GL_SHADE_MODEL, GL_FLAT)
    SETS(glColorMaterial(GL_BACK, GL_EMISSION), GL_COLOR_MATERIAL_PARAMETER, GL_EMISSION)
    SETS(glLineStipple(300, 5), GL_LINE_STIPPLE_REPEAT, 256) SETS(glPixelZoom(2, 3), GL_ZOOM_Y, 3) SETS(glListBase(9), GL_LIST_BASE, 9)
    SETS(glClearAccum(2, 0, -0.5f, 0), GL_ACCUM_CLEAR_VALUE, 1, 0, -0.5f, 0)
    SETS(glClearIndex(3), GL_INDEX_CLEAR_VALUE, 3) SETS(glIndexMask(3), GL_INDEX_WRITEMASK, 3)
#define PIXEL_MAP(letters, type, one) {                                                                                   \
        type entries[] = {0, one};                                                                                        \
        GIVES(glPixelMap##letters##v(GL_PIXEL_MAP_R_TO_R, 2, entries), glGetPixelMapfv(GL_PIXEL_MAP_R_TO_R, found), 0, 1) \
        entries[1] = 0, glGetPixelMap##letters##v(GL_PIXEL_MAP_R_TO_R, entries), CHECK(entries[1] == one);                \
    }
    PIXEL_MAP(f, GLfloat, 1) PIXEL_MAP(ui, GLuint, UINT_MAX) PIXEL_MAP(us, GLushort, USHRT_MAX)
    GLuint texture = 5;
    GLboolean resident;
    glBindTexture(GL_TEXTURE_2D, texture), CHECK(glAreTexturesResident(1, &texture, &resident));
    GIVES(glPrioritizeTextures(1, &texture, (GLfloat[]){0.25f}), glGetTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_PRIORITY, found), 0.25f)
}

static void lists_are_called_by_names_of_every_type(void) {
    start(), glNewList(258, GL_COMPILE), glIndexi(7), glEndList();
#define CALLS(base, type, c_type, ...) SETS((glListBase(base), glCallLists(1, type, (const c_type[]){__VA_ARGS__})), GL_CURRENT_INDEX, 7)
    CALLS(260, GL_BYTE, GLbyte, -2) CALLS(4, GL_UNSIGNED_BYTE, GLubyte, 254) CALLS(260, GL_SHORT, GLshort, -2)
    CALLS(0, GL_UNSIGNED_SHORT, GLushort, 258) CALLS(260, GL_INT, GLint, -2) CALLS(0, GL_UNSIGNED_INT, GLuint, 258)
    CALLS(0, GL_FLOAT, GLfloat, 258) CALLS(0, GL_2_BYTES, GLubyte, 1, 2) CALLS(0, GL_3_BYTES, GLubyte, 0, 1, 2)
    CALLS(0, GL_4_BYTES, GLubyte, 0, 0, 1, 2)
    char label[8];
    glObjectLabel(GL_DISPLAY_LIST, 258, -1, "seven"), glGetObjectLabel(GL_DISPLAY_LIST, 258, sizeof label, NULL, label);
    CHECK(!strcmp(label, "seven") && glIsList(258));
    glDeleteLists(258, 1), CHECK(!glIsList(258));
}

static void arrays_are_read_from_the_programs_memory(void) {
    start_in_pixels();
    const GLfloat numbers[] = {1, 2, 3, 4, 5, 6};
#define ELEMENT(array, pointer, name, ...) {                                                                  \
        void *address;                                                                                        \
        pointer, glEnableClientState(array), glGetPointerv(array##_POINTER, &address), CHECK(address == numbers); \
        SETS(glArrayElement(1), name, __VA_ARGS__) glDisableClientState(array);                               \
    }
    ELEMENT(GL_NORMAL_ARRAY, glNormalPointer(GL_FLOAT, 0, numbers), GL_CURRENT_NORMAL, 4, 5, 6)
    ELEMENT(GL_COLOR_ARRAY, glColorPointer(4, GL_FLOAT, 4, numbers), GL_CURRENT_COLOR, 2, 3, 4, 5)
    ELEMENT(GL_SECONDARY_COLOR_ARRAY, glSecondaryColorPointer(3, GL_FLOAT, 0, numbers), GL_CURRENT_SECONDARY_COLOR, 4, 5, 6)
    ELEMENT(GL_TEXTURE_COORD_ARRAY, glTexCoordPointer(2, GL_FLOAT, 0, numbers), GL_CURRENT_TEXTURE_COORDS, 3, 4, 0, 1)
    ELEMENT(GL_FOG_COORD_ARRAY, glFogCoordPointer(GL_FLOAT, 0, numbers), GL_CURRENT_FOG_COORD, 2)
    ELEMENT(GL_INDEX_ARRAY, glIndexPointer(GL_FLOAT, 0, numbers), GL_CURRENT_INDEX, 2)
    ELEMENT(GL_EDGE_FLAG_ARRAY, glEdgeFlagPointer(0, numbers), GL_EDGE_FLAG, 0)

    const GLubyte index[] = {1};
    glInterleavedArrays(GL_V2F, 0, numbers), start_feedback();
#define DRAWS(command) FEEDS(command, GL_POINT_TOKEN, 3, 4)
    DRAWS(glDrawArrays(GL_POINTS, 1, 1)) DRAWS(glDrawElements(GL_POINTS, 1, GL_UNSIGNED_BYTE, index))
    DRAWS(glDrawRangeElements(GL_POINTS, 1, 1, 1, GL_UNSIGNED_BYTE, index))
    DRAWS(glMultiDrawArrays(GL_POINTS, (GLint[]){1}, (GLsizei[]){1}, 1))
    DRAWS(glMultiDrawElements(GL_POINTS, (GLsizei[]){1}, GL_UNSIGNED_BYTE, (const void *[]){index}, 1))
    FEEDS(glDrawElementsBaseVertex(GL_POINTS, 1, GL_UNSIGNED_BYTE, index, 1), GL_POINT_TOKEN, 5, 6)
}

static void primitives_restart_by_nvidias_commands(void) {
    start_in_pixels(), glInterleavedArrays(GL_V2F, 0, (const GLfloat[]){1, 2, 3, 4, 5, 6});
    /* They are client state, which no list holds. */
    glNewList(1, GL_COMPILE), glEnableClientState(GL_PRIMITIVE_RESTART_NV), glPrimitiveRestartIndexNV(7), glEndList();
    CHECK(glIsEnabled(GL_PRIMITIVE_RESTART_NV));
    SETS((void)0, GL_PRIMITIVE_RESTART_INDEX_NV, 7)
    start_feedback();
    FEEDS(glDrawElements(GL_LINES, 4, GL_UNSIGNED_BYTE, (const GLubyte[]){0, 7, 1, 2}), GL_LINE_RESET_TOKEN, 3, 4)
    FEEDS((glBegin(GL_LINES), glVertex2i(1, 2), glPrimitiveRestartNV(), glVertex2i(3, 4), glVertex2i(5, 6), glEnd()), GL_LINE_RESET_TOKEN, 3, 4)
    SETS(glDisableClientState(GL_PRIMITIVE_RESTART_NV), GL_PRIMITIVE_RESTART_NV, 0)
    glPrimitiveRestartNV(), CHECK(glGetError() == GL_INVALID_OPERATION);
}

static void selection_fills_the_programs_buffer(void) {
    GLuint hits[8];
    start(), glSelectBuffer(COUNT(hits), hits), glRenderMode(GL_SELECT);
    glInitNames(), glPushName(4), glPushName(5), glLoadName(6), glRecti(0, 0, 1, 1), glPopName(), glRecti(2, 2, 3, 3);
    CHECK(glRenderMode(GL_RENDER) == 1 && hits[0] == 2 && hits[3] == 4 && hits[4] == 6);
}

int main(int argc, char **argv) {
    static const Test TESTS[] = {
        TEST(colours_and_normals_span_their_types), TEST(other_attributes_keep_their_numbers), TEST(positions_arrive_in_every_form),
        TEST(evaluators_take_floats_and_doubles), TEST(matrices_take_floats_and_doubles), TEST(parameters_take_integers_and_floats),
        TEST(plain_settings_read_back), TEST(lists_are_called_by_names_of_every_type),
        TEST(arrays_are_read_from_the_programs_memory), TEST(primitives_restart_by_nvidias_commands),
        TEST(selection_fills_the_programs_buffer),
    };
    return run_test(TESTS, COUNT(TESTS), argc, argv);
}
