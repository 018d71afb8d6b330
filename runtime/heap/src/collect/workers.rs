//! Spreads a collection over threads, once it has proved big enough to pay for them.
//!
//! Each worker traces from a private stack, at no cost in synchronisation, and keeps the older half of it on offer in
//! a deque that idle workers steal from.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_deque::{Stealer, Worker};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::trace::{Task, Tracer};

/// Tasks that the asking thread runs alone before it looks for help. Waking a thread costs about a tenth of this.
const TASKS_ALONE: usize = 16 * 1024;
/// With fewer tasks waiting, the graph is too narrow to share, as a linked list is.
const TASKS_WORTH_SHARING: usize = 4;
const TASKS_BETWEEN_OFFERS: usize = 256;
/// A collection gets one worker for each so many regions that it covers.
const REGIONS_PER_WORKER: usize = 4;

/// A tracer whose work other threads can take part in.
pub(super) trait Shareable: Tracer + Send {
    /// Another worker for the same collection.
    fn fork(&mut self) -> Self;

    /// Takes over the results of a forked worker, apart from its walk.
    fn join(&mut self, helper: Self);
}

/// The helper threads. They start at the first collection that needs them.
pub(crate) struct Workers {
    requested: Option<usize>,
    pool: OnceLock<Option<ThreadPool>>,
    /// While it is set, one processor is not to be had, and a helper that was woken on it would hold everyone up.
    is_one_short: Option<Arc<AtomicBool>>,
}

impl Workers {
    pub fn new(requested: Option<usize>, is_one_short: Option<Arc<AtomicBool>>) -> Workers {
        Workers { requested, pool: OnceLock::new(), is_one_short }
    }

    /// The pool, and how many of its threads should help with so many regions. `None` if none should or can.
    fn helpers(&self, regions: usize) -> Option<(&ThreadPool, usize)> {
        let wanted = (regions / REGIONS_PER_WORKER).checked_sub(1).filter(|&helpers| helpers > 0)?;
        let pool = self.pool.get_or_init(|| {
            let processors = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
            let helpers = NonZeroUsize::new(self.requested.unwrap_or_else(processors) - 1)?;
            let builder = ThreadPoolBuilder::new().thread_name(|index| format!("GC Thread#{index}"));
            builder.num_threads(helpers.get()).build().ok()
        });
        let (pool, taken) =
            (pool.as_ref()?, self.is_one_short.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)));
        Some((pool, wanted.min(pool.current_num_threads() - usize::from(taken)))).filter(|&(_, helpers)| helpers > 0)
    }

    /// Runs `work` on each job, starting them in order. A job may wait for an earlier one.
    pub(super) fn for_each<J: Sync>(&self, jobs: &[J], work: impl Fn(&J) + Sync) {
        let next = AtomicUsize::new(0);
        let take_jobs = || std::iter::from_fn(|| jobs.get(next.fetch_add(1, Ordering::Relaxed))).for_each(&work);
        let Some((pool, helpers)) = self.helpers(jobs.len()) else { return take_jobs() };
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| take_jobs()));
            take_jobs();
        });
    }

    /// Runs a tracer's tasks, and all that they lead to, in a collection that covers so many regions.
    pub(super) fn drain(&self, tracer: &mut impl Shareable, regions: usize) {
        while tracer.run::<false>(TASKS_ALONE) {
            if tracer.walk().stack.len() >= TASKS_WORTH_SHARING
                && let Some((pool, helpers)) = self.helpers(regions)
            {
                return drain_together(tracer, pool, helpers);
            }
        }
    }
}

fn drain_together<T: Shareable>(tracer: &mut T, pool: &ThreadPool, helpers: usize) {
    let own = Worker::new_lifo();
    let deques: Vec<Worker<Vec<Task>>> = (0..helpers).map(|_| Worker::new_lifo()).collect();
    let stealers = deques.iter().chain([&own]).map(Worker::stealer).collect();
    let market = &Market { stealers, unfinished: AtomicUsize::new(1) };
    let mut finished: Vec<Option<T>> = (0..helpers).map(|_| None).collect();
    pool.in_place_scope(|scope| {
        for (index, (deque, result)) in deques.into_iter().zip(&mut finished).enumerate() {
            // It moves to its own thread's stack, so that no two workers write to one cache line.
            let mut helper = tracer.fork();
            scope.spawn(move |_| {
                market.steal_until_done(&mut helper, &deque, index);
                *result = Some(helper);
            });
        }
        market.finish_stack(tracer, &own);
        market.steal_until_done(tracer, &own, helpers);
    });
    for mut helper in finished.into_iter().flatten() {
        tracer.walk().discovery.take_from(&mut helper.walk().discovery);
        tracer.join(helper);
    }
}

/// The batches of tasks on offer.
struct Market {
    stealers: Vec<Stealer<Vec<Task>>>,
    /// Batches on offer or being worked on. Only work on one makes another, so zero is final.
    unfinished: AtomicUsize,
}

impl Market {
    fn finish_stack(&self, tracer: &mut impl Tracer, deque: &Worker<Vec<Task>>) {
        while tracer.run::<true>(TASKS_BETWEEN_OFFERS) {
            let stack = &mut tracer.walk().stack;
            if stack.len() > 1 && deque.is_empty() {
                self.unfinished.fetch_add(1, Ordering::Relaxed);
                deque.push(stack.drain(..stack.len() / 2).collect());
            }
        }
        self.unfinished.fetch_sub(1, Ordering::Release);
    }

    fn steal_until_done(&self, tracer: &mut impl Tracer, deque: &Worker<Vec<Task>>, index: usize) {
        let (before, after) = self.stealers.split_at(index);
        let mut patience = Patience::default();
        while self.unfinished.load(Ordering::Acquire) != 0 {
            match deque.pop().or_else(|| after.iter().chain(before).find_map(|victim| victim.steal().success())) {
                Some(batch) => {
                    tracer.walk().stack.extend(batch);
                    self.finish_stack(tracer, deque);
                    patience = Patience::default();
                }
                None => patience.wait(),
            }
        }
    }
}

/// Waits for another worker: by spinning at first, then by giving up the processor, which that worker may need.
#[derive(Default)]
pub(super) struct Patience(u32);

impl Patience {
    pub fn wait(&mut self) {
        self.0 = self.0.saturating_add(1);
        match self.0 {
            ..400 => (0..8).for_each(|_| std::hint::spin_loop()),
            400.. => std::thread::sleep(Duration::from_micros(50)),
        }
    }
}
