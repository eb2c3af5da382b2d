//! `diff`, and `read_set` with `compare`.

use std::path::Path;

use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::live_bridge::Live;
use setwright_actors::saved::{self, Saved};
use setwright_als::parameters;
use setwright_plan::{Line, compare, shows_alike};
use setwright_set::units::Quantity;
use setwright_set::{Device, Id, ObjectKind, Pick, Refusal, Scope, Set};

use super::Answer;
use super::measure::text::first;

const TOPICS: [&str; 7] = ["song", "tracks", "mixer", "devices", "clips", "notes", "automation"];
const NEVER_COMPARED: &str = "the inside of plug-ins, clip envelopes, take lanes, warp markers, the length and shape of fades, track delay, the crossfader, grooves, follow actions and MIDI mappings";
const ONLY_IN_FILES: &str = "the shape of automation, meter changes, routing, side chains, and parameters other than those of the usual mixing effects";
const PARAMETERS_SHOWN: usize = 4;

pub fn diff_files(before: &Path, after: &Path) -> Result<Answer, Refusal> {
    Ok(answer(&saved::load(before)?, &saved::load(after)?, None, "file"))
}

/// From the file `earlier` to `set_file`, or else to the open set.
pub(super) async fn against(
    edge: &Edge,
    earlier: &str,
    set_file: Option<String>,
    target: Option<&str>,
) -> Result<Answer, Refusal> {
    let before = saved::read(edge, earlier).await?;
    let (after, data_source) = match set_file {
        Some(path) => (saved::read(edge, &path).await?, "file"),
        None => {
            let devices =
                Live(edge).read(&Scope { devices: Pick::all(), ..Scope::default() }).await?.set;
            let comparable =
                devices.devices().filter(|(_, device)| parameters::is_tabled(&device.class));
            let mut scope = Scope::overview().with_notes();
            scope.parameters.ids.extend(comparable.map(|(_, device)| device.id.clone()));
            let open = Live(edge).read(&scope).await?;
            (
                Saved { set: open.set, warnings: Vec::new(), is_set: true, breaches: Vec::new() },
                open.identity.data_source(),
            )
        }
    };
    let object = target
        .map(|target| after.set.resolve_object(target).map_err(|blocked| blocked.unmet(&after.set)))
        .transpose()?;
    let only = object
        .filter(|object| object.kind != ObjectKind::Song)
        .map(|object| after.set.address(&object.id));
    Ok(answer(&before, &after, only.as_deref(), data_source))
}

fn answer(before: &Saved, after: &Saved, only: Option<&str>, data_source: &str) -> Answer {
    let mut found = compare(&before.set, &after.set);
    found.retain(|line| {
        only.is_none_or(|address| {
            line.target == address || line.target.starts_with(&format!("{address}/"))
        })
    });
    let mut not_compared = vec![NEVER_COMPARED.to_owned()];
    not_compared.extend((!after.set.is_saved() && after.is_set).then(|| ONLY_IN_FILES.to_owned()));
    let mut leave_out = |why: &str, is_doubtful: fn(&Line, &Device) -> bool| {
        let doubtful = found.extract_if(.., |line| {
            let device = after.set.device(&Id::new(line.id.trim_start_matches('@')));
            device.is_some_and(|device| !after.set.is_saved() && is_doubtful(line, device))
        });
        let names: Vec<String> =
            doubtful.map(|line| format!("{}: {}", line.target, line.name)).collect();
        let shown = first(names.into_iter(), PARAMETERS_SHOWN).join(", ");
        not_compared.extend((!shown.is_empty()).then(|| format!("{why} ({shown})")));
    };
    if data_source == "simulated" {
        leave_out(
            "parameters at their default in the stand-in, as are all that it cannot load",
            is_default,
        );
    }
    leave_out("parameters that Live shows in another unit than the file", is_in_another_unit);
    let mut found: Vec<(&str, Line)> =
        found.into_iter().map(|line| (topic(&line, &before.set, &after.set), line)).collect();
    found.sort_by_key(|(topic, _)| TOPICS.iter().position(|known| known == topic));
    let mut lines = vec![format!("differences={} data_source={data_source}", found.len())];
    lines.extend(
        before.warnings.iter().chain(&after.warnings).map(|warning| format!("warning: {warning}")),
    );
    lines.push(format!("not compared: {}", not_compared.join("; ")));
    for alike in found.chunk_by(|a, b| a.0 == b.0) {
        lines.push(format!("{} ({}):", alike[0].0, alike.len()));
        lines.extend(alike.iter().map(|(_, line)| format!("  {line}")));
    }
    let described = |(topic, line): &(&str, Line)| json!({"topic": topic, "target": line.target, "id": line.id, "name": line.name, "before": line.before, "after": line.after});
    Answer::done(
        lines,
        json!({"differences": found.iter().map(described).collect::<Vec<_>>(), "not_compared": not_compared, "data_source": data_source}),
    )
}

fn is_default(line: &Line, device: &Device) -> bool {
    parameters::defaults(&device.class).any(|(name, default)| {
        let is_it = |index: &usize| device.parameters.seen()[*index].name == line.name;
        device.parameters_called(name).iter().any(is_it) && shows_alike(default, &line.after)
    })
}

fn is_in_another_unit(line: &Line, _: &Device) -> bool {
    let units = Quantity::parse(&line.before).zip(Quantity::parse(&line.after));
    units.is_some_and(|(was, is)| was.unit != is.unit && (was.unit, is.unit) != ("%", ""))
}

fn topic(line: &Line, before: &Set, after: &Set) -> &'static str {
    let id = Id::new(line.id.trim_start_matches('@'));
    let kind = after.object(&id).or_else(|| before.object(&id)).map(|object| object.kind);
    match (kind, line.name.as_str()) {
        (_, name) if name.contains("automat") && name != "automation_arm" => "automation",
        (Some(ObjectKind::Clip), "notes") => "notes",
        (Some(ObjectKind::Clip), _) => "clips",
        (Some(ObjectKind::Device | ObjectKind::Chain), _) => "devices",
        (Some(ObjectKind::Track), "track" | "name" | "color" | "position" | "group" | "frozen") => {
            "tracks"
        }
        (Some(ObjectKind::Track), _) => "mixer",
        _ => "song",
    }
}
