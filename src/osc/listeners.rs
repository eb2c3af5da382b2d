//! What each client follows, and what it was last told.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use rosc::{OscMessage, OscType};
use serde_json::Value as Json;
use setwright_actors::live_bridge::surface::{Query, Way};

use super::order::{Feed, Form, flattened, number, rescaled};

const MOST: usize = 2048;
/// A fader that has sent nothing for this long has been let go.
const REST: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Listeners {
    all: BTreeMap<u64, Listener>,
    issued: u64,
}

struct Listener {
    client: SocketAddr,
    feed: Feed,
    /// Nothing until its first value has come, in its turn among the steps.
    last: Option<Json>,
    /// When the client itself last moved it, and to where.
    held: Option<(Instant, f64)>,
}

impl Listeners {
    /// Gives the id of a new listener, whose first value must be fetched.
    pub fn add(
        &mut self,
        client: SocketAddr,
        feed: Feed,
        afresh: bool,
    ) -> Result<Option<u64>, String> {
        if !afresh && self.all.values().any(|it| it.is(client, &feed) && it.feed == feed) {
            return Ok(None);
        }
        self.remove(client, &feed);
        if self.all.len() >= MOST {
            return Err(format!("there are already {MOST} listeners"));
        }
        self.issued += 1;
        self.all.insert(self.issued, Listener { client, feed, last: None, held: None });
        Ok(Some(self.issued))
    }

    pub fn remove(&mut self, client: SocketAddr, feed: &Feed) {
        self.all.retain(|_, it| !it.is(client, feed));
    }

    pub fn forget(&mut self, client: SocketAddr) {
        self.all.retain(|_, it| it.client != client);
    }

    /// Its first value could not be had. It stays, in case the object comes.
    pub fn missed(&mut self, id: u64) -> bool {
        self.all.get_mut(&id).is_some_and(|it| {
            it.last = Some(Json::Null);
            it.feed.form == Form::AsIs
        })
    }

    pub fn hold(&mut self, client: SocketAddr, way: &Way, sent: f64, now: Instant) {
        for it in
            self.all.values_mut().filter(|it| it.client == client && it.feed.query.way == *way)
        {
            it.held = Some((now, sent));
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn watched(&self) -> (Vec<u64>, Vec<&Query>) {
        self.all
            .iter()
            .filter(|(_, it)| it.last.is_some())
            .map(|(id, it)| (*id, &it.feed.query))
            .unzip()
    }

    /// `asked` is when the question left for Live.
    pub fn tell(
        &mut self,
        id: u64,
        value: &Json,
        asked: Instant,
    ) -> Option<(SocketAddr, OscMessage)> {
        let listener = self.all.get_mut(&id)?;
        let is_text = value.is_string();
        if !is_text && listener.held.is_some_and(|(time, _)| asked < time + REST) {
            listener.last.get_or_insert(Json::Null);
            return None;
        }
        let (last, held) = (listener.last.replace(value.clone()), listener.held.take());
        let Feed { address, ids, form, .. } = &listener.feed;
        let plain = flattened(value).first().and_then(number);
        let values = match (form, plain) {
            (Form::Beat, _) => vec![new_beat(&last?, value)?],
            (Form::AsIs, _) if last.is_none() => flattened(value),
            // What has been deleted is blanked.
            (Form::Plain | Form::Scaled { .. }, _) if value.is_null() => match last? {
                Json::Null => return None,
                Json::String(_) => vec!["".into()],
                _ if matches!(form, Form::Scaled { is_whole: true, .. }) => vec![0.into()],
                _ => vec![0.0_f32.into()],
            },
            _ if value.is_null()
                || (last.as_ref() == Some(value) && (held.is_none() || *form == Form::AsIs)) =>
            {
                return None;
            }
            (Form::AsIs, _) | (_, None) => flattened(value),
            (_, Some(plain)) => {
                let (shown, slack, is_whole) = match *form {
                    Form::Scaled { from, to, is_whole } => {
                        (rescaled(plain, from, to), (to[1] - to[0]).abs() / 1e3, is_whole)
                    }
                    _ => (plain, 1e-3, false),
                };
                if held.is_some_and(|(_, sent)| (sent - shown).abs() <= slack) {
                    return None;
                }
                vec![if is_whole {
                    OscType::Int(shown.round() as i32)
                } else {
                    OscType::Float(shown as f32)
                }]
            }
        };
        Some((
            listener.client,
            OscMessage { addr: address.clone(), args: [ids.clone(), values].concat() },
        ))
    }
}

impl Listener {
    fn is(&self, client: SocketAddr, feed: &Feed) -> bool {
        self.client == client && self.feed.address == feed.address && self.feed.ids == feed.ids
    }
}

/// Each is whether the song plays, and where.
fn new_beat(last: &Json, now: &Json) -> Option<OscType> {
    let (before, time) = (last[1].as_f64()?, now[1].as_f64()?);
    let has_begun_on_one = last[0] != true && before.fract() == 0.0;
    let is_new = time.floor() > before.floor() || time < before || has_begun_on_one;
    (now[0] == true && is_new).then_some(OscType::Int(time.floor() as i32))
}
