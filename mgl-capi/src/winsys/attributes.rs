//! Attribute lists, and the matching of configs against them, which EGL and GLX define alike.

use super::Config;
use std::cmp::Reverse;

/// `EGL_DONT_CARE` and `GLX_DONT_CARE`.
pub const DONT_CARE: i32 = -1;

/// Reads name and value pairs up to the name `end`.
///
/// # Safety
/// `list` is null or such a list.
pub unsafe fn read<T: Copy + TryInto<i32>>(mut list: *const T, end: i32) -> Vec<(i32, i32)> {
    let mut pairs = Vec::new();
    // No attribute that mgl knows has a wider value, so one that does not fit stays invalid.
    // SAFETY: reading stops at the end of the list.
    let narrow = |item: *const T| unsafe { *item }.try_into().unwrap_or(i32::MIN);
    while !list.is_null() && narrow(list) != end {
        pairs.push((narrow(list), narrow(list.wrapping_add(1))));
        list = list.wrapping_add(2);
    }
    pairs
}

/// The last value given for `name`.
pub fn find(pairs: &[(i32, i32)], name: i32) -> Option<i32> {
    pairs.iter().rev().find(|pair| pair.0 == name).map(|pair| pair.1)
}

/// How a config's value is compared with the one asked for.
#[derive(Clone, Copy)]
pub enum Criterion {
    AtLeast,
    Exact,
    Mask,
    Ignored,
}

/// An attribute that may be asked for: its name, its criterion, and what is asked for by default.
pub type Rule = (i32, Criterion, i32);

/// Whether the config whose attributes `value_of` gives satisfies `wanted`.
pub fn satisfies(rules: &[Rule], wanted: &[(i32, i32)], value_of: impl Fn(i32) -> Option<i32>) -> bool {
    rules.iter().all(|&(name, criterion, default)| {
        let (want, have) = (find(wanted, name).unwrap_or(default), value_of(name).unwrap_or(0));
        want == DONT_CARE
            || match criterion {
                Criterion::AtLeast => have >= want,
                Criterion::Exact => have == want,
                Criterion::Mask => have & want == want,
                Criterion::Ignored => true,
            }
    })
}

/// The head of both sort orders: more bits in the channels that were asked for, then fewer bits in all.
pub fn color_rank(config: &Config, channels: [i32; 4], wanted: &[(i32, i32)]) -> (Reverse<i32>, i32) {
    let asked_for =
        config.color.iter().zip(channels).filter(|(_, name)| find(wanted, *name).is_some_and(|bits| bits > 0));
    (Reverse(asked_for.map(|(bits, _)| bits).sum()), config.color.iter().sum())
}
