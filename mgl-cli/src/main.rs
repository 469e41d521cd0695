//! The `mgl` command.

mod run;

use clap::Parser;
use std::process::ExitCode;

/// Desktop OpenGL on Vulkan and OpenGL ES.
#[derive(Parser)]
#[command(name = "mgl", version)]
enum Command {
    Run(run::Args),
}

/// The choice of device, which overrides the environment's.
#[derive(clap::Args)]
struct DeviceArgs {
    /// The backend: vk, gles, or the name of another plugin [default: the best one]
    #[arg(long)]
    backend: Option<String>,
    /// Mask the device down to a phone's features: floor, mali, adreno6, modern or gles30
    #[arg(long)]
    profile: Option<String>,
}

impl DeviceArgs {
    fn variables(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let variables = [("MGL_BACKEND", &self.backend), ("MGL_DEVICE_PROFILE", &self.profile)];
        variables.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(args) => run::main(&args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
