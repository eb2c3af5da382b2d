//! The recorded events of one call, played back in place of the world.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use setwright_journal::events::{Event, EventKind};

use crate::Edge;

pub struct Tape(Mutex<Position>);

struct Position {
    events: VecDeque<Event>,
    last_played: u64,
    ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// Today's code asked the same things and gave the same result.
    Same,
    /// It was the same for as far as the record goes, which is not to the end.
    CutShort(String),
    Diverged {
        event: u64,
        after_event: u64,
        why: String,
    },
}

/// Runs a call against the events that followed its own, numbered `call_event`.
pub fn replay(
    call_event: u64,
    events: Vec<Event>,
    run: impl AsyncFnOnce(&Edge) -> Value,
) -> Ending {
    let tape = Arc::new(Tape(Mutex::new(Position {
        events: events.into(),
        last_played: call_event,
        ending: None,
    })));
    let edge = Edge::Replay(Arc::clone(&tape));
    // Nothing in a replay waits, except for ever once the tape has ended it.
    let result = run(&edge).now_or_never();
    let mut position = tape.position();
    if let Some(result) = result
        && let Some(event) = position.next(EventKind::Result, &Value::Null)
        && let Some(why) = first_difference("the result", &event.reply, &result)
    {
        position.diverge(&event, why);
    }
    position.ending.take().unwrap_or(Ending::Same)
}

impl Tape {
    pub(crate) async fn play<T: DeserializeOwned>(&self, kind: EventKind, request: &Value) -> T {
        let reply = {
            let mut position = self.position();
            position.next(kind, request).and_then(|event| match T::deserialize(&event.reply) {
                Ok(reply) => {
                    position.last_played = event.event.unwrap_or_default();
                    Some(reply)
                }
                Err(error) => {
                    position.diverge(&event, format!("its reply cannot be read: {error}"));
                    None
                }
            })
        };
        match reply {
            Some(reply) => reply,
            None => std::future::pending().await,
        }
    }

    /// A job that the bus turned away never ran, even if it would have asked for nothing.
    pub(crate) async fn stop_if_interrupted(&self) {
        if self.position().events.front().is_some_and(|event| event.kind == EventKind::Interruption)
        {
            self.play::<()>(EventKind::Call, &Value::Null).await;
        }
    }

    fn position(&self) -> std::sync::MutexGuard<'_, Position> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Position {
    /// The next event, if it is the one that the code is asking for.
    fn next(&mut self, kind: EventKind, request: &Value) -> Option<Event> {
        let event = self.events.pop_front();
        let why = match &event {
            None => Err("its record ends before the call did".to_owned()),
            Some(event) if event.kind == EventKind::Interruption => {
                Err(event.request.as_str().unwrap_or_default().to_owned())
            }
            Some(event) if event.kind != kind => {
                Ok(Some(format!("recorded {:?}, but the code now goes to {kind:?}", event.kind)))
            }
            Some(event) => Ok(first_difference("the request", &event.request, request)),
        };
        match (why, event) {
            (Ok(None), event) => return event,
            (Ok(Some(why)), Some(event)) => self.diverge(&event, why),
            (Ok(Some(why)) | Err(why), _) => self.ending = Some(Ending::CutShort(why)),
        }
        None
    }

    fn diverge(&mut self, event: &Event, why: String) {
        self.ending = Some(Ending::Diverged {
            event: event.event.unwrap_or_default(),
            after_event: self.last_played,
            why,
        });
    }
}

fn first_difference(path: &str, recorded: &Value, now: &Value) -> Option<String> {
    if recorded == now {
        return None;
    }
    let inner = match (recorded, now) {
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .find_map(|key| first_difference(&format!("{path}.{key}"), &recorded[key], &now[key])),
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len())).find_map(|index| {
            first_difference(&format!("{path}[{index}]"), &recorded[index], &now[index])
        }),
        _ => None,
    };
    let short = |value: &Value| value.to_string().chars().take(160).collect::<String>();
    inner.or_else(|| Some(format!("{path} was {}, and is now {}", short(recorded), short(now))))
}
