//! The `mgl` command.

mod info;
mod run;
mod shader;

use clap::Parser;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// Desktop OpenGL on Vulkan and OpenGL ES.
#[derive(Parser)]
#[command(name = "mgl", version)]
enum Command {
    Run(run::Args),
    Info(info::Args),
    Shader(shader::Args),
}

/// The choice of device, which overrides the environment's.
#[derive(clap::Args)]
struct DeviceArgs {
    /// The backend: vk, gles, or the name of another plugin [default: the best one]
    #[arg(long)]
    backend: Option<String>,
    /// Mask the device down to a phone's features: floor, mali, adreno6, modern or gles30
    #[arg(long)]
    profile: Option<mgl_hal::DeviceProfile>,
}

fn print(output: impl AsRef<[u8]>) -> anyhow::Result<ExitCode> {
    match std::io::stdout().write_all(output.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn main() -> ExitCode {
    env_logger::Builder::new().parse_filters(mgl_core::Config::from_env().log.as_deref().unwrap_or("warn")).init();
    let outcome = match Command::parse() {
        Command::Run(args) => run::main(&args),
        Command::Info(args) => info::main(&args).and_then(print),
        Command::Shader(args) => shader::main(&args).and_then(print),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
