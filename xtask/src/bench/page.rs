//! Writes the figures into `docs/performance.md`, and their charts beside the data.
//!
//! The page is prose but for its blocks, which run from a line `<!-- figures: NAME -->` to a line `<!-- end -->`. A block
//! shows the table of that name; the one called `summary` has every table's verdict.

use super::chart;
use super::figures::{Figures, Table, distinct};
use crate::host;
use anyhow::{Context, Result, ensure};

/// Where the published figures and their charts are.
pub const FOLDER: &str = "docs/performance";
const PAGE: &str = "docs/performance.md";
const START: &str = "<!-- figures: ";
const END: &str = "<!-- end -->";
const UNMEASURED: &str = "Not measured.";

/// With `check` it changes nothing, and fails if the page or a chart is not what the figures give.
pub fn rewrite(check: bool) -> Result<()> {
    let keep = |file: &str, text: &str| host::keep_current(file, text, "bench --redraw", check);
    let workloads = published()?;
    let tables = Figures::tables_of(&workloads);
    let page = host::read(&host::root().join(PAGE))?;
    let mut parts = page.split(START);
    let head = parts.next().unwrap_or_default();
    let blocks = parts.map(|part| Some((part.split_once(" -->")?.0, part.split_once(END)?.1)));
    let blocks = blocks.collect::<Option<Vec<_>>>().with_context(|| format!("a block of {PAGE} does not end"))?;
    for table in &tables {
        ensure!(blocks.iter().any(|(name, _)| *name == table.name), "{PAGE} has no block for {}", table.name);
    }

    let find = |name: &str| tables.iter().find(|table| table.name == name);
    let mut text = head.to_owned();
    for (name, prose) in &blocks {
        let block = match find(name) {
            Some(table) => {
                keep(&format!("{FOLDER}/{name}.svg"), &chart::draw(table))?;
                format!(
                    "`{name}`: {}\n\n![A chart of the table below](performance/{name}.svg)\n\n{}",
                    verdict(table),
                    markdown(table)
                )
            }
            None if *name == "summary" => {
                let others = blocks.iter().map(|(name, _)| *name).filter(|other| other != name);
                let line = |name| format!("| `{name}` | {} |\n", find(name).map_or(UNMEASURED.into(), verdict));
                let machines =
                    distinct(workloads.iter().map(|figures| format!("\nMeasured on: {}.\n", figures.machine)));
                format!("| Table | Verdict |\n|---|---|\n{}{}", String::from_iter(others.map(line)), machines.concat())
            }
            None => format!("{UNMEASURED}\n"),
        };
        text += &format!("{START}{name} -->\n{block}{END}{prose}");
    }
    keep(PAGE, &text)
}

fn published() -> Result<Vec<Figures>> {
    let files = std::fs::read_dir(host::root().join(FOLDER))?.map(|file| Ok(file?.path()));
    let mut paths = files.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "tsv"));
    paths.sort();
    paths.iter().map(|path| host::read(path)?.parse::<Figures>().with_context(|| path.display().to_string())).collect()
}

/// A figure that misses its target is bold.
pub fn markdown(table: &Table) -> String {
    let columns = table.columns();
    let mut text = format!("| | Target | {} |\n|---|---|{}\n", columns.join(" | "), "--:|".repeat(columns.len()));
    for row in table.rows() {
        let figures = || columns.iter().map(|column| table.get(row, column));
        let targets = distinct(figures().filter_map(|figure| Some(figure?.target?.to_string())));
        let cells = figures().map(|figure| match figure {
            Some(figure) if figure.misses() => format!("**{figure}**"),
            Some(figure) => figure.to_string(),
            None => String::new(),
        });
        text += &format!("| {row} | {} | {} |\n", targets.join(", "), Vec::from_iter(cells).join(" | "));
    }
    text
}

pub fn verdict(table: &Table) -> String {
    let judged = table.judged().cells;
    match judged.iter().filter(|cell| cell.figure.misses()).count() {
        _ if judged.is_empty() => "There is no target.".into(),
        0 => "The target holds.".into(),
        misses => format!("**The target is missed** by {misses} of {} figures.", judged.len()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_and_its_charts_are_what_the_published_figures_give() {
        super::rewrite(true).unwrap();
    }

    #[test]
    fn a_table_shows_targets_gaps_and_misses() {
        let saved = "machine\nt\ta\tcore\t≥ 1\t0.5 0.7 2\t3 3 3\nt\tb\tcount\t\t7\n";
        let figures: super::Figures = saved.parse().unwrap();
        let table = &figures.tables()[0];
        let rows = "| a | ≥ 1 | **0.70 (0.50–2.00), CPU 3.00** |  |\n| b |  |  | 7 |\n";
        assert_eq!(super::markdown(table), format!("| | Target | core | count |\n|---|---|--:|--:|\n{rows}"));
        assert_eq!(super::verdict(table), "**The target is missed** by 1 of 1 figures.");
    }
}
