//! A summary as a short report for people, in bars and decibels. It ends without a newline.

use std::fmt;

use setwright_music::{Beats, excerpt, pitch_name, trimmed_decimal};
use setwright_set::PluginFormat;
use setwright_set::units::fader::FLOOR_DB;

use super::{
    Contents, MidiSummary, MixerSummary, Origin, PresetSummary, SetSummary, Summary, TrackSummary,
};
use crate::catalogue;

/// How many names of a list are shown before the rest are only counted.
const LISTED: usize = 12;
const NAME_COLUMN: usize = 32;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = match &self.contents {
            Contents::Set(set) => set_lines(set),
            Contents::Preset(preset) => preset_lines(preset),
            Contents::Midi(midi) => midi_lines(midi),
        };
        lines.extend(self.warnings.iter().map(|warning| format!("Warning: {warning}")));
        // Names come from the file, and must not break a line or steer the terminal.
        let lines: Vec<_> = lines.iter().map(|line| excerpt(line.trim_end(), 2000)).collect();
        f.write_str(&lines.join("\n"))
    }
}

fn set_lines(set: &SetSummary) -> Vec<String> {
    let at = |beat: f64| set.bars.format_position(Beats(beat));
    let bpm = |tempo: f64| format!("{} BPM", trimmed_decimal(tempo, 2));
    let facts = [
        set.tempo.map(|tempo| bpm(tempo.0)),
        set.time_signature.map(|(numerator, denominator)| format!("{numerator}/{denominator}")),
        Some(match set.arrangement_end.0 {
            0.0 => "empty Arrangement".into(),
            end => format!("Arrangement of {}", bars(set.bars.bars(Beats(end)))),
        }),
        Some(count(set.scenes.len(), "scene")),
        Some(count(set.total_notes, "note")),
    ];
    let mut lines = vec![format!("Set, {}", saved_by(&set.origin)), join(facts)];
    let tempos = set
        .tempo_events
        .iter()
        .map(|(beat, to)| format!("{} in bar {}", bpm(to.0), set.bars.bar_at(Beats(beat.0))));
    lines.extend(list("Tempo automation", tempos));
    let meters = set.time_signature_events.iter();
    lines.extend(list("Meters", meters.map(|(beat, n, d)| format!("{n}/{d} at {}", at(beat.0)))));

    lines.push(String::new());
    let mut depths: Vec<usize> = Vec::new();
    for track in &set.tracks {
        let depth = track.parent.and_then(|parent| depths.get(parent)).map_or(0, |above| above + 1);
        depths.push(depth);
        lines.push(track_line(&track.mixer, depth, track.kind.word(), &track_contents(track)));
    }
    lines.extend(set.main.iter().map(|main| track_line(main, 0, "main", "")));

    let locators = set.locators.iter().map(|each| format!("{} at {}", each.name, at(each.beat.0)));
    let plugins = set.plugins.iter().map(|plugin| {
        let format = match plugin.format {
            PluginFormat::Au => "AU",
            PluginFormat::Vst2 => "VST2",
            PluginFormat::Vst3 => "VST3",
        };
        format!("{} ({format})", plugin.name)
    });
    let lists = [
        list("Locators", locators),
        list("Plug-ins", plugins),
        list("Max devices", set.max_devices.iter().cloned()),
        list("Samples", set.samples.iter().cloned()),
        list("Frozen audio", set.freeze_samples.iter().cloned()),
    ];
    if lists.iter().any(Option::is_some) {
        lines.push(String::new());
    }
    lines.extend(lists.into_iter().flatten());
    lines
}

fn track_line(mixer: &MixerSummary, depth: usize, kind: &str, contents: &str) -> String {
    let name = excerpt(&("  ".repeat(depth.min(8)) + &mixer.name), NAME_COLUMN - 1);
    let volume = match mixer.volume_db {
        Some(db) if db <= FLOOR_DB => "-inf dB".into(),
        Some(db) => format!("{} dB", trimmed_decimal(db, 1)),
        None => String::new(),
    };
    let details =
        [if mixer.mute { "muted" } else { "" }, contents, &mixer.device_labels.join(" > ")];
    let details: Vec<_> = details.into_iter().filter(|detail| !detail.is_empty()).collect();
    format!("{name:NAME_COLUMN$} {kind:6} {volume:>8}  {}", details.join("; "))
}

fn track_contents(track: &TrackSummary) -> String {
    let some = |number: usize, noun: &str| (number > 0).then(|| count(number, noun));
    join([
        track.frozen.then(|| "frozen".into()),
        some(track.session_clips, "Session clip"),
        some(track.arrangement_clips, "Arrangement clip"),
        some(track.take_lane_clips, "take"),
        some(track.notes, "note"),
    ])
}

fn preset_lines(preset: &PresetSummary) -> Vec<String> {
    let mut lines = vec![format!("{} preset, {}", label(&preset.device), saved_by(&preset.origin))];
    // A Drum Rack's chains are its pads, which follow.
    if preset.device != "DrumGroupDevice" {
        for (chain, number) in preset.chains.iter().zip(1..) {
            let devices: Vec<_> = chain.devices.iter().map(|class| label(class)).collect();
            let devices = if devices.is_empty() { "empty".into() } else { devices.join(" > ") };
            lines.push(format!("{}: {devices}", format!("Chain {number} {}", chain.name).trim()));
        }
    }
    for rack in &preset.drum_racks {
        lines.push(format!("Drum Rack with {}", count(rack.pads.len(), "pad")));
        for pad in &rack.pads {
            let note = match pad.note {
                Some(note @ 0..128) => pitch_name(note as u8),
                _ => "all".into(),
            };
            let name = Some(pad.name.clone()).filter(|name| !name.is_empty());
            let others = (pad.samples.len() > 1).then(|| format!("{} more", pad.samples.len() - 1));
            lines
                .push(format!("  {note:5} {}", join([name, pad.samples.first().cloned(), others])));
        }
    }
    lines.extend(list("Max devices", preset.max_devices.iter().cloned()));
    lines.extend(list("Samples", preset.samples.iter().cloned()));
    lines
}

fn midi_lines(midi: &MidiSummary) -> Vec<String> {
    let timing = midi.ticks_per_beat.map(|ticks| format!("{ticks} ticks a beat"));
    let tempo = midi.first_tempo_us.filter(|&tempo| tempo > 0);
    let facts = [
        Some(tempo.map_or("no tempo".into(), |tempo| {
            format!("{} BPM", trimmed_decimal(60e6 / f64::from(tempo), 2))
        })),
        (midi.tempo_event_count > 1).then(|| count(midi.tempo_event_count - 1, "tempo change")),
        Some(bars(midi.length_bars)),
        Some(count(midi.tracks, "track")),
        Some(count(midi.total_notes, "note")),
    ];
    let timing = timing.as_deref().unwrap_or("timed in SMPTE frames");
    let mut lines = vec![format!("MIDI file, format {}, {timing}", midi.format), join(facts)];
    lines.extend(list("Meters", midi.time_signatures.iter().map(|(n, d)| format!("{n}/{d}"))));
    for (&notes, number) in midi.notes_per_track.iter().zip(1..).filter(|(notes, _)| **notes > 0) {
        lines.push(format!("Track {number}: {}", count(notes, "note")));
    }
    lines
}

fn saved_by(origin: &Origin) -> String {
    format!("saved by {}", origin.creator.as_deref().unwrap_or("an unnamed version of Live"))
}

fn label(class: &str) -> &str {
    match class {
        "VstPreset" => "VST2 plug-in",
        "Vst3Preset" => "VST3 plug-in",
        "AuPreset" => "AU plug-in",
        _ => catalogue::find(class).map_or(class, |(label, _)| label),
    }
}

fn list(title: &str, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let total = items.len();
    let mut shown: Vec<String> = items.take(LISTED).collect();
    shown.extend((total > LISTED).then(|| format!("and {} more", total - LISTED)));
    (total > 0).then(|| format!("{title}: {}", shown.join(", ")))
}

fn join(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn bars(length: f64) -> String {
    let length = trimmed_decimal(length, 2);
    format!("{length} bar{}", if length == "1" { "" } else { "s" })
}
