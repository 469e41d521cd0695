//! Lists the public Rust API and the C symbols in `docs/api/`, so that a change to them shows in a diff.
//!
//! The Rust lists are read from rustdoc's pages, since its JSON needs a nightly Rust. What rustdoc hides is for mgl's
//! own crates, and is neither listed nor promised.

use crate::dist::{self, Dist};
use crate::host::{self, Run};
use anyhow::{Result, ensure};
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::process::Command;

/// The crates that programs may depend on.
const CRATES: [&str; 4] = ["mgl-capi", "mgl-compat", "mgl-core", "mgl-hal"];
/// The registry's enumerants, and other paths to what is listed.
const SKIPPED_MODULES: [&str; 2] = ["gl/", "prelude/"];

pub fn main(args: &dist::Generating) -> Result<()> {
    let keep = |name: &str, text: &str| host::keep_current(format!("docs/api/{name}.txt"), text, "api", args.check);
    let packages = CRATES.iter().flat_map(|name| ["--package", name]);
    host::cargo().args(["doc", "--no-deps", "--no-default-features"]).args(packages).run()?;
    let reader = PageReader::new()?;
    for name in CRATES {
        keep(name, &reader.listing(name)?)?;
    }
    keep("libmgl", &symbols(&args.build.resolve()?)?)
}

fn symbols(dist: &Dist) -> Result<String> {
    let mut nm = Command::new("nm");
    nm.args(["--dynamic", "--defined-only", "--just-symbols"]).env("LC_ALL", "C");
    nm.arg(dist.folder.join("lib/libmgl.so")).capture()
}

struct PageReader {
    link: Regex,
    declaration: Regex,
    implementation: Regex,
    markup: Regex,
}

impl PageReader {
    fn new() -> Result<Self> {
        Ok(Self {
            link: Regex::new(r##"<li><a href="([^"#]+)">([\w:]+)</a>"##)?,
            declaration: Regex::new(
                r#"(?s)<pre class="rust item-decl">.*?</pre>|<h[34] class="code-header">.*?</h[34]>"#,
            )?,
            implementation: Regex::new(r#"(?s)<h3 class="code-header">.*?</h3>"#)?,
            // Tags, and the captions of the folds in long declarations.
            markup: Regex::new(r"(?s)<summary.*?</summary>|<[^>]*>")?,
        })
    }

    fn listing(&self, name: &str) -> Result<String> {
        let pages = host::target_dir().join("doc").join(name.replace('-', "_"));
        let mut items = BTreeSet::new();
        for link in self.link.captures_iter(&host::read(&pages.join("all.html"))?) {
            let (file, path) = (&link[1], &link[2]);
            if !SKIPPED_MODULES.iter().any(|module| file.starts_with(module)) {
                let lines = self.item(&host::read(&pages.join(file))?);
                ensure!(!lines.is_empty(), "rustdoc's page {file} has changed its form");
                items.insert(format!("{path}\n    {}\n", lines.join("\n    ")));
            }
        }
        Ok(items.into_iter().collect())
    }

    /// An item's declaration, its members, and the traits that it implements.
    fn item(&self, page: &str) -> Vec<String> {
        let page = before(page, &["blanket-implementations", "implementors", "foreign-impls"]);
        let own =
            before(page, &["aliased-type", "deref-methods", "trait-implementations", "synthetic-implementations"]);
        let written = before(page, &["synthetic-implementations"]);
        let texts =
            |regex: &Regex, html| regex.find_iter(html).map(|found| self.text(found.as_str())).collect::<Vec<_>>();

        let mut members = texts(&self.declaration, own).into_iter();
        let Some(declaration) = members.next() else { return Vec::new() };
        let mut traits = texts(&self.implementation, &written[own.len()..]);
        let mut members: BTreeSet<_> = members.filter(|member| !member.starts_with("impl")).collect();
        if traits.iter().any(|header| header.starts_with("impl Flags for")) {
            // The rest is what the bitflags crate gives every such type.
            members.retain(|member| member.starts_with("pub const ") && !member.starts_with("pub const fn"));
            traits.retain(|header| ["Default", "Flags", "Hash"].iter().any(|name| header.contains(name)));
        }
        // The other automatic traits come and go with the version of Rust.
        let automatic = texts(&self.implementation, &page[written.len()..]);
        traits.extend(
            automatic.into_iter().filter(|header| header.contains(" Send for") || header.contains(" Sync for")),
        );
        traits.retain(|header| !header.contains("StructuralPartialEq") && !header.contains("TrivialClone"));

        // A trait's methods and an enum's variants are members, so each has a line of its own.
        let has_members = declaration.contains("pub trait ") || declaration.contains("pub enum ");
        let head = declaration.split(" {").next().filter(|_| has_members).unwrap_or(&declaration);
        let mut lines = vec![head.to_owned()];
        lines.extend(members);
        let traits: BTreeSet<_> = traits.iter().map(|header| shortened(header, head)).collect();
        lines.extend((!traits.is_empty()).then(|| format!("implements {}", Vec::from_iter(traits).join("; "))));
        lines
    }

    fn text(&self, html: &str) -> String {
        let text = self.markup.replace_all(html, "").split_whitespace().collect::<Vec<_>>().join(" ");
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&#39;", "'"), ("&quot;", "\""), ("&amp;", "&")];
        let layout =
            [("( ", "("), (", )", ")"), (", }", " }"), ("]pub", "] pub"), (")where", ") where"), (">where", "> where")];
        entities.iter().chain(&layout).fold(text, |text, (from, to)| text.replace(from, to))
    }
}

/// The part of a page above the first of these sections.
fn before<'a>(page: &'a str, sections: &[&str]) -> &'a str {
    let starts = sections.iter().filter_map(|section| page.find(&format!("id=\"{section}")));
    &page[..starts.min().unwrap_or(page.len())]
}

/// `Clone` for `impl Clone for Item`. An implementation for another type, or with conditions, stays whole.
fn shortened<'a>(header: &'a str, declaration: &str) -> &'a str {
    let plain =
        header.strip_prefix("impl<'a> ").or(header.strip_prefix("impl ")).and_then(|rest| rest.split_once(" for "));
    let is_item = |name: &str| declaration.split([' ', '(']).any(|word| word == name);
    plain.filter(|(_, implementer)| is_item(implementer)).map_or(header, |(name, _)| name)
}
