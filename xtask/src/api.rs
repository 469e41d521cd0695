//! Lists the public API of `mgl-core` in `docs/api/`, so that a change to it shows in a diff.
//!
//! The list is read from rustdoc's pages, since its JSON needs a nightly Rust. (The C symbols beside it are compared by
//! the end-to-end tests, which have a library to read.)

use crate::host::{self, Run};
use anyhow::{Result, ensure};
use regex_lite::Regex;
use std::collections::BTreeSet;

const LISTING: &str = "docs/api/mgl-core.txt";

/// Rewrites the listing of mgl-core's public API.
#[derive(clap::Args)]
pub struct Args {
    /// Change nothing, and fail if the committed listing is out of date
    #[arg(long)]
    check: bool,
}

pub fn main(args: &Args) -> Result<()> {
    host::cargo().args(["doc", "--no-deps", "--no-default-features", "--package", "mgl-core"]).run()?;
    let pages = host::target_dir().join("doc/mgl_core");
    let declaration =
        Regex::new(r#"(?s)<pre class="rust item-decl">(.*?)</pre>|<h[34] class="code-header">(.*?)</h[34]>"#)?;
    // Tags, and the captions of the folds in long declarations.
    let markup = Regex::new(r"(?s)<summary.*?</summary>|<[^>]*>")?;
    let mut lines = BTreeSet::new();
    for link in
        Regex::new(r#"<li><a href="([^"]+)">([\w:]+)</a>"#)?.captures_iter(&host::read(&pages.join("all.html"))?)
    {
        let (file, name) = (&link[1], &link[2]);
        // These are the registry's enumerants, and other paths to what is listed.
        if ["#", "gl/", "prelude/"].iter().any(|prefix| file.starts_with(prefix)) {
            continue;
        }
        let page = host::read(&pages.join(file))?;
        let (own, implementations) = page.split_once(r#"id="trait-implementations""#).unwrap_or((&page, ""));
        let own = own.split(r#"id="synthetic-implementations""#).next().unwrap_or_default();
        let own = own.split(r#"id="implementors""#).next().unwrap_or_default();
        let implementations = implementations.split(r#"id="blanket-implementations""#).next().unwrap_or_default();
        let headers = declaration.find_iter(implementations).filter(|found| found.as_str().starts_with("<h3"));
        for found in declaration.find_iter(own).chain(headers) {
            let text = markup.replace_all(found.as_str(), "").split_whitespace().collect::<Vec<_>>().join(" ");
            let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").replace("&#39;", "'");
            // A trait's methods have lines of their own.
            let text = if file.contains("trait.") { text.split(" {").next().unwrap_or_default() } else { &text };
            // These come and go with the version of Rust.
            if !text.contains("Unpin for") && !text.contains("Freeze for") && !text.contains("StructuralPartialEq") {
                lines.insert(format!("{name}: {text}\n"));
            }
        }
    }
    let (listing, path) = (lines.into_iter().collect::<String>(), host::root().join(LISTING));
    if args.check {
        ensure!(
            host::read(&path)? == listing,
            "{LISTING} is out of date; run `cargo xtask api`, and review the change"
        );
        return Ok(());
    }
    host::write(&path, listing)
}
