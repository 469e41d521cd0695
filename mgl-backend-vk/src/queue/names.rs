//! Small numbers for the values of one group of state, so that a pipeline's key is a few words.
//!
//! Frames go through the same values in the same order, so each value remembers the one that followed it, and only a
//! wrong guess takes a hash.

use std::hash::BuildHasher;

use bytemuck::{NoUninit, bytes_of};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Past this the names are forgotten, which costs each value one slow look-up.
pub const MOST_NAMES: usize = 4096;

#[derive(Default)]
pub struct Named<T, Derived> {
    pub value: T,
    /// It is never given to another value.
    pub number: u32,
    pub derived: Derived,
    next: usize,
}

/// The values that a group has had, each with what is derived from it, and the one that it has now.
pub struct Names<T, Derived = ()> {
    /// Never empty.
    all: Vec<Named<T, Derived>>,
    current: usize,
    by_hash: FxHashMap<u64, usize>,
    given: u32,
}

impl<T: Default, Derived: Default> Default for Names<T, Derived> {
    fn default() -> Self {
        Self { all: vec![Named::default()], current: 0, by_hash: FxHashMap::default(), given: 0 }
    }
}

impl<T: NoUninit, Derived> Names<T, Derived> {
    #[inline]
    pub fn current(&self) -> &Named<T, Derived> {
        &self.all[self.current]
    }

    /// Makes a value the current one.
    #[inline]
    pub fn select(&mut self, value: &T, derive: impl FnOnce() -> Derived) -> &mut Named<T, Derived> {
        if !self.holds(self.current, value) {
            let guess = self.current().next;
            self.current = if self.holds(guess, value) { guess } else { self.find(value, derive) };
        }
        &mut self.all[self.current]
    }

    #[inline]
    fn holds(&self, index: usize, value: &T) -> bool {
        bytes_of(&self.all[index].value) == bytes_of(value)
    }

    #[inline(never)]
    fn find(&mut self, value: &T, derive: impl FnOnce() -> Derived) -> usize {
        let hash = FxBuildHasher.hash_one(bytes_of(value));
        let found = self.by_hash.get(&hash).copied().filter(|&index| self.holds(index, value));
        let index = found.unwrap_or_else(|| {
            if self.all.len() >= MOST_NAMES {
                self.all.clear();
                self.by_hash.clear();
                self.current = 0;
            }
            let index = self.all.len();
            self.given = self.given.wrapping_add(1);
            self.all.push(Named { value: *value, number: self.given, derived: derive(), next: index });
            self.by_hash.insert(hash, index);
            index
        });
        self.all[self.current].next = index;
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_names_one_value_even_after_the_names_are_forgotten() {
        let (mut names, mut values) = (Names::<u32, u32>::default(), FxHashMap::default());
        for value in (0..3 * MOST_NAMES as u32).flat_map(|value| [value, value / 2, 7]) {
            let named = names.select(&value, || 2 * value);
            assert_eq!((named.value, named.derived), (value, 2 * value));
            assert_eq!(*values.entry(named.number).or_insert(value), value);
        }
    }
}
