//! The list of piglit cases, and the tables of names that go with it.

use crate::host::{self, Run};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The context that a case needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Tier {
    Core33,
    Core46,
    Compat,
}

pub struct Case {
    pub name: String,
    pub tier: Tier,
    /// Whether Zink passes it on lavapipe, if that is known.
    pub zink_passes: Option<bool>,
    /// A program of piglit's and its arguments, quoted as for a shell.
    pub command: String,
}

pub fn load(path: &Path) -> Result<Vec<Case>> {
    let parse = |line: &str| {
        let [name, tier, zink, command] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("a case has a name, a tier, Zink's verdict and a command");
        };
        let tier = clap::ValueEnum::from_str(tier, false).map_err(anyhow::Error::msg)?;
        Ok(Case { name: name.into(), tier, zink_passes: Some(zink == "pass"), command: command.into() })
    };
    let text = host::read(path)?;
    let rows = text.lines().enumerate().skip(1);
    rows.map(|(index, line)| parse(line).with_context(|| format!("{}:{}", path.display(), index + 1))).collect()
}

/// All of piglit's cases for the desktop GLSL compiler.
pub fn glslparser() -> Result<Vec<Case>> {
    let xml =
        std::process::Command::new("zcat").arg(super::piglit::folder().join("tests/glslparser.xml.gz")).capture()?;
    let document = roxmltree::Document::parse(&xml)?;
    let cases = document.root_element().children().filter_map(|test| {
        let list = test.children().find(|option| option.attribute("name") == Some("command"))?.attribute("value")?;
        // It is a list of strings in Python's syntax.
        let words: Vec<_> = list.split('\'').skip(1).step_by(2).collect();
        let command =
            shlex::try_join(words.iter().copied()).ok().filter(|_| words.first() == Some(&"glslparsertest"))?;
        Some(Case { name: test.attribute("name")?.into(), tier: Tier::Compat, zink_passes: None, command })
    });
    Ok(cases.collect())
}

/// Keeps `count` cases. They are chosen by their names' hashes, so the choice is the same everywhere, and hardly
/// changes when the list does.
pub fn sample(cases: &mut Vec<Case>, count: usize, seed: u64) {
    cases.sort_by_cached_key(|case| xxhash_rust::xxh3::xxh3_64_with_seed(case.name.as_bytes(), seed));
    cases.truncate(count);
    cases.sort_by(|a, b| a.name.cmp(&b.name));
}

/// A file with a line for each case: its name, a tab, and a remark such as a verdict or a cause.
pub struct Table {
    path: PathBuf,
    column: &'static str,
    pub rows: BTreeMap<String, String>,
}

impl Table {
    /// Reads the file; one that does not exist is empty.
    pub fn load(path: PathBuf, column: &'static str) -> Result<Self> {
        let text = if path.exists() { host::read(&path)? } else { String::new() };
        let mut rows = BTreeMap::new();
        for (index, line) in text.lines().enumerate().skip(1) {
            let row = line.split_once('\t').filter(|(_, remark)| !remark.trim().is_empty());
            let (name, remark) = row.with_context(|| format!("{}:{}: no {column}", path.display(), index + 1))?;
            rows.insert(name.to_owned(), remark.to_owned());
        }
        Ok(Self { path, column, rows })
    }

    pub fn save(&self) -> Result<()> {
        let rows: String = self.rows.iter().map(|(name, remark)| format!("{name}\t{remark}\n")).collect();
        host::write(&self.path, format!("name\t{}\n{rows}", self.column))
    }
}
