//! ESSL out of mgl's shader representation.
