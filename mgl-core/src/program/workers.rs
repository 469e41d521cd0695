//! Work that runs on whichever thread gets to it first.
//!
//! A [`Task`] is a lazy value. Workers compute it ahead of time; whoever needs it sooner computes it there and then,
//! and so never waits behind the queue. The queue holds tasks weakly: dropping one abandons it.
//!
//! No worker may be inside the driver when `exit` tears that down, so an exit handler closes the pools. The driver may
//! have newer handlers, which run first. Before any of them, `exit` drops its thread's locals; so when a thread that
//! gave work ends, the workers pause, and go on only if no handler follows.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// Drivers' compilers recurse deeply.
const STACK_BYTES: usize = 16 << 20;
/// Far longer than `exit` takes from dropping its thread's locals to running the handler that closes the pools.
const PAUSE: Duration = Duration::from_millis(200);

pub(crate) struct Task<T> {
    value: OnceLock<T>,
    /// Dropped once it is done, with all that it holds.
    work: Mutex<Option<Box<dyn Fn() -> T + Send + Sync>>>,
    queued: AtomicBool,
}

impl<T> Task<T> {
    pub fn new(work: impl Fn() -> T + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            value: OnceLock::new(),
            work: Mutex::new(Some(Box::new(work))),
            queued: AtomicBool::new(false),
        })
    }

    /// The value, which is computed now unless it has been or is being.
    #[inline]
    pub fn get(&self) -> &T {
        self.value.get_or_init(|| {
            let mut work = self.work.lock();
            let value = work.as_ref().expect("the work is kept until it has given its value")();
            *work = None;
            value
        })
    }

    /// The value, if it is there.
    pub fn peek(&self) -> Option<&T> {
        self.value.get()
    }
}

trait Job: Send + Sync {
    fn run(&self);
}

impl<T: Send + Sync> Job for Task<T> {
    fn run(&self) {
        self.get();
    }
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Weak<dyn Job>>,
    running: usize,
    most_running: usize,
    threads: Vec<JoinHandle<()>>,
    /// How many threads wait for the running jobs, and until when the last of them has stopped new ones.
    stoppers: usize,
    paused_until: Option<Instant>,
    closed: bool,
}

struct Pool {
    queue: Mutex<Queue>,
    has_work: Condvar,
    is_idle: Condvar,
    /// A forked child has none of the threads.
    process: u32,
}

impl Pool {
    fn work(&self) {
        IS_WORKER.set(true);
        let mut queue = self.queue.lock();
        while !queue.closed {
            if let Some(end) = queue.paused_until.filter(|&end| Instant::now() < end) {
                self.has_work.wait_until(&mut queue, end);
                continue;
            }
            let may_start = queue.running < queue.most_running && queue.stoppers == 0;
            let Some(job) = may_start.then(|| queue.jobs.pop_front()).flatten() else {
                self.has_work.wait(&mut queue);
                continue;
            };
            queue.running += 1;
            parking_lot::MutexGuard::unlocked(&mut queue, || {
                // After a panic the task is still to do, and whoever needs it meets the panic again.
                let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job.upgrade().map(|job| job.run())));
            });
            queue.running -= 1;
            self.is_idle.notify_all();
        }
    }

    /// Waits for the running jobs, and starts no others for a moment, or ever again.
    fn stop(&self, for_good: bool) {
        if self.process != std::process::id() {
            return;
        }
        let mut queue = self.queue.lock();
        queue.closed |= for_good;
        queue.stoppers += 1;
        // A driver may call `exit` in a job, which must not wait for itself.
        self.is_idle.wait_while(&mut queue, |queue| queue.running > usize::from(IS_WORKER.get()));
        queue.stoppers -= 1;
        queue.paused_until = Some(Instant::now() + PAUSE);
        self.has_work.notify_all();
    }
}

/// Pauses the pools that a thread gave work when it ends, since it may be ending the process.
struct PauseAtEnd(Vec<Weak<Pool>>);

impl Drop for PauseAtEnd {
    fn drop(&mut self) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|pool| pool.stop(false));
    }
}

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
    static USED_POOLS: RefCell<PauseAtEnd> = const { RefCell::new(PauseAtEnd(Vec::new())) };
}

/// Every pool that has threads.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

extern "C" fn close_pools() {
    // In a forked child the lock may be taken for ever.
    let pools = POOLS.try_lock_for(PAUSE).map(|pools| pools.clone()).unwrap_or_default();
    pools.iter().filter_map(Weak::upgrade).for_each(|pool| pool.stop(true));
}

/// Adds a pool to a list, once, and forgets those that have ended.
fn note(pools: &mut Vec<Weak<Pool>>, pool: &Arc<Pool>) {
    pools.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(pool));
    pools.push(Arc::downgrade(pool));
}

/// One device's worker threads, which start when they are first needed.
pub(crate) struct Workers(Arc<Pool>);

impl Default for Workers {
    fn default() -> Self {
        let (queue, has_work, is_idle) = Default::default();
        Self(Arc::new(Pool { queue, has_work, is_idle, process: std::process::id() }))
    }
}

impl Workers {
    /// Has a task done by one of at most `threads` workers; with none, by this thread now.
    pub fn submit<T: Send + Sync + 'static>(&self, task: &Arc<Task<T>>, threads: u32) {
        let is_new = task.peek().is_none() && !task.queued.swap(true, Ordering::Relaxed);
        if is_new && !self.enqueue(Arc::downgrade(task) as Weak<dyn Job>, threads) {
            task.get();
        }
    }

    /// False if no worker would take the job.
    fn enqueue(&self, job: Weak<dyn Job>, threads: u32) -> bool {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        // This fails if the thread is already ending.
        if threads == 0 || USED_POOLS.try_with(|pools| note(&mut pools.borrow_mut().0, &self.0)).is_err() {
            return false;
        }
        let mut queue = self.0.queue.lock();
        queue.most_running = CORES.min(threads as usize);
        if !queue.closed && queue.threads.len() < queue.most_running.min(queue.running + queue.jobs.len() + 1) {
            queue.threads.extend(self.start_thread());
        }
        let is_taken = !queue.closed && !queue.threads.is_empty();
        queue.jobs.extend(is_taken.then_some(job));
        self.0.has_work.notify_one();
        is_taken
    }

    fn start_thread(&self) -> Option<JoinHandle<()>> {
        let mut pools = POOLS.lock();
        // Handlers run in reverse order, so this one must be newer than those of the pool's driver.
        if pools.iter().all(|pool| pool.as_ptr() != Arc::as_ptr(&self.0)) {
            note(&mut pools, &self.0);
            crate::plugin::at_exit(close_pools);
        }
        let pool = self.0.clone();
        std::thread::Builder::new().name("mgl compiler".into()).stack_size(STACK_BYTES).spawn(move || pool.work()).ok()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        if self.0.process == std::process::id() {
            self.0.stop(true);
            let threads = std::mem::take(&mut self.0.queue.lock().threads);
            threads.into_iter().for_each(|thread| drop(thread.join()));
        }
    }
}
