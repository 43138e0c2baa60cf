//! The loop. A reader thread and the analyzer feed one channel; this thread owns the session, and alone writes.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::lines::{Line, read_ahead};
use super::{Next, Protocol, Thought};
use crate::analyzer::{Answer, Query, QueryError};
use crate::time::TimeSource;

/// A line and when it was read, or the end of input.
type Input = io::Result<Option<(Line, Duration)>>;

enum Event {
    Input(Input),
    Answer(Box<Result<Answer, QueryError>>),
}

/// Serves a protocol until it quits, the input ends or the output closes.
pub fn serve(
    protocol: &mut impl Protocol,
    input: impl Read + Send + 'static,
    output: impl Write,
    time: TimeSource,
) -> io::Result<()> {
    let (sender, events) = mpsc::channel();
    let (reader_sender, reader_time) = (sender.clone(), time.clone());
    let places = read_ahead(input, move |line| {
        reader_sender.send(Event::Input(line.map(|line| line.map(|line| (line, reader_time.now()))))).is_ok()
    })?;
    match (Loop { output, time, sender, events, places, queue: VecDeque::new() }).run(protocol) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

struct Loop<W> {
    output: W,
    time: TimeSource,
    sender: Sender<Event>,
    events: Receiver<Event>,
    /// One token for each line that has been read but not yet handled.
    places: Receiver<()>,
    /// Input that came during a search.
    queue: VecDeque<Input>,
}

impl<W: Write> Loop<W> {
    fn run(mut self, protocol: &mut impl Protocol) -> io::Result<()> {
        let mut out = String::new();
        let mut free_since = Duration::ZERO;
        while let Some((line, read_at)) = self.next_input()? {
            // A line that was piped in early is not charged for the commands before it.
            let mut next = protocol.handle(&line, read_at.max(free_since), &mut out);
            while let Next::Think(thought) = next {
                let answer = self.think(*thought, protocol, &mut out)?;
                let result = answer.map(|answer| protocol.session().conclude(answer));
                protocol.finish(result, &mut out);
                next = protocol.go_on(&mut out);
            }
            if let Next::Quit = next {
                return self.write(&mut out);
            }
            self.write(&mut out)?;
            free_since = self.time.now();
            if !self.has_input()
                && let Some(query) = protocol.session().ponder_query()
            {
                drop(self.think(Thought { query, open_ended: true, interval: None }, protocol, &mut out)?);
            }
        }
        Ok(())
    }

    fn has_input(&mut self) -> bool {
        if let Ok(Event::Input(input)) = self.events.try_recv() {
            self.queue.push_back(input);
        }
        !self.queue.is_empty()
    }

    fn next_input(&mut self) -> Input {
        let input = self.queue.pop_front().unwrap_or_else(|| match self.events.recv() {
            Ok(Event::Input(input)) => input,
            _ => unreachable!("no search is running, and the loop holds a sender"),
        });
        let _ = self.places.try_recv();
        input
    }

    /// Goes on reading while the analyzer searches.
    fn think(
        &mut self,
        thought: Thought,
        protocol: &mut impl Protocol,
        out: &mut String,
    ) -> io::Result<Result<Answer, QueryError>> {
        let Thought { query, open_ended, interval } = thought;
        self.write(out)?;
        let sender = self.sender.clone();
        let reply = move |answer| drop(sender.send(Event::Answer(Box::new(answer))));
        let ticket = protocol.session().analyzer().submit(Query { watched: interval.is_some(), ..query }, reply);

        let mut answer = None;
        let mut due = interval.map(|interval| Instant::now() + interval);
        // An interrupt counts wherever it waits in the queue, as it would if it came during this search.
        let mut ended = self.queue.iter().any(|input| open_ended || interrupts(protocol, input));
        loop {
            if ended {
                ticket.stop();
            }
            if let Some(answer) = answer.take_if(|_| ended || !open_ended) {
                return Ok(answer);
            }
            match self
                .events
                .recv_timeout(due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now())))
            {
                Ok(Event::Input(input)) => {
                    ended |= open_ended || interrupts(protocol, &input);
                    self.queue.push_back(input);
                }
                Ok(Event::Answer(result)) => answer = Some(*result),
                Err(_) => {
                    if let Some(analysis) = ticket.progress() {
                        protocol.progress(&analysis, out);
                        self.write(out)?;
                    }
                    due = interval.map(|interval| Instant::now() + interval);
                }
            }
        }
    }

    fn write(&mut self, out: &mut String) -> io::Result<()> {
        self.output.write_all(out.as_bytes())?;
        out.clear();
        self.output.flush()
    }
}

fn interrupts(protocol: &impl Protocol, input: &Input) -> bool {
    matches!(input, Ok(Some((line, _))) if protocol.interrupts(line))
}
