//! The OpenGL ES backend of mgl.
