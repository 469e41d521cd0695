//! The gl, egl and glX symbols of mgl.
