//! A finished task in, new tasks out.

use super::event::{Event, Phase};
use super::lock::unpoisoned;
use super::queue::{Capacity, Claim, Company, Queue, Ticket};
use super::task::Task;
use crate::model::Stop;
use anyhow::Result;
use futures_channel::oneshot::{self, Sender};
use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt, TryStreamExt};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Wake, Waker, ready};

/// Steps a script, and hands out the tasks that it asks for in the order of their priority.
pub struct Scheduler<'a, T> {
    script: BoxFuture<'a, Result<T>>,
    port: Port,
    can_go_on: Arc<Flag>,
}

pub enum Step<T> {
    /// The caller has this worker carry it out, sends its result, and then calls [`Scheduler::finish`].
    Start(Ticket, usize, Task),
    /// Nothing may start until a task finishes or falls asleep.
    Wait,
    Done(Result<T>),
}

/// A script's side of the scheduler.
#[derive(Clone)]
pub struct Port {
    state: Arc<Mutex<State>>,
    rank: usize,
}

struct State {
    queue: Queue<Task>,
    ends: BTreeMap<Ticket, Sender<Company>>,
    events: Vec<Event>,
    ranks: usize,
    is_past_deadline: bool,
    has_advanced: bool,
}

struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Flag>) {
        self.0.store(true, Relaxed);
    }
}

impl<'a, T> Scheduler<'a, T> {
    pub fn new<F>(capacity: Capacity, script: impl FnOnce(Port) -> F) -> Scheduler<'a, T>
    where
        F: Future<Output = Result<T>> + Send + 'a,
    {
        let state = Arc::new(Mutex::new(State {
            queue: Queue::new(capacity),
            ends: BTreeMap::new(),
            events: Vec::new(),
            ranks: 0,
            is_past_deadline: false,
            has_advanced: false,
        }));
        let port = Port { state, rank: 0 };
        Scheduler {
            script: Box::pin(script(port.clone())),
            port,
            can_go_on: Arc::new(Flag(AtomicBool::new(true))),
        }
    }

    /// For a caller that has not yet been told `Done`.
    pub fn step(&mut self) -> Step<T> {
        let waker = Waker::from(self.can_go_on.clone());
        while self.can_go_on.0.swap(false, Relaxed) {
            if let Poll::Ready(end) = self.script.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Step::Done(end);
            }
        }
        let queue = &mut self.port.state().queue;
        match queue.start() {
            Some((ticket, worker, task)) => Step::Start(ticket, worker, task),
            None if queue.is_idle() => Step::Done(Err(Stop::Bug("the run is stuck".into()).into())),
            None => Step::Wait,
        }
    }

    /// Whether another step would start a task at once.
    pub fn has_more(&self) -> bool {
        self.port.state().queue.next().is_some()
    }

    pub fn finish(&mut self, ticket: Ticket) {
        let mut state = self.port.state();
        let company = state.queue.finish(ticket);
        if let Some(end) = state.ends.remove(&ticket) {
            // Nobody waits if the script has failed meanwhile.
            let _ = end.send(company);
        }
    }

    pub fn set_asleep(&mut self, ticket: Ticket, is_asleep: bool) {
        self.port.state().queue.set_asleep(ticket, is_asleep);
        // The script may open another lane.
        self.can_go_on.0.store(true, Relaxed);
    }

    pub fn pass_deadline(&mut self) {
        self.port.state().is_past_deadline = true;
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.port.state().events)
    }
}

impl Port {
    /// Queues a task and waits for its result.
    pub(super) async fn ask<R>(
        &self,
        claim: Claim,
        task: impl FnOnce(Sender<R>) -> Task,
    ) -> Result<(R, Company)> {
        let ((reply, result), (end, company)) = (oneshot::channel(), oneshot::channel());
        {
            let mut state = self.state();
            let ticket = state.queue.push(self.rank, claim, task(reply));
            state.ends.insert(ticket, end);
        }
        let company = company.await?;
        Ok((result.await?, company))
    }

    /// Works through `items` in order, so many at a time. The tasks of an item go before those of
    /// later ones, so what is begun is finished soon. `work` is also told which lane it has.
    pub async fn in_lanes<I, R, F: Future<Output = Result<R>>>(
        &self,
        lanes: impl Fn() -> usize,
        items: Vec<I>,
        work: impl Fn(Port, usize, I) -> F,
    ) -> Result<Vec<R>> {
        let (mut items, mut pending) = (items.into_iter().enumerate(), FuturesUnordered::new());
        let (mut done, mut free) = (Vec::new(), Vec::new());
        let step = |context: &mut Context| loop {
            while pending.len() < lanes()
                && let Some((index, item)) = items.next()
            {
                let lane = free.pop().unwrap_or(pending.len());
                let result = work(self.next_in_line(), lane, item);
                pending.push(async move { (lane, index, result.await) });
            }
            let Some((lane, index, result)) = ready!(pending.poll_next_unpin(context)) else {
                return Poll::Ready(anyhow::Ok(()));
            };
            free.push(lane);
            done.push((index, result?));
        };
        std::future::poll_fn(step).await?;
        Ok(in_order(done))
    }

    /// Lanes that keep `busy` items awake, however many of their cells sleep.
    pub fn lanes_beside_sleepers(&self, busy: usize) -> impl Fn() -> usize {
        move || busy + self.state().queue.sleepers()
    }

    pub fn emit(&self, event: Event) {
        self.state().events.push(event);
    }

    pub(super) fn enter(&self, phase: Phase) {
        self.emit(Event::Entered(phase));
    }

    /// Notes that the run has got somewhere, as by judging a fault that was not known.
    pub fn advance(&self) {
        self.state().has_advanced = true;
    }

    /// The budget waits for one new judgement, so that every run gets further.
    pub fn is_out_of_time(&self) -> bool {
        let state = self.state();
        state.is_past_deadline && state.has_advanced
    }

    fn next_in_line(&self) -> Port {
        let mut state = self.state();
        state.ranks += 1;
        Port {
            state: self.state.clone(),
            rank: state.ranks,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        unpoisoned(&self.state)
    }
}

/// Waits for all of them at once, or for the first error. The results are in their order.
pub(super) async fn all<R>(futures: Vec<impl Future<Output = Result<R>>>) -> Result<Vec<R>> {
    let pending = FuturesUnordered::new();
    for (index, future) in futures.into_iter().enumerate() {
        pending.push(async move { anyhow::Ok((index, future.await?)) });
    }
    Ok(in_order(pending.try_collect::<Vec<_>>().await?))
}

fn in_order<R>(numbered: impl IntoIterator<Item = (usize, R)>) -> Vec<R> {
    BTreeMap::from_iter(numbered).into_values().collect()
}
