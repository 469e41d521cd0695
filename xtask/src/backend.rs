//! The backends that a task can name.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    Vk,
    Gles,
}

impl Backend {
    pub const ALL: [Self; 2] = [Self::Vk, Self::Gles];
    /// The device profiles that both have.
    pub const PROFILES: [&str; 4] = ["modern", "adreno6", "mali", "floor"];

    /// Both, or the one that the command line names.
    pub fn chosen(only: Option<Self>) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |backend| only.is_none_or(|only| only == *backend))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vk => "vk",
            Self::Gles => "gles",
        }
    }

    /// The name of its API.
    pub fn title(self) -> &'static str {
        match self {
            Self::Vk => "Vulkan",
            Self::Gles => "GLES",
        }
    }
}
