//! Versions and profiles of GL.

/// A version of OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the point.
    pub major: u8,
    /// The number after it.
    pub minor: u8,
}

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// Whether OpenGL has such a version.
    pub const fn exists(self) -> bool {
        matches!((self.major, self.minor), (1, 0..=5) | (2, 0..=1) | (3, 0..=3) | (4, 0..=6))
    }

    /// The version of GLSL that goes with it, as in `#version`.
    pub(crate) const fn glsl(self) -> u16 {
        match (self.major, self.minor as u16) {
            (..=1, _) => 110,
            (2, minor) => 110 + 10 * minor,
            (3, minor @ ..=2) => 130 + 10 * minor,
            (major, minor) => 100 * major as u16 + 10 * minor,
        }
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl std::str::FromStr for Version {
    type Err = super::CreateError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.trim().split_once('.');
        let version = numbers.and_then(|(major, minor)| Some(Self::new(major.parse().ok()?, minor.parse().ok()?)));
        let unknown = || super::CreateError::Config(format!("{text:?} is not a version of OpenGL"));
        version.filter(|version| version.exists()).ok_or_else(unknown)
    }
}

/// Which parts of OpenGL a context has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Without what was deprecated in 3.0.
    #[default]
    Core,
    /// With it.
    Compatibility,
}
