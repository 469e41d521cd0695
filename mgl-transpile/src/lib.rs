//! Desktop shaders in; reflection and device shaders out.
