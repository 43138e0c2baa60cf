//! When a search must stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::time::TimeSource;

/// The time for one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    /// What a move should take on average.
    pub target: Duration,
    /// What this move must not exceed.
    pub most: Duration,
}

impl Allowance {
    /// Time that is lost if it is not used.
    pub fn fixed(time: Duration) -> Allowance {
        Allowance { target: time, most: time }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub time: Option<Allowance>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
}

impl Limits {
    /// A Monte Carlo tree has no fixed depth, so a depth limit is read as a thousand playouts a ply.
    pub fn playouts(self) -> u64 {
        self.depth.map_or(u64::MAX, |depth| u64::from(depth) * 1000)
    }
}

/// A flag by which another thread ends one search.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// A guard by which whichever thread finishes first, or panics, ends the others.
    pub fn on_drop(&self) -> impl Drop + use<> {
        struct Guard(Stop);
        impl Drop for Guard {
            fn drop(&mut self) {
                self.0.raise();
            }
        }
        Guard(self.clone())
    }
}

/// The limits of one search and what it has used of them, shared by its threads.
pub struct Budget {
    pub limits: Limits,
    pub stop: Stop,
    time: TimeSource,
    start: Duration,
    nodes: AtomicU64,
}

impl Budget {
    /// A budget whose time has been running since `start`.
    pub fn new(limits: Limits, time: TimeSource, start: Duration) -> Budget {
        Budget { limits, stop: Stop::default(), time, start, nodes: AtomicU64::new(0) }
    }

    pub fn starting_now(limits: Limits) -> Budget {
        Budget::new(limits, TimeSource::real(), Duration::ZERO)
    }

    /// A budget for a part of the work, with nodes of its own. It ends when so much of this one's time has gone.
    pub fn part(&self, time: impl Fn(Allowance) -> Duration, nodes: Option<u64>) -> Budget {
        let limits = Limits { time: self.limits.time.map(time).map(Allowance::fixed), depth: None, nodes };
        Budget { stop: self.stop.clone(), ..Budget::new(limits, self.time.clone(), self.start) }
    }

    pub fn elapsed(&self) -> Duration {
        self.time.now().saturating_sub(self.start)
    }

    /// The nodes that the meters have reported so far.
    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Whether time saved on this move can be spent on a later one, and `share` of the target has gone.
    pub fn could_save_time_after(&self, share: f64) -> bool {
        self.limits.time.is_some_and(|time| time.target < time.most && self.elapsed() >= time.target.mul_f64(share))
    }

    /// Whether work that takes so long could still be finished.
    pub fn has_time_for(&self, work: Duration) -> bool {
        !self.stop.is_raised() && self.limits.time.is_none_or(|time| self.elapsed() + work < time.most)
    }

    /// A counter for one thread, which looks at the clock every `interval` nodes, and more often at first.
    pub fn meter(&self, interval: u64) -> Meter<'_> {
        Meter { budget: self, interval, nodes: 0, reported: 0, next_check: 1, pause_at: u64::MAX, stopped: false }
    }
}

/// Counts one thread's nodes, and tells it when to stop.
pub struct Meter<'a> {
    budget: &'a Budget,
    interval: u64,
    nodes: u64,
    reported: u64,
    next_check: u64,
    pause_at: u64,
    stopped: bool,
}

impl Meter<'_> {
    /// Asks to visit one more node. False means stop; whatever the search then returns must be thrown away.
    #[inline(always)]
    pub fn visit(&mut self) -> bool {
        if self.nodes >= self.next_check {
            self.check();
        }
        self.nodes += u64::from(!self.stopped);
        !self.stopped
    }

    /// Counts the nodes of a subtree too small to be worth interrupting.
    #[inline(always)]
    pub fn add(&mut self, nodes: u64) {
        self.nodes += nodes;
    }

    #[inline(always)]
    pub fn stopped(&self) -> bool {
        self.stopped
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Looks at the clock and the stop flag now, amid slow work that visits no node.
    pub fn is_spent(&mut self) -> bool {
        let Budget { limits, stop, .. } = self.budget;
        self.stopped =
            self.stopped || stop.is_raised() || limits.time.is_some_and(|time| self.budget.elapsed() >= time.most);
        self.stopped
    }

    /// Stops the search for a reason of its own, such as a lack of memory.
    pub fn give_up(&mut self) {
        self.stopped = true;
    }

    /// Stops the search after so many more nodes, until [`Meter::resume`].
    pub fn pause_after(&mut self, nodes: u64) {
        self.pause_at = self.nodes.saturating_add(nodes);
        self.next_check = self.nodes;
    }

    /// Lets the search go on, unless its budget is spent.
    pub fn resume(&mut self) {
        self.pause_at = u64::MAX;
        self.stopped = false;
        self.check();
    }

    #[cold]
    fn check(&mut self) {
        let total = self.report();
        let nodes_left = self.budget.limits.nodes.map_or(u64::MAX, |most| most.saturating_sub(total));
        let nodes_left = nodes_left.min(self.pause_at.saturating_sub(self.nodes));
        self.stopped = nodes_left == 0 || self.is_spent();
        // The first nodes touch a table's pages for the first time. On a virtual machine each can take milliseconds.
        let interval = self.interval.min(self.nodes / 8 + 1);
        self.next_check = if self.stopped { u64::MAX } else { self.nodes + interval.min(nodes_left) };
    }

    /// Adds this thread's new nodes to the shared total, and returns that.
    pub fn report(&mut self) -> u64 {
        let new = self.nodes - std::mem::replace(&mut self.reported, self.nodes);
        self.budget.nodes.fetch_add(new, Relaxed) + new
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.report();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visits(budget: &Budget) -> u64 {
        let mut meter = budget.meter(100);
        while meter.nodes() < 1_000_000 && meter.visit() {}
        meter.nodes()
    }

    #[test]
    fn a_node_limit_is_exact() {
        let budget = Budget::starting_now(Limits { nodes: Some(1234), ..Limits::default() });
        assert_eq!((visits(&budget), budget.nodes()), (1234, 1234));
    }

    #[test]
    fn the_clock_ends_a_search_and_is_read_most_often_at_first() {
        let within = |readings| {
            let limits = Limits { time: Some(Allowance::fixed(Duration::from_secs(readings))), ..Limits::default() };
            visits(&Budget::new(limits, TimeSource::ticking(Duration::from_secs(1)), Duration::ZERO))
        };
        assert_eq!(within(5), 6);
        assert_eq!(within(31) - within(30), within(30) / 8 + 1);
        assert_eq!(within(101) - within(100), 100);
    }

    #[test]
    fn the_stop_flag_ends_a_search() {
        let budget = Budget::starting_now(Limits::default());
        budget.stop.raise();
        assert_eq!(visits(&budget), 1);
    }
}
