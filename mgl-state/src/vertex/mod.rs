//! Vertex arrays and their formats.
