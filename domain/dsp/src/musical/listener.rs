//! Hears a recording as it streams past, keeping about 50 kB a minute.

use super::chroma::{ChromaMeter, Harmony};
use super::decimate::Decimator;
use super::fingerprint::Fingerprint;
use super::flux::{Flux, FluxMeter};
use super::one_shot::is_one_shot;
use super::role::{self, Role};
use super::stats::tame;
use super::timbre::{Head, Timbre};
use super::{Musical, key, onsets, sections, tempo};
use crate::decode::SAMPLE_RATES;

/// Small enough for every stage's buffers to stay in the cache.
const CHUNK: usize = 4096;
/// The first frame of a sound that was cut out of a longer one always looks like an attack.
const OPENING_S: f64 = 0.05;

/// The result does not depend on how the samples are divided among calls to `push`.
pub struct Listener {
    sample_rate: u32,
    samples: u64,
    has_true_length: bool,
    chunk: Vec<f32>,
    head: Head,
    decimator: Decimator,
    flux: FluxMeter,
    chroma: ChromaMeter,
}

/// The answers, with the measurements that they came from.
pub(super) struct Heard {
    pub musical: Musical,
    pub flux: Flux,
    pub harmony: Harmony,
}

impl Listener {
    /// At a rate outside [`SAMPLE_RATES`] nothing is heard.
    pub fn new(sample_rate: u32) -> Listener {
        let usable_rate = sample_rate.clamp(*SAMPLE_RATES.start(), *SAMPLE_RATES.end());
        let decimator = Decimator::new(usable_rate);
        let flux = FluxMeter::new(decimator.output_rate);
        Listener {
            sample_rate,
            samples: 0,
            has_true_length: true,
            chunk: Vec::with_capacity(CHUNK),
            head: Head::new(usable_rate),
            chroma: ChromaMeter::new(decimator.output_rate, flux.hop),
            decimator,
            flux,
        }
    }

    /// Samples that are not numbers count as silence.
    pub fn push(&mut self, mono: &[f32]) {
        if !SAMPLE_RATES.contains(&self.sample_rate) {
            return;
        }
        self.samples += mono.len() as u64;
        for chunk in mono.chunks(CHUNK) {
            self.chunk.clear();
            self.chunk.extend(chunk.iter().copied().map(tame));
            self.head.push(&self.chunk);
            self.decimator.push(&self.chunk);
            self.flux.push(&self.decimator.body, &self.decimator.treble);
            self.chroma.push(&self.decimator.body);
        }
    }

    /// For a padded or partial file, whose length says nothing of its bars.
    pub(crate) fn distrust_length(&mut self) {
        self.has_true_length = false;
    }

    pub fn finish(self) -> Musical {
        self.conclude().musical
    }

    pub(super) fn conclude(self) -> Heard {
        let duration_s = self.samples as f64 / f64::from(self.sample_rate.max(1));
        let (flux, harmony) = (self.flux.flux, self.chroma.harmony);
        let musical = match self.head.timbre() {
            Some(timbre) => describe(&flux, &harmony, &timbre, duration_s, self.has_true_length),
            None => Musical::default(),
        };
        Heard { musical, flux, harmony }
    }
}

fn describe(
    flux: &Flux,
    harmony: &Harmony,
    timbre: &Timbre,
    duration_s: f64,
    has_true_length: bool,
) -> Musical {
    let onsets = onsets::detect(flux, duration_s);
    let events = onsets.as_ref().map_or(&[][..], |onsets| &onsets.events);
    if is_one_shot(flux, events) {
        let role = role::classify(timbre);
        return Musical {
            key: if role.role == Role::Other { key::estimate(harmony) } else { None },
            role: Some(role),
            fingerprint: Some(Fingerprint::new(timbre, 0.0)),
            onsets,
            ..Musical::default()
        };
    }
    let sections = sections::find(flux, harmony, events, duration_s);
    let onsets = onsets.filter(|onsets| onsets.events.iter().any(|onset| onset.time_s > OPENING_S));
    let per_second = onsets.as_ref().map_or(0.0, |onsets| onsets.per_second);
    Musical {
        tempo: onsets.as_ref().and_then(|onsets| {
            tempo::estimate(flux, onsets, harmony.pitched_share(), duration_s, has_true_length)
        }),
        key: key::estimate(harmony),
        onsets,
        sections,
        role: None,
        fingerprint: Some(Fingerprint::new(timbre, per_second)),
    }
}
