//! Sees panics where they start, since mgl's C boundary catches them.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;

use parking_lot::Mutex;

#[derive(Debug)]
pub struct Panic {
    /// The file and the line.
    pub place: String,
    pub message: String,
}

thread_local! {
    /// The panics so far, while this thread is watched.
    static SEEN: RefCell<Option<Vec<Panic>>> = const { RefCell::new(None) };
}

/// The first panic on a thread without a name, which mgl starts for a shader that needs a large stack.
static ELSEWHERE: Mutex<Option<Panic>> = Mutex::new(None);

/// The result of `work`, or the first panic meanwhile. `RUST_BACKTRACE=full` has panics printed too.
pub fn watch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let print = take_hook();
        set_hook(Box::new(move |info| {
            let place = info.location().map(|at| format!("{}:{}", at.file(), at.line())).unwrap_or_default();
            let panic = Panic { place, message: info.payload_as_str().unwrap_or_default().into() };
            let is_watched = SEEN.with_borrow_mut(|seen| {
                match seen {
                    Some(seen) => seen.push(panic),
                    None if std::thread::current().name().is_none() => _ = ELSEWHERE.lock().get_or_insert(panic),
                    None => return false,
                }
                true
            });
            if !is_watched || std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value == "full") {
                print(info);
            }
        }));
    });
    SEEN.set(Some(Vec::new()));
    let result = catch_unwind(AssertUnwindSafe(work));
    match SEEN.take().into_iter().flatten().next().or(ELSEWHERE.lock().take()) {
        Some(panic) => Err(panic),
        None => Ok(result.expect("the hook sees every panic")),
    }
}
