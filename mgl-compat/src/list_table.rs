//! The display lists of a share group, by name.
//!
//! Games reserve names by the million, so those in use are kept as ranges, and only a list with contents costs memory.
//! Each context remembers the lists that it has called, so that calling one again takes no lock.

use crate::list::Node;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How many lists a context remembers. One that another context deletes stays in memory until its place is needed.
const REMEMBERED: usize = 1024;

/// What a list holds.
pub(crate) struct Contents {
    name: u32,
    /// Whether the list has been deleted, or has other contents now.
    is_gone: AtomicBool,
    pub nodes: Box<[Node]>,
}

pub(crate) struct RecentLists(Box<[Option<Arc<Contents>>; REMEMBERED]>);

impl Default for RecentLists {
    fn default() -> Self {
        Self(Box::new([const { None }; REMEMBERED]))
    }
}

impl RecentLists {
    /// Takes out a list's contents, for as long as they are played.
    #[inline(always)]
    pub fn take(&mut self, name: u32) -> Option<Arc<Contents>> {
        self.0[name as usize % REMEMBERED].take().filter(|it| it.name == name && !it.is_gone.load(Relaxed))
    }

    #[inline(always)]
    pub fn put(&mut self, name: u32, contents: Arc<Contents>) {
        self.0[name as usize % REMEMBERED] = Some(contents);
    }

    /// Frees the contents that these names have lost.
    pub fn forget(&mut self, names: RangeInclusive<u32>) {
        for name in names.take(REMEMBERED) {
            self.0[name as usize % REMEMBERED].take_if(|it| it.is_gone.load(Relaxed));
        }
    }
}

#[derive(Default)]
pub(crate) struct List {
    contents: Option<Arc<Contents>>,
    pub label: Box<str>,
}

impl List {
    fn replace(&mut self, contents: Option<Arc<Contents>>) {
        if let Some(old) = std::mem::replace(&mut self.contents, contents) {
            old.is_gone.store(true, Relaxed);
        }
    }
}

#[derive(Default)]
pub(crate) struct ListTable {
    /// The first and the last name of each run that is in use. No two runs touch.
    runs: BTreeMap<u32, u32>,
    lists: BTreeMap<u32, List>,
}

impl ListTable {
    pub fn has(&self, name: u32) -> bool {
        self.run_with(name).is_some()
    }

    pub fn contents(&self, name: u32) -> Option<Arc<Contents>> {
        self.lists.get(&name)?.contents.clone()
    }

    pub fn define(&mut self, name: u32, nodes: Box<[Node]>) {
        self.entry(name).replace(Some(Arc::new(Contents { name, is_gone: false.into(), nodes })));
    }

    /// The list of a name, which is in use from now on.
    pub fn entry(&mut self, name: u32) -> &mut List {
        if !self.has(name) {
            self.add_run(name, name);
        }
        self.lists.entry(name).or_default()
    }

    /// Takes consecutive names into use, and gives the first.
    pub fn reserve(&mut self, count: u32) -> Option<u32> {
        let highest = self.runs.last_key_value().map_or(0, |(_, &last)| last);
        let gaps = || [&0].into_iter().chain(self.runs.values()).zip(self.runs.keys());
        let before = match highest.checked_add(count) {
            _ if count == 0 => return None,
            Some(_) => highest,
            None => *gaps().find(|&(before, after)| after - before > count)?.0,
        };
        self.add_run(before + 1, before + count);
        Some(before + 1)
    }

    /// Frees the names from `first` to `last`.
    pub fn remove(&mut self, first: u32, last: u32) {
        let start = self.run_with(first).map_or(first, |(start, _)| start);
        let end = self.run_with(last).map_or(last, |(_, end)| end);
        self.runs.extract_if(start..=last, |_, _| true).for_each(drop);
        self.runs.extend((start < first).then(|| (start, first - 1)));
        self.runs.extend((end > last).then(|| (last + 1, end)));
        self.lists.extract_if(first..=last, |_, _| true).for_each(|(_, mut list)| list.replace(None));
    }

    fn run_with(&self, name: u32) -> Option<(u32, u32)> {
        self.runs.range(..=name).next_back().map(|(&first, &last)| (first, last)).filter(|&(_, last)| name <= last)
    }

    /// None of these names is in use, and 0 is not among them.
    fn add_run(&mut self, first: u32, last: u32) {
        let first = self.run_with(first - 1).map_or(first, |(start, _)| start);
        let last = last.checked_add(1).and_then(|next| self.runs.remove(&next)).unwrap_or(last);
        self.runs.insert(first, last);
    }
}
