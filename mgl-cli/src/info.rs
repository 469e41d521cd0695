//! `mgl info`: the adapters, the choice among them, and what the chosen one has natively.

use anyhow::Result;
use mgl_core::surface::{AdapterReport, Display, Report};
use mgl_core::{Config, Context, State, gl};
use serde_json::{Value, json};
use std::fmt::Write;

/// Describes the devices, and what mgl makes of them.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: crate::DeviceArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Add what a bug report needs: the system, mgl's settings and the extensions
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
        Ok((gl, display)) => describe(&gl, display.report(), args.report)?,
        Err(error) if args.report => json!({ "error": error.to_string() }),
        Err(error) => return Err(error.into()),
    };
    facts["mgl"] = env!("CARGO_PKG_VERSION").into();
    if args.report {
        let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        facts["system"] = format!("{} {} {}", std::env::consts::OS, kernel.trim(), std::env::consts::ARCH).into();
        facts["settings"] = format!("{config:?}").into();
    }
    if args.json { Ok(format!("{facts:#}\n")) } else { Ok(as_text(&facts)?) }
}

fn describe(gl: &Context, report: &Report, with_extensions: bool) -> Result<Value> {
    let string = |name| Ok::<_, mgl_core::Error>(gl.get_string(name)?.to_string_lossy());
    let mut facts = json!({
        "renderer": string(gl::RENDERER)?,
        "gl_version": gl.version().to_string(),
        "glsl_version": string(gl::SHADING_LANGUAGE_VERSION)?,
        "chosen": report.chosen,
        "reason": report.reason,
        "adapters": report.adapters.iter().map(adapter).collect::<Value>(),
        "skipped": report.skipped,
    });
    if with_extensions {
        let names = (0..).map_while(|index| gl.get_string_indexed(gl::EXTENSIONS, index).ok());
        facts["extensions"] = names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join(" ").into();
    }
    Ok(facts)
}

fn adapter(adapter: &AdapterReport) -> Value {
    let features = adapter.features.iter().map(|(name, support)| (*name, format!("{support:?}").to_lowercase()));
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
    for (index, adapter) in list("adapters").enumerate() {
        let [backend, api, name, driver, version] =
            ["backend", "api_version", "name", "driver", "gl_version"].map(|key| word(&adapter[key]));
        let mark = if facts["chosen"] == index { ", chosen" } else { "" };
        writeln!(text, "\n{name} ({backend} {api}, {driver}): OpenGL {version}{mark}")?;
        for (feature, support) in adapter["features"].as_object().into_iter().flatten().filter(|_| !mark.is_empty()) {
            writeln!(text, "  {:<10}{feature}", word(support))?;
        }
    }
    for skipped in list("skipped") {
        writeln!(text, "\nSkipped {}", word(skipped))?;
    }
    Ok(text)
}
