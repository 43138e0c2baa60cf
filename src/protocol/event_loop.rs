//! The loop. A reader thread and the thinking thread feed one channel; this thread owns the state, and alone writes.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use super::lines::{Line, read_line};
use super::{Next, Protocol};
use crate::player::{Finished, Task};
use crate::time::TimeSource;

/// The reader stays at most this many lines ahead, so that a flood of input cannot fill memory.
const READ_AHEAD: usize = 64;

/// A line and when it was read, or the end of input.
type Input = io::Result<Option<(Line, Duration)>>;

enum Event {
    Input(Input),
    Finished(Box<Finished>),
}

/// Serves a protocol until it quits, the input ends or the output closes.
pub fn serve(
    protocol: &mut impl Protocol,
    input: impl Read + Send + 'static,
    output: impl Write,
    time: TimeSource,
) -> io::Result<()> {
    let (sender, events) = mpsc::channel();
    let (take_place, places) = mpsc::sync_channel(READ_AHEAD);
    let (reader_sender, reader_time) = (sender.clone(), time.clone());
    // The reader may be blocked for good, so it is never joined.
    thread::Builder::new()
        .name("reader".into())
        .spawn(move || read(input, &reader_sender, &take_place, &reader_time))?;
    match (Loop { output, time, sender, events, places, queue: VecDeque::new() }).run(protocol) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn read(input: impl Read, events: &Sender<Event>, take_place: &SyncSender<()>, time: &TimeSource) {
    let mut input = BufReader::new(input);
    while take_place.send(()).is_ok() {
        let line = read_line(&mut input).map(|line| line.map(|line| (line, time.now())));
        let more = matches!(line, Ok(Some(_)));
        if events.send(Event::Input(line)).is_err() || !more {
            break;
        }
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
        let (mut out, mut free_since) = (String::new(), Duration::ZERO);
        while let Some((line, read_at)) = self.next_input()? {
            // A line that was piped in early is not charged for the commands before it.
            match protocol.handle(&line, read_at.max(free_since), &mut out) {
                Next::Read => {}
                Next::Think(task) => {
                    let finished = self.think(*task)?;
                    protocol.finish(finished, &mut out);
                }
                Next::Quit => return self.write(&mut out),
            }
            self.write(&mut out)?;
            free_since = self.time.now();
        }
        Ok(())
    }

    fn next_event(&self) -> Event {
        self.events.recv().expect("the loop holds a sender")
    }

    fn next_input(&mut self) -> Input {
        let input = self.queue.pop_front().unwrap_or_else(|| match self.next_event() {
            Event::Input(input) => input,
            Event::Finished(_) => unreachable!("no search is running"),
        });
        let _ = self.places.try_recv();
        input
    }

    fn think(&mut self, task: Task) -> io::Result<Finished> {
        let (sender, _stop_on_leaving) = (self.sender.clone(), task.stop().on_drop());
        let work = move || sender.send(Event::Finished(Box::new(task.run(&mut |_| {})))).is_ok();
        thread::Builder::new().name("thinker".into()).stack_size(Task::STACK_BYTES).spawn(work)?;
        loop {
            match self.next_event() {
                Event::Input(input) => self.queue.push_back(input),
                Event::Finished(finished) => return Ok(*finished),
            }
        }
    }

    fn write(&mut self, out: &mut String) -> io::Result<()> {
        self.output.write_all(out.as_bytes())?;
        out.clear();
        self.output.flush()
    }
}
