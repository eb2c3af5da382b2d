//! `setwright log export` and `setwright replay`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use setwright_actors::tape::{self, Ending};
use setwright_journal::events::{self, Event, EventKind, LogError};
use setwright_music::excerpt;
use setwright_set::{Code, Refusal};

use crate::engine::run_call;
use crate::tools::{Answer, Context, Status};

#[derive(Serialize)]
struct Divergence {
    event: u64,
    why: String,
}

pub fn export(home: &Path, file: &Path) -> io::Result<Answer> {
    let naming = |error: io::Error| {
        io::Error::new(error.kind(), format!("{} cannot be written: {error}", file.display()))
    };
    let mut out = BufWriter::new(File::create(file).map_err(naming)?);
    let count = events::export(home, &mut out)?;
    out.flush().map_err(naming)?;
    let text = format!(
        "wrote {count} events to {}; they hold the names and notes of the sets that were read",
        file.display()
    );
    Ok(Answer::done(vec![text], json!({"file": file, "events": count})))
}

/// Each call is run through today's code against its own recorded events. Nothing here can
/// reach Live, the journal or a file.
pub fn replay(file: &Path) -> Result<Answer, Refusal> {
    let log = read(file).map_err(|error| {
        let is_too_large = matches!(error, LogError::TooLarge | LogError::LongLine(_));
        let code = if is_too_large { Code::TooLarge } else { Code::InvalidArgument };
        Refusal::new(code, error.to_string()).at(&file.display().to_string())
    })?;
    let mut by_call: BTreeMap<&str, Vec<&Event>> = BTreeMap::new();
    log.iter()
        .filter(|event| event.kind != EventKind::Call)
        .for_each(|event| by_call.entry(&event.call).or_default().push(event));

    // An altered event comes first: whatever differs after it only follows from it.
    let altered = log.iter().find(|event| !event.is_intact());
    let mut divergences: Vec<Divergence> = altered
        .map(|event| Divergence {
            event: number(event),
            why: "it is not what was recorded: its checksum fails".to_owned(),
        })
        .into_iter()
        .collect();
    let mut cut_short = BTreeMap::new();
    let calls: Vec<&Event> = log.iter().filter(|event| event.kind == EventKind::Call).collect();
    for call in &calls {
        let events = by_call.remove(call.call.as_str()).unwrap_or_default();
        match replay_call(call, events.into_iter().cloned().collect()) {
            Ending::Same => {}
            Ending::CutShort(why) => drop(cut_short.insert(number(call), why)),
            Ending::Diverged { event, after_event, why } => divergences.push(Divergence {
                event,
                why: format!("{} (the last input was event {after_event})", excerpt(&why, 600)),
            }),
        }
    }
    divergences.sort_by_key(|divergence| divergence.event);

    let (first, began) = (divergences.first(), log.first().map_or(0, |event| event.unix_ms));
    let mut lines = Vec::new();
    for event in
        log.iter().take_while(|event| first.is_none_or(|first| number(event) <= first.event))
    {
        let unfinished = cut_short
            .get(&number(event))
            .map_or(String::new(), |why| format!("  [replayed in part: {}]", excerpt(why, 140)));
        lines.push(format!(
            "{:>5} {:>9.3}s {}{unfinished}",
            number(event),
            event.unix_ms.saturating_sub(began) as f64 / 1000.0,
            describe(event)
        ));
    }
    lines.extend(divergences.iter().take(2).enumerate().map(
        |(index, Divergence { event, why })| {
            format!("{} at event {event}: {why}", ["DIVERGED", "and next"][index])
        },
    ));
    if first.is_none() {
        lines.push(format!(
            "no divergence in {} calls and {} events; {} calls could be replayed only in part",
            calls.len(),
            log.len(),
            cut_short.len()
        ));
    }
    let json = json!({"calls": calls.len(), "events": log.len(), "replayed_in_part": cut_short.len(), "divergence": first});
    Ok(Answer {
        status: if first.is_some() { Status::NotDone } else { Status::Done },
        ..Answer::done(lines, json)
    })
}

fn read(file: &Path) -> Result<Vec<Event>, LogError> {
    let file = File::open(file)?;
    if file.metadata()?.len() > events::MAX_EXPORT_BYTES {
        return Err(LogError::TooLarge);
    }
    events::read(BufReader::new(file))
}

/// The code trusts its own journal and index, whose replies a log can have altered at will.
fn replay_call(call: &Event, events: Vec<Event>) -> Ending {
    let event = number(call);
    let run = || {
        tape::replay(event, events, async |edge| {
            json!(
                run_call(&Context { edge: edge.clone(), gauges: Vec::new() }, &call.request).await
            )
        })
    };
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Ending::Diverged {
        event,
        after_event: event,
        why: "the code fails on this call's events".to_owned(),
    })
}

fn number(event: &Event) -> u64 {
    event.event.unwrap_or_default()
}

fn describe(Event { kind, request, reply, .. }: &Event) -> String {
    let text = |value: &Value| {
        let whole = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        excerpt(&whole.replace('\n', " / "), 140)
    };
    let failure = [&reply["Err"]["message"], &reply["Err"]["refusal"]["message"]]
        .into_iter()
        .find(|message| message.is_string());
    let ending = failure
        .or(reply["Ok"]["body"].get("status"))
        .map_or(String::new(), |ending| format!(": {}", text(ending)));
    match kind {
        EventKind::Call => format!("{} {}", text(&request["tool"]), text(&request["arguments"])),
        EventKind::Live => {
            let steps = request["steps"]
                .as_array()
                .map_or(String::new(), |steps| format!(" of {} steps", steps.len()));
            format!("  Live: {}{steps}{ending}", text(&request["op"]))
        }
        EventKind::Journal => format!("  journal: {}{ending}", text(&request["ask"])),
        EventKind::Input => format!("  input: {}{ending}", text(request)),
        EventKind::Interruption => format!("  interrupted: {}", text(request)),
        EventKind::Result => format!("  -> {}", text(&reply["text"])),
    }
}
