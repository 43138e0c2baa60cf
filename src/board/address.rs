//! Where the board listens, and who may speak to it.
//!
//! Any program on this machine, and any page in its browsers, can reach a loopback port. The secret keeps them out. The
//! check of `Host` defeats DNS rebinding, and that of `Origin` a page that has somehow learnt the secret.

use std::fmt;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue, Uri};
use subtle::ConstantTimeEq;

const SECRET_BYTES: usize = 16;

#[derive(Clone)]
pub struct Address {
    port: u16,
    pub secret: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("this board answers only as 127.0.0.1 or localhost")]
    Host,
    #[error("this board answers only its own page")]
    Origin,
    #[error("this is not the board's address; papan printed the right one when it started")]
    Secret,
}

/// Random bytes from the system, as hexadecimal digits.
pub fn random_name(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).map_err(|cause| anyhow::anyhow!("the system gives no random numbers: {cause}"))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Address {
    /// On the last port the secret stays the same too, so that open tabs find their way back after a restart.
    pub fn bind(port: Option<u16>, last: Option<Address>) -> Result<(TcpListener, Address)> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => bind(port).with_context(|| format!("cannot listen on port {port}"))?,
            None => bind(last.as_ref().map_or(0, |last| last.port)).or_else(|_| bind(0)).context("cannot listen")?,
        };
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let kept = last.filter(|last| last.port == port).map(|last| last.secret);
        Ok((listener, Address { port, secret: kept.map_or_else(|| random_name(SECRET_BYTES), Ok)? }))
    }

    /// As it is displayed.
    pub fn read(text: &str) -> Option<Address> {
        let (port, secret) = text.trim().split_once(' ')?;
        let is_whole = secret.len() == 2 * SECRET_BYTES && secret.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_whole.then_some(Address { port: port.parse().ok()?, secret: secret.to_owned() })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// The values of `Host` that name it. Browsers leave out HTTP's own port.
    pub fn hosts(&self) -> [String; 2] {
        let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
        ["127.0.0.1", "localhost"].map(|name| format!("{name}{port}"))
    }

    /// A request without `Origin` is no other page's: browsers send one with every WebSocket and every POST.
    pub fn admit(&self, uri: &Uri, headers: &HeaderMap) -> Result<(), Refusal> {
        let is_ours = |host: &str| self.hosts().iter().any(|ours| ours.eq_ignore_ascii_case(host));
        let names_us = |value: &HeaderValue, scheme: &str| {
            value.to_str().ok().and_then(|text| text.strip_prefix(scheme)).is_some_and(is_ours)
        };
        let is_for_us = headers.contains_key(HOST)
            && headers.get_all(HOST).iter().all(|host| names_us(host, ""))
            && uri.authority().is_none_or(|authority| is_ours(authority.as_str()));
        let offered = uri.path().split('/').nth(1).unwrap_or_default();
        if !is_for_us {
            Err(Refusal::Host)
        } else if !headers.get_all(ORIGIN).iter().all(|origin| names_us(origin, "http://")) {
            Err(Refusal::Origin)
        } else if !bool::from(offered.as_bytes().ct_eq(self.secret.as_bytes())) {
            Err(Refusal::Secret)
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.port, self.secret)
    }
}
