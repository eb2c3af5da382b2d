//! Which note of a track plays each voice of a beat.

use setwright_critic::listed;
use setwright_critic::music::kit;
use setwright_music::notation::drum_role;
use setwright_music::pitch_name;
use setwright_set::{Code, DeviceKind, Refusal, Set, Track};
use setwright_theory::Voice::{
    self, Clap, ClosedHat, Crash, HighTom, Kick, LowTom, MidTom, OpenHat, PedalHat, Ride, Rim,
    Shaker, Snare,
};

/// Where a sampler plays its sample as it is.
const ROOT_NOTE: u8 = 60;

pub struct Kit {
    /// A note for each voice that has its own.
    own: Vec<(Voice, u8)>,
    /// A track of one drum plays that drum's family and leaves the rest to other tracks.
    is_one_drum: bool,
    pub remark: Option<String>,
}

impl Kit {
    pub fn general_midi() -> Kit {
        Kit {
            own: Voice::all().map(|voice| (voice, voice.general_midi())).collect(),
            is_one_drum: false,
            remark: None,
        }
    }

    pub fn of(set: &Set, track: &Track) -> Result<Kit, Refusal> {
        let address = set.address(&track.id);
        let Some(mut pads) = kit(track) else {
            let instrument =
                track.devices.seen().iter().find(|device| device.kind == DeviceKind::Instrument);
            let samples = instrument
                .into_iter()
                .flat_map(|device| &device.samples)
                .map(|sample| sample.name.as_str());
            let voice = [track.name.as_str()]
                .into_iter()
                .chain(samples)
                .find_map(drum_role)
                .and_then(Voice::of_role);
            return Ok(
                match voice.filter(|_| {
                    instrument.is_some_and(|device| {
                        !device.is_rack() && device.class != "InstrumentImpulse"
                    })
                }) {
                    Some(voice) => Kit {
                        own: vec![(voice, ROOT_NOTE)],
                        is_one_drum: true,
                        remark: Some(format!(
                            "{address} is one drum, so it gets only that drum's part, on C3"
                        )),
                    },
                    None => Kit {
                        remark: Some(format!(
                            "{address} shows no Drum Rack, so the notes are General MIDI's: kick C1, snare D1, hat F#1"
                        )),
                        ..Kit::general_midi()
                    },
                },
            );
        };
        pads.sort_by_key(|(note, ..)| *note);
        let mut toms = [LowTom, MidTom, HighTom].into_iter();
        let own: Vec<(Voice, u8)> = pads
            .iter()
            .filter_map(|(note, voice, _)| {
                Some((if (*voice)? == LowTom { toms.next()? } else { (*voice)? }, *note))
            })
            .collect();
        if own.is_empty() {
            let names: Vec<String> = pads
                .iter()
                .map(|(note, _, name)| format!("{} {name}", pitch_name(*note)))
                .collect();
            let has = if names.is_empty() {
                "no filled pad".to_owned()
            } else {
                format!("no pad that is named as a drum: {}", listed(&names, 8))
            };
            return Err(Refusal::new(Code::NoEvidence, format!("the kit on {address} has {has}"))
                .then("Fill it with load_sound, name its pads Kick, Snare and Hat with set_values, or use write_notes."));
        }
        let is_one_drum = own.iter().all(|(voice, _)| family(*voice) == family(own[0].0));
        Ok(Kit { own, is_one_drum, remark: None })
    }

    /// Only these voices, for a track that shares a beat with others.
    pub fn limited_to(mut self, voices: &[Voice]) -> Kit {
        self.own.retain(|(voice, _)| voices.is_empty() || voices.contains(voice));
        self.is_one_drum |= !voices.is_empty();
        self
    }

    /// The voice that is heard for this one, and its note.
    pub fn play(&self, voice: Voice) -> Option<(Voice, u8)> {
        let others: &[Voice] = match voice {
            Kick => &[],
            Snare => &[Clap, Rim],
            Clap => &[Snare, Rim],
            Rim => &[Snare, Clap],
            ClosedHat => &[Shaker, Ride, OpenHat],
            PedalHat | OpenHat | Ride | Shaker => &[ClosedHat, Shaker],
            LowTom | MidTom | HighTom => &[MidTom, LowTom, Snare, Clap],
            Crash => &[Ride, OpenHat],
        };
        let allowed = [voice]
            .into_iter()
            .chain(others.iter().copied())
            .filter(|other| !self.is_one_drum || family(*other) == family(voice));
        allowed
            .into_iter()
            .find_map(|wanted| self.own.iter().copied().find(|(own, _)| *own == wanted))
    }
}

fn family(voice: Voice) -> Voice {
    match voice {
        Snare | Clap | Rim => Snare,
        ClosedHat | PedalHat | OpenHat | Ride | Shaker => ClosedHat,
        LowTom | MidTom | HighTom => LowTom,
        Kick | Crash => voice,
    }
}
