//! The key, chords and motifs of a clip, a track, a scene or the song, for `read_set`.

use serde_json::{Value, json};
use setwright_critic::music::{Passage, Player, players, tonality};
use setwright_critic::{Role, counted, listed};
use setwright_music::{Beats, Meter, MeterMap, Note, Scale, Span, pitch_name};
use setwright_set::{Blocked, Clip, Code, Object, ObjectKind, Refusal, Set, Target, Track};
use setwright_theory::{Harmony, Key, PitchClasses, motifs, spelled, voices};

use super::views::View;

const SHOWN: usize = 8;

/// `set` has every note. Bars count from the start of a clip or a scene, and otherwise in the song.
pub fn view(set: &Set, address: &str) -> Result<View, Blocked> {
    let target = set.resolve(address)?;
    let (clip, mut all) = (set.clip_at(&target)?, players(set));
    let tonality = tonality(set, &all);
    let track = match &target {
        Target::Object(Object { kind: ObjectKind::Song | ObjectKind::Scene, .. })
        | Target::Range { track: None, .. } => None,
        Target::Object(object) => set.track_of(&object.id),
        Target::Slot { track, .. }
        | Target::Time { track: Some(track), .. }
        | Target::Range { track: Some(track), .. } => set.track(track),
        Target::Time { .. } => {
            return Err(Refusal::invalid("one bar of the song is written as a range")
                .then("Write it like bars 9-9.")
                .into());
        }
    };
    all.retain(|player| {
        player.is_pitched() && track.is_none_or(|track| set.is_within(player.track, &track.id))
    });
    let passages = match &target {
        Target::Range { span, .. } => vec![Passage::Timeline(*span)],
        Target::Object(Object { kind: ObjectKind::Scene, id }) => {
            Passage::of_scene(set, id).into_iter().collect()
        }
        _ => Passage::all(set),
    };
    let stretches: Vec<Stretch> = match clip {
        Some(clip) => {
            all.first().map(|player| Stretch::of_clip(set, player, clip)).into_iter().collect()
        }
        None => passages.iter().map(|passage| Stretch::of_passage(set, &all, passage)).collect(),
    };
    let classes = PitchClasses::of(
        stretches.iter().flat_map(|stretch| &stretch.parts).flat_map(|(_, notes)| notes),
    );
    if classes == PitchClasses::default() {
        return Err(Refusal::new(
            Code::NoEvidence,
            format!("{address} has 0 pitched notes; drums and audio are left out"),
        )
        .then("For the key of audio, use measure_audio.")
        .into());
    }
    let (own, scale) = (classes.key(), tonality.as_ref().map(|found| found.scale));
    let mut view = View { lines: Vec::new(), json: key_fields(own.as_ref()) };
    view.lines.push(format!(
        "key of these notes, drums left out: {}",
        own.as_ref().map_or("none, from under three pitch classes".to_owned(), Key::to_string)
    ));
    if let Some(found) = &tonality {
        let name = format!("{} {}", spelled(found.scale.root, scale), found.scale.name);
        view.lines.push(format!(
            "numerals are in {name}, from {}; {:.0}% of the time is in it",
            found.basis,
            100.0 * classes.share_in(found.scale)
        ));
        view.json["scale"] = json!(name);
    }
    for field in ["chords", "motifs", "voice_leading"] {
        view.json[field] = json!([]);
    }
    stretches
        .iter()
        .filter(|stretch| !stretch.parts.is_empty())
        .for_each(|stretch| stretch.tell(set, scale, &mut view));
    Ok(view)
}

/// One line for the view of a clip that plays chords.
pub fn chords_of(set: &Set, track: &Track, clip: &Clip) -> Option<Vec<String>> {
    let player = players(set)
        .into_iter()
        .find(|player| player.track.id == track.id)
        .filter(Player::is_pitched)?;
    let stretch = Stretch::of_clip(set, &player, clip);
    let key = PitchClasses::of(clip.notes.seen()).key().map(|key| key.scale());
    let has_chord =
        stretch.parts[0].1.windows(3).any(|notes| (notes[2].start - notes[0].start).0 < 0.1);
    (has_chord && !stretch.harmony.0.is_empty())
        .then(|| stretch.harmony.by_bar(stretch.meter, key, false))
}

pub fn key_fields(key: Option<&Key>) -> Value {
    let runners_up = key.map(|key| {
        key.runners_up
            .iter()
            .map(|guess| json!({"key": guess.name, "confidence": guess.confidence}))
            .collect::<Vec<_>>()
    });
    json!({"key": key.map(|key| &key.best.name), "key_confidence": key.map(|key| key.best.confidence), "runners_up": runners_up, "mode": key.and_then(|key| key.mode.as_ref())})
}

struct Stretch<'a> {
    place: String,
    first_bar: i64,
    meter: Meter,
    harmony: Harmony,
    parts: Vec<(&'a Player<'a>, Vec<Note>)>,
}

impl<'a> Stretch<'a> {
    fn of_clip(set: &Set, player: &'a Player, clip: &Clip) -> Stretch<'a> {
        let (meter, length) = (clip.meter(set), clip.region.body.end);
        let notes: Vec<Note> =
            clip.notes.seen().iter().copied().filter(|note| !note.muted).collect();
        Stretch {
            place: set.address(&clip.id),
            first_bar: 1,
            meter,
            harmony: Harmony::heard(&notes, meter, length),
            parts: vec![(player, notes)],
        }
    }

    fn of_passage(set: &Set, players: &'a [Player], passage: &Passage) -> Stretch<'a> {
        let (place, start) = match passage {
            Passage::Timeline(Span { start, .. }) => ("the Arrangement".to_owned(), *start),
            Passage::Scene(scene, _) => (set.address(scene), Beats::ZERO),
        };
        let parts = players
            .iter()
            .map(|player| (player, passage.notes(player.track)))
            .filter(|(_, notes)| !notes.is_empty())
            .collect();
        Stretch {
            place,
            first_bar: set.meter_map().bar_at(start),
            meter: set.meter_map().meter_at(start),
            harmony: passage.harmony(set, players),
            parts,
        }
    }

    fn position(&self, time: Beats) -> String {
        let sixteenth =
            Beats((time.0 * 4.0).round() / 4.0 + (self.first_bar - 1) as f64 * self.meter.bar().0);
        MeterMap::new(self.meter, &[]).format_position(sixteenth)
    }

    fn tell(&self, set: &Set, scale: Option<Scale>, view: &mut View) {
        let mut add = |field: &str, value: Value| {
            view.json[field].as_array_mut().into_iter().for_each(|all| all.push(value.clone()))
        };
        for (span, chord) in &self.harmony.0 {
            let inversion = chord.tones.iter().position(|tone| *tone == chord.bass);
            add(
                "chords",
                json!({"in": self.place, "at": self.position(span.start), "beats": span.length(), "name": chord.name(scale), "numeral": scale.map(|scale| chord.numeral(scale)), "inversion": inversion}),
            );
        }
        let mut lines = Vec::new();
        let bars = self.harmony.by_bar(self.meter, scale, true);
        let mut bar = self.first_bar;
        for phrases in bars.chunks(4).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            let (count, times) = (
                phrases.len() * phrases[0].len(),
                if phrases.len() > 1 {
                    format!(", {} times", phrases.len())
                } else {
                    String::new()
                },
            );
            lines.extend(phrases[0].iter().any(|chords| chords != "-").then(|| {
                format!(
                    "  bars {bar}-{}{times}: {}",
                    bar + count as i64 - 1,
                    phrases[0].join(" | ")
                )
            }));
            bar += count as i64;
        }
        lines.insert(
            0,
            format!("chords in {}:{}", self.place, if lines.is_empty() { " none" } else { "" }),
        );
        for (player, notes) in &self.parts {
            let track = set.address(&player.track.id);
            for motif in motifs(notes).iter().filter(|_| player.role != Role::Harmony) {
                let pitches = motif
                    .pitches
                    .iter()
                    .map(|pitch| pitch_name(*pitch))
                    .collect::<Vec<_>>()
                    .join(" ");
                let at = |(time, shift): &(Beats, i32)| {
                    self.position(*time)
                        + &if *shift == 0 { String::new() } else { format!(" ({shift:+})") }
                };
                let places: Vec<String> = motif.recurrences.iter().map(at).collect();
                lines.push(format!(
                    "motif on {track}: {pitches}, {}: {}",
                    counted(places.len(), "time"),
                    listed(&places, SHOWN)
                ));
                add("motifs", json!({"track": track, "pitches": pitches, "recurrences": places}));
            }
            let faults: Vec<String> = voices::faults(notes)
                .iter()
                .map(|fault| format!("{} at {}", fault.kind, self.position(fault.at)))
                .collect();
            lines.extend(
                (!faults.is_empty())
                    .then(|| format!("voice leading on {track}: {}", listed(&faults, SHOWN))),
            );
            faults
                .iter()
                .for_each(|fault| add("voice_leading", json!({"track": track, "fault": fault})));
        }
        view.lines.extend(lines);
    }
}
