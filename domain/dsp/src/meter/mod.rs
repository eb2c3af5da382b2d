//! The one pass: samples go by once, in ticks of 10 ms, and memory hardly grows with length.

mod levels;
mod loudness;
mod resonances;
mod spectrum;
mod stereo;
mod true_peak;
mod weighting;

use std::ops::ControlFlow;

use crate::audio::mix_down;
use crate::decibels::{level, rounded};
use crate::decode::{check, mend};
use crate::musical::Listener;
use crate::{Audio, Damage, DecodeError, Decoder, Format, Measurement, Source, Tags};
pub use levels::{Clipping, Gap, Silence};
pub(crate) use levels::{Levels, SILENCE_DBFS};
use loudness::Loudness;
pub use loudness::Timeline;
pub use resonances::Resonance;
use spectrum::Spectra;
pub use spectrum::{Band, Spectrum, Third};
pub use stereo::{Image, Stereo, StereoBand};
use true_peak::TruePeak;
pub(crate) use weighting::{sections as k_weighting, third_weights};

const TICKS_PER_SECOND: u64 = 100;

/// Measures a file of any length.
pub fn measure(source: impl Source) -> Result<Measurement, DecodeError> {
    let measured = measure_watched(source, |_| ControlFlow::Continue(()))?;
    Ok(measured.expect("nothing cancelled it"))
}

/// Tells `watch` the progress, from 0 to 1, after each block. None if `watch` cancels.
pub fn measure_watched(
    source: impl Source,
    mut watch: impl FnMut(Option<f64>) -> ControlFlow<()>,
) -> Result<Option<Measurement>, DecodeError> {
    let mut decoder = Decoder::open(source)?;
    let mut meter = Meter::new(decoder.format().clone())?;
    while let Some(block) = decoder.next_block() {
        meter.push(block);
        if watch(decoder.progress()).is_break() {
            return Ok(None);
        }
    }
    if !decoder.has_true_length() {
        meter.listener.distrust_length();
    }
    let tags = decoder.tags().clone();
    let damage = decoder.finish()?;
    Ok(Some(Measurement { tags, partial: !damage.is_empty(), damage, ..meter.finish()? }))
}

/// Measures samples in memory, such as a take.
pub fn measure_samples(audio: &Audio) -> Result<Measurement, DecodeError> {
    let mut meter = Meter::new(Format::of_samples(audio.sample_rate, audio.channels.len()))?;
    meter.push(&audio.channels);
    meter.finish()
}

/// Takes samples as they come. The result does not depend on how they are cut into blocks.
pub struct Meter {
    format: Format,
    /// The unfinished tick of each channel.
    tick: Vec<Vec<f32>>,
    ticks: u64,
    frames: u64,
    invalid_samples: u64,
    levels: Levels,
    loudness: Loudness,
    true_peak: TruePeak,
    spectra: Spectra,
    listener: Listener,
    mono: Vec<f32>,
}

impl Meter {
    pub fn new(format: Format) -> Result<Self, DecodeError> {
        check(format.sample_rate, format.channels)?;
        Ok(Self {
            tick: vec![Vec::new(); format.channels],
            ticks: 0,
            frames: 0,
            invalid_samples: 0,
            levels: Levels::new(&format),
            loudness: Loudness::new(&format),
            true_peak: TruePeak::new(format.channels),
            spectra: Spectra::new(&format),
            listener: Listener::new(format.sample_rate),
            mono: Vec::new(),
            format,
        })
    }

    /// Takes as many frames as the shortest channel has.
    ///
    /// # Panics
    /// If `block` does not hold one list for each channel.
    pub fn push(&mut self, block: &[impl AsRef<[f32]>]) {
        assert_eq!(block.len(), self.format.channels, "a block needs every channel");
        let frames = block.iter().map(|channel| channel.as_ref().len()).min().unwrap_or(0);
        let mut start = 0;
        while start < frames {
            // Where 10 ms is no whole number of frames, ticks differ by one and never drift.
            let tick_end = (self.ticks + 1) * u64::from(self.format.sample_rate) / TICKS_PER_SECOND;
            let missing = (tick_end - self.frames) as usize - self.tick[0].len();
            let end = frames.min(start + missing);
            for (tick, channel) in self.tick.iter_mut().zip(block) {
                tick.extend_from_slice(&channel.as_ref()[start..end]);
            }
            if end - start == missing {
                self.take_tick();
                self.loudness.end_tick();
            }
            start = end;
        }
    }

    fn take_tick(&mut self) {
        self.invalid_samples += self.tick.iter_mut().map(|channel| mend(channel)).sum::<u64>();
        let peak = self.levels.push(&self.tick);
        self.true_peak.push(&self.tick, peak);
        self.loudness.push(&self.tick);
        self.spectra.push(&self.tick);
        mix_down(&self.tick, &mut self.mono);
        self.listener.push(&self.mono);
        self.frames += self.tick[0].len() as u64;
        self.ticks += 1;
        self.tick.iter_mut().for_each(Vec::clear);
    }

    pub fn finish(mut self) -> Result<Measurement, DecodeError> {
        self.take_tick();
        let damage =
            Vec::from_iter(Damage::of_samples(self.invalid_samples, self.frames, &self.format)?);
        let (spectrum, stereo) = self.spectra.finish(self.frames);
        let integrated_lufs = self.loudness.integrated_lufs();
        let true_peak_dbtp = level(f64::from(self.true_peak.finish()).powi(2));
        let (sample_peak_dbfs, rms_dbfs) = (self.levels.peak_dbfs(), self.levels.rms_dbfs());
        let musical = self.listener.finish();
        let over = |a: Option<f64>, b: Option<f64>| Some(rounded(a? - b?, 2));
        Ok(Measurement {
            duration_s: rounded(self.frames as f64 / f64::from(self.format.sample_rate), 6),
            frames: self.frames,
            bpm: musical.tempo.as_ref().map(|tempo| tempo.bpm),
            key: musical.key.as_ref().map(|key| key.name.clone()),
            role: musical.role.as_ref().map(|estimate| estimate.role),
            integrated_lufs,
            lra_lu: self.loudness.range_lu(),
            max_momentary_lufs: self.loudness.max_momentary_lufs(),
            max_short_term_lufs: self.loudness.max_short_term_lufs(),
            ungated_lufs: self.loudness.ungated_lufs(),
            true_peak_dbtp,
            sample_peak_dbfs,
            rms_dbfs,
            crest_db: over(sample_peak_dbfs, rms_dbfs),
            plr_db: over(true_peak_dbtp, integrated_lufs),
            dc_offset: self.levels.dc_offset(),
            clipping: self.levels.clipping(),
            silence: self.levels.silence(),
            spectrum,
            stereo,
            timeline: self.loudness.timeline(),
            musical,
            format: self.format,
            tags: Tags::default(),
            partial: !damage.is_empty(),
            damage,
        })
    }
}
