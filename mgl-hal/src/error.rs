//! How an operation at the seam fails.

/// The result of an operation at the seam.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The driver refused the operation. The device still works.
    Refused = 1,
    /// Host or device memory ran out. The device still works.
    OutOfMemory,
    /// The device is gone, and every later operation fails.
    DeviceLost,
    /// The window is gone. The device still works.
    SurfaceLost,
}

/// A failure, with the driver's own words where it has any.
// Boxed, so that `Result<()>` is one register on the draw path.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    /// A failure of this kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// A failure of the kind [`ErrorKind::Refused`].
    #[cold]
    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The sentence that names the cause.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}
