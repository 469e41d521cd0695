//! `mgl info`: the adapters, the choice among them, and what the chosen one has, emulates and lacks.

mod limits;

use anyhow::Result;
use mgl_core::surface::{AdapterReport, Display, Report};
use mgl_core::{Config, Context, State, gl};
use serde_json::{Value, json};
use std::fmt::Write;

/// How the names start of the variables that choose or change a driver.
#[rustfmt::skip]
const DRIVER_VARIABLES: &[&str] = &[
    "DISPLAY", "EGL_", "GALLIUM_", "LD_LIBRARY_PATH", "LD_PRELOAD", "LIBGL_", "MESA_", "MGL_", "POJAV", "VK_", "VULKAN_PTR",
    "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "__EGL_", "__GL",
];

/// Describes the devices, and what mgl makes of them.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: crate::DeviceArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Add what a bug report needs: the system, the settings, the extensions and the limits
    #[arg(long)]
    report: bool,
}

pub fn main(args: &Args) -> Result<String> {
    let mut config = Config::from_env();
    config.backend = args.device.backend.clone().or(config.backend);
    config.device_profile = args.device.profile.map(|profile| profile.name().to_owned()).or(config.device_profile);
    let opened =
        Display::headless(&config).and_then(|display| Ok((Context::builder().display(&display).build()?, display)));
    // A report is wanted most when nothing works.
    let mut facts = match opened {
        Ok((mut gl, display)) => describe(&mut gl, display.report(), args.report)?,
        Err(error) if args.report => json!({ "error": error.to_string() }),
        Err(error) => return Err(error.into()),
    };
    facts["mgl"] = env!("CARGO_PKG_VERSION").into();
    if args.report {
        facts["command"] = std::env::current_exe().unwrap_or_default().display().to_string().into();
        facts["system"] = system().into();
        facts["environment"] = driver_variables();
        facts["settings"] = format!("{config:?}").into();
    }
    if args.json { Ok(format!("{facts:#}\n")) } else { Ok(as_text(&facts)?) }
}

fn system() -> String {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let (release, kernel) = (read("/etc/os-release"), read("/proc/sys/kernel/osrelease"));
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or(std::env::consts::OS);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, kernel {}, {}, {cores} cores", name.trim_matches('"'), kernel.trim(), std::env::consts::ARCH)
}

fn driver_variables() -> Value {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    variables.filter(|(name, _)| DRIVER_VARIABLES.iter().any(|start| name.starts_with(start))).collect()
}

fn describe(gl: &mut Context, report: &Report, in_full: bool) -> Result<Value> {
    let limits = limits::of(gl);
    let low = limits.iter().filter(|limit| limit.value < limit.minimum);
    let low = low.map(|limit| (limit.name, json!({ "value": limit.value, "minimum": limit.minimum })));
    let string = |name| Ok::<_, mgl_core::Error>(gl.get_string(name)?.to_string_lossy());
    let mut facts = json!({
        "renderer": string(gl::RENDERER)?,
        "gl_version": gl.version().to_string(),
        "glsl_version": string(gl::SHADING_LANGUAGE_VERSION)?,
        "chosen": report.chosen,
        "reason": report.reason,
        "adapters": report.adapters.iter().map(adapter).collect::<Value>(),
        "skipped": report.skipped,
        "limits_below_minimum": low.collect::<Value>(),
    });
    if in_full {
        facts["limits"] = limits.iter().map(|limit| (limit.name, limit.value)).collect();
        let names = (0..).map_while(|index| gl.get_string_indexed(gl::EXTENSIONS, index).ok());
        facts["extensions"] = names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join(" ").into();
    }
    Ok(facts)
}

fn adapter(adapter: &AdapterReport) -> Value {
    let features = adapter.features.iter().map(|(name, support)| (*name, support.to_string()));
    json!({
        "backend": adapter.backend,
        "name": adapter.name,
        "driver": adapter.driver,
        "api_version": format!("{}.{}", adapter.api_version[0], adapter.api_version[1]),
        "software": adapter.software,
        "gl_version": adapter.gl_version.to_string(),
        "features": features.collect::<Value>(),
    })
}

fn as_text(facts: &Value) -> Result<String, std::fmt::Error> {
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |name: &str| facts[name].as_array().into_iter().flatten();
    let mut text = String::new();
    for (label, key) in [
        ("mgl", "mgl"),
        ("Command", "command"),
        ("System", "system"),
        ("Settings", "settings"),
        ("Error", "error"),
        ("Renderer", "renderer"),
        ("OpenGL", "gl_version"),
        ("GLSL", "glsl_version"),
        ("Chosen as", "reason"),
        ("Extensions", "extensions"),
    ] {
        if let Some(value) = facts[key].as_str() {
            writeln!(text, "{label:<11}{value}")?;
        }
    }
    for (label, key) in [("Variables", "environment"), ("Limits", "limits")] {
        if let Some(table) = facts[key].as_object() {
            let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let pairs: Vec<_> = table.iter().map(|(name, value)| format!("{name}={}", bare(value))).collect();
            writeln!(text, "{label:<11}{}", pairs.join(" "))?;
        }
    }
    for (index, adapter) in list("adapters").enumerate() {
        let [backend, api, name, driver, version] =
            ["backend", "api_version", "name", "driver", "gl_version"].map(|key| word(&adapter[key]));
        let mark = if facts["chosen"] == index { ", chosen" } else { "" };
        writeln!(text, "\n{name} ({backend} {api}, {driver}): OpenGL {version}{mark}")?;
        if !mark.is_empty() {
            write_features(&mut text, &adapter["features"], &facts["limits_below_minimum"])?;
        }
    }
    for skipped in list("skipped") {
        writeln!(text, "\nSkipped {}", word(skipped))?;
    }
    Ok(text)
}

/// What a user most needs to see comes last.
fn write_features(text: &mut String, features: &Value, low_limits: &Value) -> std::fmt::Result {
    for support in ["native", "emulated", "absent"] {
        for (feature, _) in features.as_object().into_iter().flatten().filter(|(_, given)| *given == support) {
            writeln!(text, "  {support:<10}{feature}")?;
        }
    }
    for (name, limit) in low_limits.as_object().into_iter().flatten() {
        writeln!(text, "  {:<10}{name} is {}, and OpenGL 4.6 demands {}", "low", limit["value"], limit["minimum"])?;
    }
    Ok(())
}
