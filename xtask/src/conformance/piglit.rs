//! Runs one piglit case on mgl, and reads its verdict.

use super::outside;
use crate::host::{self, Run};
use crate::stack::{Mesa, Stack};
use crate::xvfb::Xvfb;
use anyhow::{Context, Result};
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A case that allocates without end fails alone, instead of taking the machine with it.
const ADDRESS_SPACE: u64 = 8 << 30;
const KEPT_OUTPUT: u64 = 16 << 20;
/// The exit status of `timeout` when time ran out.
const TIMED_OUT: i32 = 124;

/// A command that prints `GL_RENDERER` after [`WFLINFO_RENDERER`].
pub const WFLINFO: [&str; 9] = ["wflinfo", "-p", "surfaceless_egl", "-a", "gl", "-V", "3.2", "--profile", "core"];
pub const WFLINFO_RENDERER: &str = "OpenGL renderer string:";

/// Where piglit is installed.
pub fn folder() -> PathBuf {
    let debian = || format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH).into();
    std::env::var_os("PIGLIT_DIR").unwrap_or_else(debian).into()
}

pub struct Outcome {
    /// pass, fail, warn or skip as piglit says; or crash, timeout or invalid.
    pub verdict: String,
    pub output: String,
}

impl Outcome {
    pub fn passed(&self) -> bool {
        self.verdict == "pass"
    }

    /// The verdict, and the line of output that says most about it.
    pub fn symptom(&self) -> String {
        let lines =
            || self.output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("PIGLIT"));
        let telling = |line: &&str| outside::is_complaint(line) || line.contains("panicked");
        let line = lines().find(telling).or(lines().next()).unwrap_or("no output");
        format!("{}: {}", self.verdict, line.replace('\t', " ").chars().take(160).collect::<String>())
    }
}

pub struct Runner<'a> {
    pub stack: Stack<'a>,
    pub mesa: Option<Mesa>,
    pub xvfb: Xvfb,
    pub options: &'a super::Args,
}

impl Runner<'_> {
    fn on_mgl(&self) -> Command {
        let options = self.options;
        let mut command = self.stack.launcher();
        command.env("DISPLAY", self.xvfb.display()).env("PIGLIT_SOURCE_DIR", folder());
        command.env("MGL_CACHE_DIR", "");
        self.mesa.iter().for_each(|mesa| mesa.select_lavapipe(&mut command));
        command.env("MGL_STRICT_GLSL", if options.forgiving { "0" } else { "1" });
        if options.validate {
            command.envs(outside::validation(options.backend).iter().copied());
        }
        command
    }

    /// `GL_RENDERER`, which must be mgl's, and `GL_VERSION`.
    pub fn renderer(&self) -> Result<String> {
        let report = self.on_mgl().args(WFLINFO).capture()?;
        let renderer = self.stack.require_renderer(&report, WFLINFO_RENDERER)?;
        let version = report.lines().find_map(|line| line.strip_prefix("OpenGL version string: "));
        Ok(format!("{renderer} / {}", version.unwrap_or_default()))
    }

    pub fn run(&self, case: &str) -> Result<Outcome> {
        let words = shlex::split(case).unwrap_or_default();
        let (program, arguments) = words.split_first().with_context(|| format!("cannot read the command {case:?}"))?;
        let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
        let platform = if has("-auto") && !has("-fbo") { "x11_egl" } else { "surfaceless_egl" };

        let mut log = tempfile::tempfile()?;
        let mut command = self.on_mgl();
        if std::env::var_os("PIGLIT_PLATFORM").is_none() {
            command.env("PIGLIT_PLATFORM", platform);
        }
        command.args(["timeout", "--kill-after=5", &self.options.timeout.to_string()]);
        command.args(["prlimit", &format!("--as={ADDRESS_SPACE}"), "--core=0"]);
        command.arg(folder().join("bin").join(program)).args(arguments).current_dir(folder());
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let status = command.status().with_context(|| host::cannot_start(&command))?;

        let mut bytes = Vec::new();
        let start = log.stream_position()?.saturating_sub(KEPT_OUTPUT);
        log.seek(std::io::SeekFrom::Start(start))?;
        log.read_to_end(&mut bytes)?;
        let output = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Outcome { verdict: verdict(status.code(), &output, self.options.validate).to_owned(), output })
    }
}

/// `code` is the exit status, or nothing after a signal.
fn verdict(code: Option<i32>, output: &str, validate: bool) -> &str {
    let last_word = output.rsplit_once(r#"PIGLIT: {"result": ""#).and_then(|(_, rest)| rest.split('"').next());
    match (code, last_word) {
        (Some(TIMED_OUT), _) => "timeout",
        (None | Some(128..), _) | (_, None) => "crash",
        (_, Some("pass")) if validate && output.lines().any(outside::is_complaint) => "invalid",
        (_, Some(word)) => word,
    }
}

#[cfg(test)]
mod tests {
    use super::verdict;

    #[test]
    fn only_a_clean_pass_is_a_pass() {
        let pass = "PIGLIT: {\"result\": \"pass\" }\n";
        let complaint = format!("VUID-x(ERROR / SPEC): msgNum: 1 - Validation Error: [ VUID-x ]\n{pass}");
        for (code, output, validate, expected) in [
            (Some(0), pass, true, "pass"),
            (None, pass, false, "crash"),
            (Some(0), "", false, "crash"),
            (Some(124), pass, false, "timeout"),
            (Some(0), "PIGLIT: {\"result\": \"skip\" }", false, "skip"),
            (Some(1), &format!("{pass}PIGLIT: {{\"result\": \"fail\" }}"), false, "fail"),
            (Some(0), &complaint, false, "pass"),
            (Some(0), &complaint, true, "invalid"),
        ] {
            assert_eq!(verdict(code, output, validate), expected, "{code:?} {output:?}");
        }
    }
}
