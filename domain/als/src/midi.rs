//! A MIDI file as a Set: one track and one Arrangement clip for each of its tracks with notes.

use std::collections::{BTreeMap, VecDeque};

use midly::{MetaMessage, MidiMessage, TrackEventKind};
use setwright_music::{Beats, Meter, Note, Span, sort_notes};
use setwright_set::{
    Clip, ClipKind, Id, Known, Locator, Place, Props, Region, Set, Track, TrackKind, Value,
    property,
};

use crate::limits::MAX_OBJECTS;
use crate::live_set::Timing;
use crate::reader::{Reader, set_meter};
use crate::smf::{self, DRUM_CHANNEL, Division, Event};
use crate::summary::{Contents, MidiSummary};
use crate::{ReadError, tracks};

/// What the standard assumes until a file says otherwise: 120 BPM.
const DEFAULT_MICROSECONDS_A_BEAT: u32 = 500_000;

/// The events that belong to the whole file, whichever track holds them, each with its tick.
#[derive(Default)]
struct Conductor {
    tempos: Vec<(u64, u32)>,
    signatures: Vec<(u64, u8, u32)>,
    markers: Vec<(u64, String)>,
}

/// One track of the file, still in ticks.
#[derive(Default)]
struct Part {
    name: Option<String>,
    notes: Vec<Played>,
    /// Positions in `notes` of those still held, by channel and pitch, oldest first.
    held: BTreeMap<(u8, u8), VecDeque<usize>>,
    end: u64,
}

struct Played {
    channel: u8,
    pitch: u8,
    velocity: u8,
    start: u64,
    /// The tick and the release velocity.
    release: Option<(u64, u8)>,
}

pub fn read(reader: &mut Reader, bytes: &[u8], at: usize) -> Result<(Set, Contents), ReadError> {
    let file = smf::parse(reader, bytes, at)?;
    let mut summary = MidiSummary { format: file.format, ..MidiSummary::default() };
    let mut conductor = Conductor::default();
    let mut parts = Vec::new();
    for chunk in &file.tracks {
        let mut part = Part::default();
        chunk.for_each_event(reader, |event| part.take(event, &mut conductor, &mut summary))?;
        parts.push(part);
    }
    if conductor.markers.len() > MAX_OBJECTS {
        return Err(ReadError::TooManyObjects { count: conductor.markers.len() });
    }
    summary.tracks = parts.len();
    summary.notes_per_track = parts.iter().map(|part| part.notes.len()).collect();
    summary.total_notes = summary.notes_per_track.iter().sum();
    summary.end_tick = parts.iter().map(|part| part.end).max().unwrap_or(0);
    summary.tempo_event_count = conductor.tempos.len();
    summary.first_tempo_us = conductor.tempos.first().map(|&(_, tempo)| tempo);
    summary.time_signatures = conductor.signatures.iter().map(|&(_, n, d)| (n, d)).collect();

    let first_tempo = conductor.tempos.iter().filter(|(_, tempo)| *tempo > 0).min_by_key(|t| t.0);
    let tempo = 60e6 / f64::from(first_tempo.map_or(DEFAULT_MICROSECONDS_A_BEAT, |first| first.1));
    let ticks_per_beat = match file.division {
        Division::TicksPerBeat(ticks) => f64::from(*summary.ticks_per_beat.insert(ticks)),
        Division::TicksPerSecond(ticks) => ticks * 60.0 / tempo,
    };
    let beats = |tick: u64| Beats(tick as f64 / ticks_per_beat);

    let mut set = conductor.into_set(reader, tempo, beats);
    for (index, part) in parts.into_iter().enumerate() {
        for (id, part) in
            [format!("t{index}"), format!("t{index}d")].into_iter().zip(part.drums_apart())
        {
            let name = part.name(set.tracks.len() + 1);
            let mut track = Track::new(Id::new(id), TrackKind::Midi, &name);
            let notes = reader.in_track(&name, |reader| part.notes(reader, beats));
            track.clips = Known::Read(vec![clip(&set, &track, notes)]);
            if part.is_drums() {
                track
                    .props
                    .set(property::OUTPUT_CHANNEL, Value::Text(property::DRUM_CHANNEL.to_owned()));
            }
            set.tracks.push(track);
        }
    }
    if file.format == 2 && set.tracks.len() > 1 {
        reader.warn("the tracks of a format 2 file are separate pieces; all are placed at bar 1");
    }
    set.tracks.push(Track { clips: Known::Read(Vec::new()), ..tracks::bare_main() });
    set.derive_typed_names();
    summary.length_bars = set.meter_map().bars(beats(summary.end_tick));
    Ok((set, Contents::Midi(summary)))
}

impl Conductor {
    fn into_set(mut self, reader: &mut Reader, tempo: f64, beats: impl Fn(u64) -> Beats) -> Set {
        self.signatures.sort_by_key(|signature| signature.0);
        self.markers.sort_by_key(|marker| marker.0);
        let mut timing =
            Timing { tempo: Some(tempo), meter: Some(Meter::COMMON), ..Timing::default() };
        for (tick, numerator, denominator) in self.signatures {
            match Meter::new(numerator.into(), denominator.into()) {
                Some(meter) => timing.meter_events.push((beats(tick), meter)),
                None => reader.warn(format_args!("Live has no {numerator}/{denominator}; ignored")),
            }
        }
        let locator = |(index, (tick, name))| Locator {
            id: Id::new(format!("l{index}")),
            time: beats(tick),
            props: Props::default().with(property::LOCATOR_NAME, Value::Text(name)),
        };
        let locators = self.markers.into_iter().enumerate().map(locator).collect();
        let mut set = Set { locators, ..Set::default() };
        timing.apply(&mut set);
        set
    }
}

impl Part {
    fn take(&mut self, event: Event, conductor: &mut Conductor, summary: &mut MidiSummary) {
        let Event { tick, kind, running } = event;
        self.end = tick;
        summary.running_status_events += usize::from(running);
        match kind {
            TrackEventKind::Midi { channel, message } => match message {
                MidiMessage::NoteOn { key, vel } if vel > 0 => {
                    let (channel, pitch, velocity) = (channel.into(), key.into(), vel.into());
                    self.held.entry((channel, pitch)).or_default().push_back(self.notes.len());
                    self.notes.push(Played {
                        channel,
                        pitch,
                        velocity,
                        start: tick,
                        release: None,
                    });
                }
                MidiMessage::NoteOn { key, .. } => {
                    summary.note_on_velocity_0 += 1;
                    self.release(channel.into(), key.into(), 64);
                }
                MidiMessage::NoteOff { key, vel } => {
                    summary.note_offs += 1;
                    self.release(channel.into(), key.into(), vel.into());
                }
                _ => {}
            },
            TrackEventKind::Meta(message) => match message {
                MetaMessage::Tempo(tempo) => conductor.tempos.push((tick, tempo.into())),
                MetaMessage::TimeSignature(numerator, power, ..) => {
                    conductor.signatures.push((
                        tick,
                        numerator,
                        2_u32.saturating_pow(power.into()),
                    ));
                }
                MetaMessage::Marker(name) => conductor.markers.push((tick, text(name))),
                MetaMessage::TrackName(name) if self.name.is_none() => {
                    self.name = Some(text(name)).filter(|name| !name.is_empty());
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn release(&mut self, channel: u8, pitch: u8, velocity: u8) {
        if let Some(index) = self.held.get_mut(&(channel, pitch)).and_then(VecDeque::pop_front) {
            self.notes[index].release = Some((self.end, velocity));
        }
    }

    /// A track that has drums among other notes, as in format 0, becomes two. An empty one becomes none.
    fn drums_apart(self) -> impl Iterator<Item = Part> {
        let (drums, pitched): (Vec<_>, Vec<_>) =
            self.notes.into_iter().partition(|note| note.channel == DRUM_CHANNEL);
        let drums_name = self.name.clone().filter(|_| pitched.is_empty());
        let parts = [(self.name, pitched), (drums_name, drums)]
            .into_iter()
            .filter(|(_, notes)| !notes.is_empty());
        parts.map(move |(name, notes)| Part { name, notes, end: self.end, ..Part::default() })
    }

    fn is_drums(&self) -> bool {
        self.notes.iter().all(|note| note.channel == DRUM_CHANNEL)
    }

    fn name(&self, number: usize) -> String {
        let automatic = || format!("{number}-{}", if self.is_drums() { "Drums" } else { "MIDI" });
        self.name.clone().unwrap_or_else(automatic)
    }

    /// As in a clip of Live's, a note ends or replaces the one before it at the same pitch.
    fn notes(&self, reader: &mut Reader, beats: impl Fn(u64) -> Beats) -> Vec<Note> {
        let mut notes: Vec<Note> = Vec::new();
        let mut latest = [None::<usize>; 128];
        for played in &self.notes {
            let (end, release_velocity) = played.release.unwrap_or_else(|| {
                reader.warn("a note is never released; it lasts to the end of the track");
                (self.end, 64)
            });
            // Drum machines write notes of no length, which Live does not have.
            let length = beats((end - played.start).max(1));
            let note = Note {
                velocity: played.velocity.into(),
                release_velocity: release_velocity.into(),
                ..Note::new(played.pitch, beats(played.start), length)
            };
            let latest = &mut latest[usize::from(played.pitch)];
            if let Some(before) = latest.map(|index| &mut notes[index]) {
                if before.same_place(&note) {
                    reader.warn("notes of one pitch start together; the last of them is kept");
                    *before = note;
                    continue;
                }
                before.duration = before.duration.min(note.start - before.start);
            }
            *latest = Some(notes.len());
            notes.push(note);
        }
        sort_notes(&mut notes);
        notes
    }
}

/// A clip from the start of the song to the bar line after its last note.
fn clip(set: &Set, track: &Track, notes: Vec<Note>) -> Clip {
    let end = notes.iter().fold(Beats::ZERO, |end, note| end.max(note.span().end));
    let passed = set.meter_changes.partition_point(|(time, _)| time.before(end));
    let (from, meter) = *set.meter_changes[..passed].last().unwrap_or(&(Beats::ZERO, set.meter()));
    let bars = (((end - from).0 - Beats::TOLERANCE) / meter.bar().0).ceil().max(1.0);
    let span = Span::new(Beats::ZERO, from + Beats(bars * meter.bar().0));
    let mut props = Props::default()
        .with(property::NAME, Value::Text(track.name.clone()))
        .with(property::CLIP_MUTE, Value::Bool(false));
    set_meter(&mut props, set.meter());
    Clip {
        id: Id::new(format!("{}.c0", track.id.as_str())),
        kind: ClipKind::Midi,
        place: Place::Timeline(span),
        region: Region::once(span),
        props,
        notes: Known::Read(notes),
        envelopes: Known::NotRead,
        sample: None,
    }
}

/// The standard names no encoding: new files use UTF-8, and old ones mostly Latin-1.
fn text(bytes: &[u8]) -> String {
    let latin = |_| bytes.iter().copied().map(char::from).collect();
    let text = str::from_utf8(bytes).map_or_else(latin, String::from);
    text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0').to_owned()
}
