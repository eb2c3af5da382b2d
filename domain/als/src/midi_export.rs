//! Notes as a Standard MIDI file of format 1, with tempo and meter.

use midly::num::{u4, u7, u15, u24, u28};
use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};
use setwright_music::{Beats, Meter, Note};

use crate::smf::DRUM_CHANNEL;

const TICKS_PER_BEAT: u16 = 960;

pub struct Part {
    pub name: String,
    pub is_drums: bool,
    pub notes: Vec<Note>,
}

/// `meters` starts with the one at beat 0. Notes before beat 0 start there.
pub fn write(
    tempo: f64,
    meters: &[(Beats, Meter)],
    markers: &[(Beats, String)],
    parts: &[Part],
    length: Beats,
) -> Vec<u8> {
    let signatures = meters.iter().map(|(time, meter)| {
        (*time, MetaMessage::TimeSignature(meter.numerator, meter.denominator.ilog2() as u8, 24, 8))
    });
    let markers = markers.iter().map(|(time, name)| (*time, MetaMessage::Marker(name.as_bytes())));
    let conductor = [(Beats::ZERO, MetaMessage::Tempo(u24::new((60e6 / tempo).round() as u32)))]
        .into_iter()
        .chain(signatures)
        .chain(markers);
    let mut smf =
        Smf::new(Header::new(Format::Parallel, Timing::Metrical(u15::new(TICKS_PER_BEAT))));
    smf.tracks.push(track(
        conductor.map(|(time, meta)| (tick(time), TrackEventKind::Meta(meta))).collect(),
        length,
    ));
    for Part { name, is_drums, notes } in parts {
        let event = |message| TrackEventKind::Midi {
            channel: u4::new(if *is_drums { DRUM_CHANNEL } else { 0 }),
            message,
        };
        let mut events = vec![(0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes())))];
        // Ends come first, so that one never cuts off the note that starts with it.
        let end = |note: &Note| MidiMessage::NoteOff {
            key: u7::new(note.pitch),
            vel: u7::new(note.release_velocity.round() as u8),
        };
        events.extend(
            notes
                .iter()
                .map(|note| (tick(note.span().end).max(tick(note.start) + 1), event(end(note)))),
        );
        let start = |note: &Note| MidiMessage::NoteOn {
            key: u7::new(note.pitch),
            vel: u7::new(note.velocity.round().max(1.0) as u8),
        };
        events.extend(notes.iter().map(|note| (tick(note.start), event(start(note)))));
        smf.tracks.push(track(events, length));
    }
    let mut bytes = Vec::new();
    smf.write_std(&mut bytes).expect("memory takes every write");
    bytes
}

fn tick(time: Beats) -> u32 {
    (time.0 * f64::from(TICKS_PER_BEAT)).round() as u32
}

fn track(mut events: Vec<(u32, TrackEventKind)>, length: Beats) -> Vec<TrackEvent> {
    events.sort_by_key(|(tick, _)| *tick);
    events.push((
        events.last().map_or(0, |(last, _)| *last).max(tick(length)),
        TrackEventKind::Meta(MetaMessage::EndOfTrack),
    ));
    let mut last = 0;
    events
        .into_iter()
        .map(|(tick, kind)| TrackEvent {
            delta: u28::new(tick - std::mem::replace(&mut last, tick)),
            kind,
        })
        .collect()
}
