//! The GLSL front end of mgl.
