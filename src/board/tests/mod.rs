//! Each test starts a server of its own, and speaks to it as the page does.

mod guards;
mod keeping;
mod playing;
mod studying;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::sync::mpsc;

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tungstenite::{Message, WebSocket};

use super::{Launch, Server};
use crate::engine::Options;
use crate::time::{PATIENCE, TimeSource};

struct Running {
    server: Option<Server>,
    /// As in `Host`.
    host: String,
    /// The secret, between its slashes.
    root: String,
}

fn launch(folder: &Path) -> Launch {
    let options = Options::default().with("threads 1 hash 16 nodes 40 seed 1");
    Launch {
        options,
        folder: folder.join("kept"),
        port: Some(0),
        file: None,
        wants_new_game: false,
        time: TimeSource::real(),
    }
}

fn start() -> (TempDir, Running) {
    let folder = tempfile::tempdir().unwrap();
    let running = Running::new(launch(folder.path()));
    (folder, running)
}

impl Running {
    fn new(launch: Launch) -> Running {
        let server = Server::start(launch).unwrap();
        let url = server.url();
        let (host, secret) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Running { server: Some(server), host: host.to_owned(), root: format!("/{secret}") }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    /// The status, and all of the response. `head` has neither its last line nor `Connection`.
    fn raw(&self, head: &str, body: &[u8]) -> (u16, String) {
        let (mut stream, mut response) = (self.connect(), Vec::new());
        stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n").as_bytes()).unwrap();
        // A refusal may come before the body has gone.
        drop(stream.write_all(body));
        drop(stream.read_to_end(&mut response));
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    /// The body.
    fn ask(&self, method: &str, path: &str, body: &[u8]) -> String {
        let Running { host, root, .. } = self;
        let head = format!("{method} {root}{path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}", body.len());
        let (status, response) = self.raw(&head, body);
        assert_eq!(status, 200, "{response}");
        response.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    fn post(&self, path: &str, body: &str) -> Value {
        serde_json::from_str(&self.ask("POST", path, body.as_bytes())).unwrap()
    }

    fn socket(&self) -> Result<WebSocket<TcpStream>, String> {
        let connected = tungstenite::client(format!("ws://{}{}socket", self.host, self.root), self.connect());
        connected.map(|(socket, _)| socket).map_err(|error| error.to_string())
    }

    fn tab_on(&self, id: &Value) -> Tab {
        let mut tab = Tab { socket: self.socket().unwrap(), views: Map::new() };
        tab.request(json!({ "to": "watch", "id": id })).unwrap();
        tab
    }

    fn tab(&self) -> Tab {
        self.tab_on(&Value::Null)
    }

    fn tab_with(&self, record: &str) -> Tab {
        let opened = self.post("open/record?name=game.sgf", record);
        assert!(opened["id"].is_string(), "{opened}");
        self.tab_on(&opened["id"])
    }

    fn sgf(&self, tab: &Tab) -> String {
        self.ask("GET", &format!("games/{}", tab.text("/id")), &[])
    }

    fn is_searching(&self) -> bool {
        let (sender, answer) = mpsc::channel();
        self.server.as_ref().unwrap().hub.tell(move |hub| sender.send(!hub.games.workshop.analyzer.is_idle()).unwrap());
        answer.recv().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let server = self.server.take().unwrap();
        server.stopper()();
        let ending = server.wait();
        assert!(ending.is_ok() || std::thread::panicking(), "{ending:?}");
    }
}

struct Tab {
    socket: WebSocket<TcpStream>,
    views: Map<String, Value>,
}

impl Tab {
    fn read(&mut self) {
        let message = self.socket.read().unwrap();
        self.views.extend(serde_json::from_str::<Map<_, _>>(message.to_text().unwrap()).unwrap());
    }

    /// By a JSON pointer.
    fn at(&self, path: &str) -> Value {
        let (name, rest) = path[1..].find('/').map_or((&path[1..], ""), |end| (&path[1..=end], &path[end + 1..]));
        self.views.get(name).and_then(|view| view.pointer(rest)).cloned().unwrap_or_default()
    }

    fn text(&self, path: &str) -> String {
        self.at(path).as_str().unwrap_or_default().to_owned()
    }

    fn count(&self, path: &str) -> usize {
        self.at(path).as_array().map_or(0, Vec::len)
    }

    fn until(&mut self, is_ready: impl Fn(&Tab) -> bool) {
        while !is_ready(self) {
            self.read();
            assert_eq!(self.views.get("error"), None);
        }
    }

    fn until_equal(&mut self, path: &str, wanted: impl Into<Value>) {
        let wanted = wanted.into();
        self.until(|tab| tab.at(path) == wanted);
    }

    /// Returns when the request's effects have come. A second one that always fails marks that moment.
    fn request(&mut self, request: Value) -> Result<(), String> {
        for text in [request.to_string(), json!({ "to": "mark" }).to_string()] {
            self.socket.send(Message::text(text)).unwrap();
        }
        let mut result = Ok(());
        loop {
            self.read();
            match self.views.remove("error").as_ref().and_then(Value::as_str) {
                Some(error) if error.contains("unknown variant `mark`") => return result,
                Some(error) => result = Err(error.to_owned()),
                None => {}
            }
        }
    }

    fn command(&mut self, command: Value) -> Result<(), String> {
        self.request(json!({ "to": "game", "command": command }))
    }

    #[track_caller]
    fn obey(&mut self, command: Value) {
        self.command(command).unwrap();
    }

    /// A vertex in the page's numbering, by the labels that the page has.
    fn point(&self, vertex: &str) -> i64 {
        let place = |path, label: Value| self.at(path).as_array().unwrap().iter().position(|it| *it == label);
        let row = vertex[1..].parse::<u64>().ok().and_then(|row| place("/game/rows", row.into()));
        row.map_or(-1, |row| {
            (row * self.count("/game/columns") + place("/game/columns", vertex[..1].into()).unwrap()) as i64
        })
    }

    fn act(&mut self, action: Value) -> Result<(), String> {
        self.command(json!({ if self.at("/play").is_null() { "edit" } else { "play" }: { "act": action } }))
    }

    fn play(&mut self, moves: &str) -> Result<(), String> {
        moves.split(' ').try_for_each(|vertex| self.act(json!({ "move": self.point(vertex) })))
    }

    /// `more` is added to the request.
    fn begin(&mut self, options: &str, seats: [&str; 2], more: Value) -> Result<(), String> {
        let words: Vec<&str> = options.split(' ').collect();
        let options: Map<_, _> = words.chunks(2).map(|pair| (pair[0].to_owned(), pair[1].into())).collect();
        let is_name = |who: &str| who.starts_with(char::is_uppercase);
        let seat = |who| json!({ "name": if is_name(who) { who } else { "" }, "method": (!is_name(who)).then_some(who), "level": "10" });
        let terms = json!({ "seats": seats.map(seat), "timing": more["timing"], "seconds": null });
        let mut request = json!({ "to": "new", "options": options, "terms": terms });
        more.as_object().into_iter().flatten().for_each(|(name, value)| request[name] = value.clone());
        self.request(request)
    }
}
