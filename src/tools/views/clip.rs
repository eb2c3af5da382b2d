//! A clip, as a row and with its notes.

use serde_json::json;
use setwright_music::{notation, pitch_name};
use setwright_set::{Clip, ClipKind, ObjectKind, Place, Set, Track, property};

use super::{View, header, row};

pub fn clip_row(set: &Set, clip: &Clip) -> View {
    let mut view = row(
        set,
        &ObjectKind::Clip.with(&clip.id),
        if clip.kind == ClipKind::Midi { "midi clip" } else { "audio clip" },
    );
    describe_clip(set, clip, &mut view);
    view.say(
        "mute",
        if clip.props.is(property::CLIP_MUTE) { "muted" } else { "" },
        clip.props.is(property::CLIP_MUTE),
    );
    view
}

fn describe_clip(set: &Set, clip: &Clip, view: &mut View) {
    view.say(
        if matches!(clip.place, Place::Slot(_)) { "length" } else { "range" },
        clip.extent(set),
        clip.extent(set),
    );
    view.json["looping"] = json!(clip.region.looping);
    view.json["beats"] = json!(clip.span().unwrap_or(clip.region.body).length());
}

pub fn clip(set: &Set, track: &Track, clip: &Clip) -> View {
    let mut view = header(
        set,
        &ObjectKind::Clip.with(&clip.id),
        if clip.kind == ClipKind::Midi { "midi clip" } else { "audio clip" },
    );
    describe_clip(set, clip, &mut view);
    if clip.kind != ClipKind::UnwarpedAudio {
        let (meters, region) = (clip.meters(set), clip.region);
        let mut plays = format!(
            "{} its {}",
            if region.looping { "loops" } else { "plays" },
            meters.format_range(region.body)
        );
        if !region.markers.start.same(region.body.start) {
            plays += &format!(", starting at its {}", meters.format_position(region.markers.start));
        }
        view.say("plays", &plays, plays.as_str());
    }
    if let Some(sample) = &clip.sample {
        view.say("sample", format!("sample {}", sample.path), sample.path.as_str());
    }
    let envelopes: Vec<String> = clip
        .envelopes
        .seen()
        .iter()
        .map(|envelope| set.automated_name(&envelope.owner, &envelope.parameter))
        .collect();
    view.lines.extend(
        (!envelopes.is_empty())
            .then(|| format!("envelopes, each read with `parameter`: {}", envelopes.join(", "))),
    );
    view.json["envelopes"] = json!(envelopes);
    if clip.kind == ClipKind::Midi {
        let notes = clip.notes.seen();
        let pads = setwright_plan::pads(track)
            .into_iter()
            .filter(|pad| notes.iter().any(|note| note.pitch == pad.note));
        let pads: Vec<String> =
            pads.map(|pad| format!("{} {}", pitch_name(pad.note), pad.name)).collect();
        view.lines.extend((!pads.is_empty()).then(|| format!("pads: {}", pads.join(", "))));
        if let Some(bars) = crate::tools::theory::chords_of(set, track, clip) {
            view.lines.push(format!("chords by bar: {}", bars[..bars.len().min(32)].join(" | ")));
            view.json["chords"] = json!(bars);
        }
        let text = notation::format(notes, clip.meter(set));
        view.lines.push(format!("notes ({}):", notes.len()));
        view.lines.extend(text.lines().map(str::to_owned));
        (view.json["notes"], view.json["note_count"]) = (json!(text), json!(notes.len()));
    }
    view
}
