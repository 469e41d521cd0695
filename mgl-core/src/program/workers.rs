//! Work that runs on whichever thread gets to it first.
//!
//! A [`Task`] is a lazy value. Workers compute it ahead of time; whoever needs it sooner computes it there and then,
//! and so never waits behind the queue. The queue holds tasks weakly: dropping one abandons it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::JoinHandle;

use parking_lot::{Condvar, Mutex};

/// Drivers' compilers recurse deeply.
const STACK_BYTES: usize = 16 << 20;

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
    fn queued(&self) -> &AtomicBool;
}

impl<T: Send + Sync> Job for Task<T> {
    fn run(&self) {
        self.get();
    }

    fn queued(&self) -> &AtomicBool {
        &self.queued
    }
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Weak<dyn Job>>,
    running: usize,
    most_running: usize,
    threads: Vec<JoinHandle<()>>,
    closed: bool,
}

#[derive(Default)]
struct Pool {
    queue: Mutex<Queue>,
    has_work: Condvar,
    is_idle: Condvar,
}

impl Pool {
    fn work(&self) {
        let mut queue = self.queue.lock();
        while !queue.closed {
            let Some(job) = (queue.running < queue.most_running).then(|| queue.jobs.pop_front()).flatten() else {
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

    /// Empties the queue, and waits for the jobs that are running.
    fn drain(&self) {
        let jobs = std::mem::take(&mut self.queue.lock().jobs);
        jobs.iter().filter_map(Weak::upgrade).for_each(|job| job.queued().store(false, Ordering::Relaxed));
        self.is_idle.wait_while(&mut self.queue.lock(), |queue| queue.running > 0);
    }
}

/// Drains pools when a thread that gave them work ends. `exit` runs this before it tears down the driver, which a
/// worker might otherwise be inside.
struct DrainOnExit(Vec<Weak<Pool>>);

impl Drop for DrainOnExit {
    fn drop(&mut self) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|pool| pool.drain());
    }
}

thread_local! {
    static USED_POOLS: RefCell<DrainOnExit> = const { RefCell::new(DrainOnExit(Vec::new())) };
}

/// One device's worker threads, which start when they are first needed.
#[derive(Default)]
pub(crate) struct Workers(Arc<Pool>);

impl Workers {
    /// Has a task done by one of at most `threads` workers; with none, by this thread now.
    pub fn submit<T: Send + Sync + 'static>(&self, task: &Arc<Task<T>>, threads: u32) {
        if task.peek().is_some() || task.queued.swap(true, Ordering::Relaxed) {
            return;
        }
        if threads == 0 || !self.drain_when_this_thread_ends() {
            task.get();
            return;
        }
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
        let mut queue = self.0.queue.lock();
        queue.most_running = cores.min(threads as usize);
        queue.jobs.push_back(Arc::downgrade(task) as Weak<dyn Job>);
        if queue.threads.len() < queue.most_running.min(queue.running + queue.jobs.len()) {
            let pool = self.0.clone();
            let thread = std::thread::Builder::new().name("mgl compiler".into()).stack_size(STACK_BYTES);
            queue.threads.extend(thread.spawn(move || pool.work()));
        }
        if queue.threads.is_empty() {
            drop(queue);
            task.get();
        }
        self.0.has_work.notify_one();
    }

    /// False if the thread is already ending.
    fn drain_when_this_thread_ends(&self) -> bool {
        let note = |pools: &RefCell<DrainOnExit>| {
            let pools = &mut pools.borrow_mut().0;
            pools.retain(|pool| pool.strong_count() > 0 && pool.as_ptr() != Arc::as_ptr(&self.0));
            pools.push(Arc::downgrade(&self.0));
        };
        USED_POOLS.try_with(note).is_ok()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let threads = {
            let mut queue = self.0.queue.lock();
            queue.closed = true;
            std::mem::take(&mut queue.threads)
        };
        self.0.has_work.notify_all();
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
