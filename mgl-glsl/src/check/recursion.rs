//! Recursion is an error, even where it could never run (GLSL 4.60 §6.1.1).

use super::Checker;
use crate::log::Result;

impl Checker<'_> {
    /// Finds a function that calls itself, by taking away those that call none that are left.
    pub(super) fn check_recursion(&self) -> Result<()> {
        let (calls, count) = (&self.functions.calls, self.module.functions.len());
        let (mut open_calls, mut callers) = (vec![0usize; count], vec![Vec::new(); count]);
        for (caller, callee, _) in calls {
            open_calls[caller.index()] += 1;
            callers[callee.index()].push(caller.index());
        }
        let mut leaves: Vec<_> = (0..count).filter(|&function| open_calls[function] == 0).collect();
        while let Some(leaf) = leaves.pop() {
            for &caller in &callers[leaf] {
                open_calls[caller] -= 1;
                leaves.extend((open_calls[caller] == 0).then_some(caller));
            }
        }
        match calls.iter().find(|(_, callee, _)| open_calls[callee.index()] > 0) {
            Some(&(_, callee, at)) => fail!(self, at, "the call of `{}` leads to recursion", self.module[callee].name),
            None => Ok(()),
        }
    }
}
