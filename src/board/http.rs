//! The routes, all below the secret: the page, a WebSocket for each tab, uploads and downloads.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderValue};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::address::Address;
use super::hub::Handle;
use super::sources::{self, Choice, Given, Opened};
use super::{assets, limits};
use crate::record::Context;

/// A tab that lets so many messages wait is dropped, and connects again.
const BACKLOG: usize = 256;

pub struct Site {
    pub address: Address,
    pub hub: Handle,
    /// The collection or match that the command line named.
    pub given: Option<Given>,
    /// For a record that is opened with no game in hand.
    pub context: Context,
}

type Shared = State<Arc<Site>>;

pub async fn serve(listener: TcpListener, site: Site) {
    let (root, site) = (format!("/{}", site.address.secret), Arc::new(site));
    let below = |path: &str| format!("{root}/{path}");
    let home = Redirect::temporary(&below(""));
    let routes = Router::new()
        .route(&root, get(async move || home))
        .route(&below(""), get(page))
        .route(&below("icon.svg"), get(async || ([(header::CONTENT_TYPE, "image/svg+xml")], assets::file("icon.svg"))))
        .route(&below("socket"), get(socket))
        .route(&below("games/{id}"), get(download))
        .route(&below("open/{source}"), post(open))
        .layer(DefaultBodyLimit::max(limits::UPLOAD))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), guard))
        .with_state(site);
    // Otherwise a small message may wait for the acknowledgement of the last.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, routes).await.unwrap_or_else(|cause| log::error!("the board stopped listening: {cause}"));
}

async fn guard(State(site): Shared, request: Request, next: Next) -> Response {
    let length = request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let mut response = match site.address.admit(request.uri(), request.headers()) {
        Err(refusal) => (StatusCode::FORBIDDEN, refusal.to_string()).into_response(),
        Ok(()) if length > Some(limits::UPLOAD as u64) => {
            let cause = format!("an upload may have at most {} MiB", limits::UPLOAD >> 20);
            (StatusCode::PAYLOAD_TOO_LARGE, cause).into_response()
        }
        Ok(()) => next.run(request).await,
    };
    // Safari does not take 'self' to cover WebSockets. With Trusted Types and no policy, no text can become markup.
    let sockets = site.address.hosts().map(|host| format!("ws://{host}")).join(" ");
    let sources = &*assets::SOURCES;
    let policy = format!(
        "default-src 'none'; {sources}; img-src 'self'; connect-src 'self' {sockets}; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'"
    );
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Under no-referrer, a browser may send the page's own POST with the origin `null`.
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, text)| (name, HeaderValue::from_str(text).expect("plain ASCII"))));
    response
}

#[derive(Deserialize)]
struct Wanted {
    game: Option<String>,
}

/// If the views cannot be had, the page asks again when it has connected, and then hears why.
async fn page(State(site): Shared, Query(Wanted { game }): Query<Wanted>) -> Html<String> {
    Html(assets::page(&site.hub.ask(move |hub| hub.first_views(game)).await.unwrap_or_else(|_| json!({}))))
}

async fn download(State(site): Shared, Path(id): Path<String>) -> Response {
    let headers =
        [(header::CONTENT_TYPE, "application/x-go-sgf; charset=utf-8"), (header::CONTENT_DISPOSITION, "attachment")];
    match site.hub.ask(move |hub| hub.games.sgf(&id)).await {
        Ok(sgf) => (headers, sgf).into_response(),
        Err(error) => (StatusCode::NOT_FOUND, format!("{error:#}")).into_response(),
    }
}

async fn socket(State(site): Shared, upgrade: WebSocketUpgrade) -> Response {
    let (sender, outgoing) = mpsc::channel(BACKLOG);
    match site.hub.ask(move |hub| hub.join(sender)).await {
        Ok(tab) => {
            upgrade.max_message_size(limits::MESSAGE).max_frame_size(limits::MESSAGE).on_upgrade(async move |socket| {
                relay(socket, outgoing, &site.hub, tab).await;
            })
        }
        Err(error) => (StatusCode::TOO_MANY_REQUESTS, error.to_string()).into_response(),
    }
}

/// A tab's next message is read only when the hub has dealt with its last. The hub sees the end by `outgoing`.
async fn relay(mut socket: WebSocket, mut outgoing: mpsc::Receiver<String>, hub: &Handle, tab: u64) {
    loop {
        let goes_on = tokio::select! {
            biased;
            text = outgoing.recv() => match text {
                Some(text) => socket.send(Message::text(text)).await.is_ok(),
                None => false,
            },
            message = socket.recv() => match message {
                Some(Ok(Message::Text(text))) => hub.ask(move |hub| hub.hear(tab, &text)).await.is_ok(),
                Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Close(_))) => true,
                Some(Ok(Message::Binary(_)) | Err(_)) | None => false,
            },
        };
        if !goes_on {
            drop(outgoing);
            return hub.wake();
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    /// The body is a record or a collection.
    Record,
    /// It is the two files of a match.
    Match,
    Given,
}

#[derive(Deserialize)]
struct Wishes {
    /// Only ever shown.
    #[serde(default)]
    name: String,
    game: Option<usize>,
    #[serde(default)]
    from: usize,
    /// The game in hand, which settles what a list of moves leaves open.
    like: Option<String>,
}

/// A record that cannot be read is an answer to the question, and no fault of the request.
async fn open(State(site): Shared, Path(source): Path<Source>, Query(wishes): Query<Wishes>, body: Bytes) -> Response {
    let answer =
        opened(site, source, wishes, body).await.unwrap_or_else(|error| json!({ "error": format!("{error:#}") }));
    ([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response()
}

async fn opened(site: Arc<Site>, source: Source, wishes: Wishes, body: Bytes) -> Result<Value> {
    let Wishes { name, game, from, like } = wishes;
    let (hub, choice) = (site.hub.clone(), Choice { game, from });
    let context =
        hub.ask(move |hub| Ok(like.and_then(|id| Some(hub.games.get(&id)?.context())))).await?.unwrap_or(site.context);
    let read = move || match source {
        Source::Record => sources::uploaded_record(body.into(), &name, context, choice),
        Source::Match => sources::uploaded_match(&body, choice),
        Source::Given => site.given.as_ref().context("papan was given no collection or match")?.open(context, choice),
    };
    Ok(match tokio::task::spawn_blocking(read).await?? {
        Opened::Listing(listing) => json!({ "listing": listing }),
        Opened::Game(found) => {
            let warnings = found.warnings.clone();
            json!({ "id": hub.ask(move |hub| hub.open(*found)).await?, "warnings": warnings })
        }
    })
}
