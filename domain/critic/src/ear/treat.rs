//! Treatments as requests: real devices at the end of a track, the mixer, clips and envelopes.

use setwright_dsp::sketch::{Compression, Effect, Filter, KICK_HZ, Shape, Treatment};
use setwright_music::{Beats, Span, trimmed_decimal};
use setwright_plan::{Drawing, Request};
use setwright_set::natives::Native;
use setwright_set::units::fader::{SEND, VOLUME};
use setwright_set::{
    Blocked, Carried, Code, Gear, Id, Loadable, Refusal, Set, Track, TrackKind, property,
    return_letter,
};

use super::Stretch;
use crate::moves::Move;

const REVERBS: [&str; 2] = ["Reverb", "Hybrid"];
/// A clip's envelope gives the fader back this long before the clip ends, where it would stay.
const HANDBACK: Beats = Beats(0.125);

type Settings = Vec<(String, String)>;

/// With `is_limited`, nothing changes outside the stretch.
pub fn requests(
    set: &Set,
    treatments: &[Treatment],
    stretch: &Stretch,
    is_limited: bool,
) -> Result<Vec<Request>, Blocked> {
    if let Some(gone) = treatments.iter().find(|it| set.track(&Id::new(&it.track)).is_none()) {
        let refusal =
            Refusal::new(Code::Stale, format!("the track @{} that was heard is gone", gone.track));
        return Err(refusal.then("Listen again.").into());
    }
    let mut requests = Vec::new();
    for track in &set.tracks {
        let own: Vec<&Effect> = treatments
            .iter()
            .filter(|it| it.track == track.id.as_str())
            .map(|it| &it.effect)
            .collect();
        if let (TrackKind::Main, [Effect::Gain(db)]) = (track.kind, &own[..]) {
            let trim = Move {
                name: "gain_stage".to_owned(),
                amount: Some(format!("{db:+} dB")),
                ..Move::default()
            };
            requests.extend(trim.requests(set, None)?);
        } else if !own.is_empty() {
            let plays_elsewhere = |span: &Span| {
                track
                    .timeline()
                    .filter_map(|clip| clip.span())
                    .any(|it| it.start.before(span.start) || span.end.before(it.end))
            };
            let limit = if let Stretch::Bars(span) = stretch { Some(*span) } else { None };
            let mut strip = Strip {
                set,
                track,
                limit: limit.filter(|span| is_limited && plays_elsewhere(span)),
                devices: Vec::new(),
                key: None,
                requests: Vec::new(),
            };
            own.iter().for_each(|effect| strip.take(effect));
            requests.extend(strip.finish());
            requests.extend(over_time(set, track, &own, stretch));
        }
    }
    Ok(requests)
}

struct Strip<'a> {
    set: &'a Set,
    track: &'a Track,
    /// Then only devices will do, which are switched on for these bars.
    limit: Option<Span>,
    devices: Vec<(&'static str, Settings)>,
    /// A compressor's place among the new devices, and the track that keys it.
    key: Option<(usize, Id)>,
    requests: Vec<Request>,
}

impl Strip<'_> {
    fn take(&mut self, effect: &Effect) {
        let (id, on) = (self.track.id.clone(), || "On".to_owned());
        match effect {
            Effect::Gain(db) => self.trim(*db),
            Effect::Pan(to) if self.limit.is_none() => {
                self.requests.push(Request::set_to(id.to_string(), "pan", position(*to)))
            }
            // A balance only turns one side down, which is the nearest that a device comes.
            Effect::Pan(to) => {
                let by = to - self.track.props.number(property::PAN).unwrap_or_default();
                self.utility("Balance", position((1.4 * by).clamp(-1.0, 1.0)));
            }
            Effect::Eq(filter) => self.band(filter),
            Effect::Width(by) => self.utility("Stereo Width", format!("{:.0} %", by * 100.0)),
            Effect::MonoBass => {
                self.utility("Bass Mono", on());
                self.utility("Bass Freq", format!("{KICK_HZ} Hz"));
            }
            Effect::InvertRight => self.utility("Right Inv", on()),
            Effect::InvertBoth => {
                ["Left Inv", "Right Inv"].into_iter().for_each(|side| self.utility(side, on()))
            }
            Effect::Compress(settings) => {
                self.key = settings
                    .key
                    .as_ref()
                    .map(|(key, _)| (self.devices.len(), Id::new(key)))
                    .or(self.key.take());
                self.devices.push(("Compressor2", compressor(settings)));
            }
            Effect::Saturate(drive, output) => {
                let settings = [("Drive", decibels(*drive)), ("Output", decibels(*output))];
                self.devices.push(("Saturator", owned(settings)));
            }
            Effect::Reverb(db) => self.reverb(10f64.powf(db / 20.0)),
            Effect::Ride(..) | Effect::Carry { .. } => {}
        }
    }

    fn trim(&mut self, db: f64) {
        let fader =
            VOLUME.position_to_db(self.track.props.number(property::VOLUME).unwrap_or_default());
        match self.limit.is_none() && fader + db <= VOLUME.top_db {
            true => self.requests.push(Request::Trim { track: self.track.id.clone(), db }),
            false => self.utility("Gain", decibels(db)),
        }
    }

    fn device(&mut self, class: &'static str) -> &mut Settings {
        let known = self.devices.iter().position(|(own, _)| *own == class);
        let index = known.unwrap_or_else(|| {
            self.devices.push((class, Vec::new()));
            self.devices.len() - 1
        });
        &mut self.devices[index].1
    }

    fn utility(&mut self, name: &str, text: String) {
        self.device("StereoGain").push((name.to_owned(), text));
    }

    fn band(&mut self, Filter { shape, hz, db, q }: &Filter) {
        let settings = self.device("Eq8");
        let band = 1 + settings.iter().filter(|(name, _)| name.contains("Filter On")).count();
        // With it, Live narrows a band as its gain grows.
        settings.extend((band == 1).then(|| ("Adaptive Q".to_owned(), "Off".to_owned())));
        let kind = match shape {
            Shape::HighPass => "High Pass 12dB",
            Shape::LowShelf => "Low Shelf",
            Shape::Bell => "Bell",
            Shape::HighShelf => "High Shelf",
            Shape::LowPass => "Low Pass 12dB",
        };
        let rows = [
            ("Filter On", "On".to_owned()),
            ("Filter Type", kind.to_owned()),
            ("Frequency", format!("{hz} Hz")),
            ("Gain", decibels(*db)),
            ("Resonance", format!("{q:.2}")),
        ];
        settings.extend(rows.map(|(name, text)| (format!("{band} {name} A"), text)));
    }

    /// Through the set's own reverb return where there is one.
    fn reverb(&mut self, wet: f64) {
        let is_room = |to: &&Track| {
            !to.props.is(property::MUTE)
                && to.all_devices().any(|it| REVERBS.contains(&it.class.as_str()) && !it.is_off())
        };
        let mut rooms = self.set.returns().enumerate().filter(|(_, to)| is_room(to));
        let is_steady = |to: &Track| !setwright_plan::automates_send(self.track, &to.id);
        let Some((index, room)) = rooms.find(|(_, to)| self.limit.is_none() && is_steady(to))
        else {
            let share = wet / (1.0 + wet);
            self.devices.push((
                "Reverb",
                owned([("Dry/Wet", format!("{:.0} %", (share * 100.0).max(1.0)))]),
            ));
            return self.trim(super::options::tenths(-20.0 * (1.0 - share).log10()));
        };
        let factor = |db: f64| 10f64.powf(db / 20.0);
        let sent = factor(SEND.position_to_db(self.track.send_level(&room.id).unwrap_or_default()));
        let returned =
            factor(VOLUME.position_to_db(room.props.number(property::VOLUME).unwrap_or_default()));
        let level = (20.0 * sent.hypot(wet / returned).log10()).min(0.0);
        self.requests.push(Request::set_to(
            self.track.id.to_string(),
            &format!("send {}", return_letter(index)),
            decibels(level),
        ));
    }

    fn finish(mut self) -> Vec<Request> {
        if self.devices.is_empty() {
            return self.requests;
        }
        let (id, address) = (&self.track.id, self.set.address(&self.track.id));
        let carried = |(class, settings): (&str, Settings)| {
            let sound = Native::of_class(class).expect("the table of natives has it").into();
            Carried { sound, settings, written: None }
        };
        let devices: Vec<Carried> = self.devices.into_iter().map(carried).collect();
        let described = |device: &Carried| {
            let telling = device.settings.iter().filter(|(name, text)| {
                !name.contains("Filter On") && name != "Adaptive Q" && text != "Off"
            });
            let settings: Vec<String> =
                telling.map(|(name, text)| format!("{name} {text}")).collect();
            format!("{address} gets {}: {}", device.sound.name, settings.join(", "))
        };
        let mut remarks: Vec<String> = devices.iter().map(described).collect();
        if let Some((place, key)) = &self.key {
            let is_low = devices[*place].settings.iter().any(|(name, _)| name == "S/C EQ Freq");
            remarks[*place] += &format!(
                "; keyed from the whole track {}{}",
                self.set.address(key),
                if is_low { ", of which that low pass leaves the kick" } else { "" }
            );
        }
        let gear = Gear { remarks, devices };
        self.requests.push(Request::Load {
            target: id.to_string(),
            what: Loadable::Chain(gear),
            placing: None,
        });
        self.requests.extend(self.key.map(|(place, key)| {
            let number = self.track.devices.seen().len() + place + 1;
            Request::set_to(format!("{id}/device {number}"), "sidechain", key.to_string())
        }));
        self.requests.extend(self.limit.map(|span| Request::Confine { track: id.clone(), span }));
        self.requests
    }
}

fn compressor(settings: &Compression) -> Settings {
    let expands = settings.expands();
    let mut rows = owned([
        ("Model", if expands { "Expand" } else { "RMS" }.to_owned()),
        ("Threshold", decibels(settings.threshold_db)),
        match expands {
            true => ("Expansion Ratio", format!("1 : {:.2}", 1.0 / settings.ratio)),
            false => ("Ratio", format!("{:.2} : 1", settings.ratio)),
        },
        ("Attack", format!("{} ms", settings.attack_ms)),
        ("Release", format!("{} ms", settings.release_ms)),
        ("Makeup", "Off".to_owned()),
        ("Output Gain", decibels(settings.makeup_db)),
    ]);
    match settings.key {
        Some((_, true)) => rows.extend(owned([
            ("S/C EQ On", "On".to_owned()),
            ("S/C EQ Type", "Low pass".to_owned()),
            ("S/C EQ Freq", format!("{KICK_HZ} Hz")),
        ])),
        _ => rows.extend(owned([("S/C EQ On", "Off".to_owned())])),
    }
    rows
}

/// Rides and carries: clips on the timeline, and an envelope in a scene.
fn over_time(set: &Set, track: &Track, effects: &[&Effect], stretch: &Stretch) -> Vec<Request> {
    let (id, clip) =
        (&track.id, if let Stretch::Scene(scene) = stretch { track.slot(scene) } else { None });
    let meters = clip.map_or_else(|| set.meter_map(), |clip| clip.meters(set));
    let first = if let Stretch::Bars(span) = stretch { meters.bar_at(span.start) } else { 1 };
    let span = |from: usize, to: usize| {
        Span::new(meters.bar_start(first + from as i64), meters.bar_start(first + to as i64))
    };
    let (mut rides, mut requests) = (Vec::new(), Vec::new());
    for effect in effects {
        match effect {
            Effect::Ride(bars, db) => rides.push((span(bars.start, bars.end), *db)),
            Effect::Carry { from, to, db } => {
                let (from, to) = (span(from.start, from.end), span(*to, to + from.len()));
                // Live copies whole clips, so those bars become one first.
                requests.push(Request::Ride { track: id.clone(), span: from, db: Some(0.0) });
                let (from, at) = (
                    format!("{id}/{}", meters.format_range(from)),
                    format!("{id}/bar {}", meters.bar_at(to.start)),
                );
                requests.push(Request::Copy { from, to: Some(at), is_move: false, length: None });
                rides.push((to, Some(*db)));
            }
            _ => {}
        }
    }
    rides.sort_by(|a, b| a.0.start.0.total_cmp(&b.0.start.0));
    let Some(clip) = clip.filter(|_| !rides.is_empty()) else {
        requests.extend(rides.into_iter().map(|(span, db)| Request::Ride {
            track: id.clone(),
            span,
            db,
        }));
        return requests;
    };
    let fader = VOLUME.position_to_db(track.props.number(property::VOLUME).unwrap_or_default());
    let mut levels = vec![(Beats::ZERO, Some(0.0))];
    for (span, db) in rides {
        levels.pop_if(|(time, _)| time.same(span.start));
        levels.extend([(span.start, db), (span.end.min(clip.played().end - HANDBACK), Some(0.0))]);
    }
    let point = |(time, db): &(Beats, Option<f64>)| {
        let level = db.map_or("-inf dB".to_owned(), |db| decibels((fader + db).min(VOLUME.top_db)));
        format!("{} {level} via step", meters.format_position(*time))
    };
    let points = Some(levels.iter().map(point).collect::<Vec<_>>().join("; "));
    vec![Request::Draw(Box::new(Drawing {
        target: clip.id.to_string(),
        parameter: Some("volume".to_owned()),
        points,
        ..Drawing::default()
    }))]
}

fn owned<const N: usize>(rows: [(&str, String); N]) -> Settings {
    rows.into_iter().map(|(name, text)| (name.to_owned(), text)).collect()
}

fn decibels(db: f64) -> String {
    format!("{} dB", trimmed_decimal(db, 1))
}

fn position(pan: f64) -> String {
    match (pan * 50.0).round() {
        0.0 => "C".to_owned(),
        steps => format!("{}{}", steps.abs(), if steps < 0.0 { 'L' } else { 'R' }),
    }
}
