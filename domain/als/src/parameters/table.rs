//! The parameters of the usual mixing effects: Live 12.4's names and defaults, from the survey
//! that `natives` credits, and the paths and ranges that real sets hold. The survey has no defaults
//! for switches and menus, so those are our own reading.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::law::Law::{self, Decibels, Even, Logarithmic, Menu, Note, Pan};
use super::law::SILENCE;
use crate::xml::Node;

pub struct Row {
    pub name: Cow<'static, str>,
    pub path: Cow<'static, str>,
    pub law: Law,
    /// As saved.
    pub range: [f64; 2],
    /// As displayed.
    pub default: String,
    /// An element that the device has only since the parameter came to mean this.
    since: Option<&'static str>,
}

pub fn rows(class: &str) -> impl Iterator<Item = &'static Row> + use<> {
    static TABLE: LazyLock<HashMap<&str, Vec<Row>>> = LazyLock::new(table);
    TABLE.get(class).into_iter().flatten()
}

impl Row {
    /// A file that states another range is from a Live in which the number meant something else.
    pub fn fits(&self, device: Node, stated: Option<[f64; 2]>) -> bool {
        let is_near = |[_, top]: [f64; 2]| {
            self.law == RATIO || (top - self.range[1]).abs() <= 0.01 * top.abs().max(0.1)
        };
        stated.is_none_or(is_near) && self.since.is_none_or(|tag| device.child(tag).is_some())
    }

    fn since(self, tag: &'static str) -> Row {
        Row { since: Some(tag), ..self }
    }
}

type Text = Cow<'static, str>;

fn row(
    name: impl Into<Text>,
    path: impl Into<Text>,
    law: Law,
    range: [f64; 2],
    default: f64,
) -> Row {
    Row {
        name: name.into(),
        path: path.into(),
        law,
        range,
        default: law.label(default),
        since: None,
    }
}

fn menu(
    name: impl Into<Text>,
    path: impl Into<Text>,
    items: &'static [&'static str],
    default: u8,
) -> Row {
    row(name, path, Menu(items), [0.0, (items.len() - 1) as f64], default.into())
}

fn switch(name: impl Into<Text>, path: impl Into<Text>, is_on: bool) -> Row {
    menu(name, path, &["Off", "On"], is_on.into())
}

fn share(name: &'static str, path: &'static str, default: f64) -> Row {
    row(name, path, PERCENT, [0.0, 1.0], default)
}

const DB: Law = Even(1.0, "dB");
const PERCENT: Law = Even(100.0, "%");
const NUMBER: Law = Law::AS_SAVED;
const HZ: Law = Logarithmic(1.0, "Hz");
const MS: Law = Logarithmic(1.0, "ms");
const Q: Law = Logarithmic(1.0, "");
const RATIO: Law = Logarithmic(1.0, ": 1");
const FLAT_Q: f64 = std::f64::consts::FRAC_1_SQRT_2;
const FADER: [f64; 2] = [SILENCE, 1.995_262_38];
const BAND_TYPES: &[&str] = &[
    "High Pass 48dB",
    "High Pass 12dB",
    "Low Shelf",
    "Bell",
    "Notch",
    "High Shelf",
    "Low Pass 12dB",
    "Low Pass 48dB",
];
const KEY_FILTERS: &[&str] = &["Low Shelf", "Bell", "High Shelf", "Low pass", "Peak", "High pass"];
const SIXTEENTHS: &[&str] = &["1", "2", "3", "4", "5", "6", "8", "16"];

fn eq_eight() -> Vec<Row> {
    const BANDS: [(u8, f64); 8] = [
        (2, 30.0),
        (3, 200.0),
        (3, 1000.0),
        (5, 5000.0),
        (3, 100.0),
        (3, 10_000.0),
        (3, 5000.0),
        (6, 18_000.0),
    ];
    let mut rows = vec![
        row("Output", "GlobalGain", DB, [-12.0, 12.0], 0.0),
        row("Scale", "Scale", PERCENT, [-2.0, 2.0], 1.0),
        switch("Adaptive Q", "AdaptiveQ", true),
    ];
    for ((band, (kind, hertz)), side) in
        BANDS.into_iter().enumerate().flat_map(|band| [(band, 'A'), (band, 'B')])
    {
        let name = |what: &str| format!("{} {what} {side}", band + 1);
        let path = |tag: &str| format!("Bands.{band}/Parameter{side}/{tag}");
        rows.extend([
            switch(name("Filter On"), path("IsOn"), band < 4),
            menu(name("Filter Type"), path("Mode"), BAND_TYPES, kind),
            row(name("Frequency"), path("Freq"), HZ, [10.0, 22_000.0], hertz),
            row(name("Gain"), path("Gain"), DB, [-15.0, 15.0], 0.0),
            row(name("Q"), path("Q"), Q, [0.1, 18.0], FLAT_Q),
        ]);
    }
    rows
}

/// Live 12 flattened the key filter's paths in some devices.
fn with_side_chain(mut rows: Vec<Row>, hertz: f64) -> Vec<Row> {
    rows.extend([
        switch("S/C On", "SideChain/OnOff", false),
        row("S/C Gain", "SideChain/RoutedInput/Volume", Decibels, [SILENCE, 15.848_933_2], 1.0),
        share("S/C Mix", "SideChain/DryWet", 1.0),
    ]);
    for joint in ['/', '_'] {
        let path = |tag: &str| format!("SideChainEq{joint}{tag}");
        rows.extend([
            switch("S/C EQ On", path("On"), false),
            menu("S/C EQ Type", path("Mode"), KEY_FILTERS, 5),
            row("S/C EQ Freq", path("Freq"), HZ, [30.0, 15_000.0], hertz),
            row("S/C EQ Q", path("Q"), Q, [0.1, 12.0], FLAT_Q),
            row("S/C EQ Gain", path("Gain"), DB, [-15.0, 15.0], 0.0),
        ]);
    }
    rows
}

#[rustfmt::skip]
fn table() -> HashMap<&'static str, Vec<Row>> {
    HashMap::from([
        ("Eq8", eq_eight()),
        ("Compressor2", with_side_chain(vec![
            row("Threshold", "Threshold", Decibels, FADER, 1.0),
            row("Ratio", "Ratio", RATIO, [1.0, 100.0], 4.0),
            row("Attack", "Attack", MS, [0.01, 1000.0], 1.0),
            row("Release", "Release", MS, [1.0, 3000.0], 30.0),
            switch("Auto Release On/Off", "AutoReleaseControlOnOff", false),
            row("Output", "Gain", DB, [-36.0, 36.0], 0.0),
            switch("Makeup", "GainCompensation", false),
            share("Dry/Wet", "DryWet", 1.0),
            menu("Model", "Model", &["Peak", "RMS", "Expand"], 1),
            menu("Env Mode", "LogEnvelope", &["Lin", "Log"], 1),
            row("Knee", "Knee", DB, [0.0, 18.0], 6.0),
            menu("LookAhead", "LookAhead", &["0 ms", "1 ms", "10 ms"], 0),
            switch("S/C Listen", "SideListen", false),
        ], 80.0)),
        ("GlueCompressor", with_side_chain(vec![
            row("Threshold", "Threshold", DB, [-40.0, 0.0], 0.0),
            row("Range", "Range", DB, [0.0, 70.0], 70.0),
            row("Output", "Makeup", DB, [0.0, 20.0], 0.0),
            menu("Attack", "Attack", &[".01", ".1", ".3", "1", "3", "10", "30"], 3),
            menu("Ratio", "Ratio", &["2", "4", "10"], 1),
            menu("Release", "Release", &[".1", ".2", ".4", ".6", ".8", "1.2", "A"], 3),
            share("Dry/Wet", "DryWet", 1.0),
            switch("Peak Clip In", "PeakClipIn", false),
        ], 200.0)),
        ("StereoGain", vec![
            switch("Left Inv", "PhaseInvertL", false),
            switch("Right Inv", "PhaseInvertR", false),
            menu("Channel Mode", "ChannelMode", &["Left", "Stereo", "Right", "Swap"], 1).since("LegacyGain"),
            row("Stereo Width", "StereoWidth", PERCENT, [0.0, 4.0], 1.0).since("LegacyGain"),
            switch("Mono", "Mono", false),
            switch("Bass Mono", "BassMono", false),
            row("Bass Freq", "BassMonoFrequency", HZ, [50.0, 500.0], 120.0),
            row("Balance", "Balance", Pan, [-1.0, 1.0], 0.0),
            row("Output", "Gain", Decibels, [SILENCE, 56.234_13], 1.0).since("LegacyGain"),
            switch("Mute", "Mute", false),
            switch("DC Filter", "DcFilter", false),
        ]),
        ("Reverb", vec![
            row("Predelay", "PreDelay", MS, [0.5, 250.0], 2.5),
            switch("In Lo Cut On", "BandLowOn", true),
            switch("In Hi Cut On", "BandHighOn", false),
            row("Input Freq", "BandFreq", HZ, [50.0, 18_000.0], 830.0),
            row("Input Width", "BandWidth", NUMBER, [0.5, 9.0], 5.85),
            switch("ER Spin On", "SpinOn", true),
            row("ER Spin Rate", "EarlyReflectModFreq", HZ, [0.074, 1.3], 0.3),
            row("ER Spin Amount", "EarlyReflectModDepth", NUMBER, [2.0, 55.0], 17.5),
            row("ER Shape", "DiffuseDelay", NUMBER, [0.0, 1.0], 0.5),
            switch("Diff. Hi On", "ShelfHighOn", true),
            row("Diff. Hi Freq", "ShelfHiFreq", HZ, [20.0, 16_000.0], 4500.0),
            row("HiShelf Gain", "ShelfHiGain", NUMBER, [0.2, 1.0], 0.7),
            switch("Diff. Lo On", "ShelfLowOn", true),
            row("Diff. Lo Freq", "ShelfLoFreq", HZ, [20.0, 15_000.0], 90.0),
            row("LowShelf Gain", "ShelfLoGain", NUMBER, [0.2, 1.0], 0.75),
            switch("Chorus On", "ChorusOn", true),
            row("Decay Time", "DecayTime", MS, [200.0, 60_000.0], 1200.0),
            switch("Freeze On", "FreezeOn", false),
            row("Room Size", "RoomSize", Q, [0.222, 500.0], 100.0),
            row("Stereo Image", "StereoSeparation", NUMBER, [0.0, 120.0], 100.0),
            menu("Density", "RoomType", &["Sparse", "Low", "Mid", "High"], 3).since("SizeSmoothing"),
            row("Reflect Level", "MixReflect", Decibels, [0.03, 1.9953], 1.0),
            row("Diffuse Level", "MixDiffuse", Decibels, [0.03, 1.9953], 1.0),
            share("Dry/Wet", "MixDirect", 0.55),
        ]),
        ("Delay", vec![
            menu("Smoothing", "DelayLine_SmoothingMode", &["Repitch", "Fade", "Jump"], 0),
            switch("Link", "DelayLine_Link", true),
            switch("Ping Pong", "DelayLine_PingPong", false),
            switch("L Sync", "DelayLine_SyncL", true),
            switch("R Sync", "DelayLine_SyncR", true),
            row("L Time", "DelayLine_TimeL", Logarithmic(1000.0, "ms"), [0.001, 5.0], 0.375),
            row("R Time", "DelayLine_TimeR", Logarithmic(1000.0, "ms"), [0.001, 5.0], 0.375),
            menu("L 16th", "DelayLine_SyncedSixteenthL", SIXTEENTHS, 2),
            menu("R 16th", "DelayLine_SyncedSixteenthR", SIXTEENTHS, 3),
            row("L Offset", "DelayLine_OffsetL", PERCENT, [-0.333, 0.333], 0.0),
            row("R Offset", "DelayLine_OffsetR", PERCENT, [-0.333, 0.333], 0.0),
            row("Feedback", "Feedback", PERCENT, [0.0, 0.95], 0.5),
            switch("Freeze", "Freeze", false),
            switch("Filter On", "Filter_On", true),
            row("Filter Freq", "Filter_Frequency", HZ, [50.0, 18_000.0], 1000.0),
            row("Filter Width", "Filter_Bandwidth", NUMBER, [0.5, 9.0], 8.0),
            share("Dry/Wet", "DryWet", 0.5),
        ]),
        ("AutoFilter", vec![
            menu("Filter Type", "FilterType", &["Lowpass", "Highpass", "Bandpass", "Notch", "Morph"], 0).since("LegacyFilterType"),
            menu("Slope", "Slope", &["12 dB", "24 dB"], 1),
            row("Frequency", "Cutoff", Note, [20.0, 135.0], 135.0),
            row("Resonance", "Resonance", PERCENT, [0.0, 1.25], 0.0).since("LegacyFilterType"),
            row("Drive", "Drive", DB, [0.0, 24.0], 0.0),
        ]),
        ("Saturator", vec![
            row("Drive", "PreDrive", DB, [-36.0, 36.0], 0.0),
            menu("Type", "Type", &["Analog Clip", "Soft Sine", "Bass Shaper", "Medium Curve", "Hard Curve", "Sinoid Fold", "Digital Clip", "Waveshaper"], 0).since("BassShaperThreshold"),
            switch("Color On", "ColorOn", true),
            row("Color Freq", "ColorFrequency", HZ, [30.0, 18_500.0], 1000.0),
            share("Color Width", "ColorWidth", 0.3),
            row("Color Amt Hi", "ColorDepth", DB, [-24.0, 24.0], 0.0),
            row("Output", "PostDrive", DB, [-36.0, 0.0], 0.0),
            share("Dry/Wet", "DryWet", 1.0),
        ]),
        ("Limiter", vec![
            row("Input Gain", "Gain", DB, [-24.0, 24.0], 0.0),
            row("Ceiling", "Ceiling", DB, [-24.0, 0.0], -0.3),
            row("Release", "Release", MS, [0.01, 3000.0], 300.0),
            switch("Auto", "AutoRelease", true),
            menu("Lookahead", "Lookahead", &["1.5 ms", "3 ms", "6 ms"], 1),
        ]),
        ("DrumBuss", vec![
            switch("Compressor On", "EnableCompression", false),
            share("Drive", "DriveAmount", 0.2),
            menu("Drive Type", "DriveType", &["Soft", "Medium", "Hard"], 0),
            share("Crunch", "CrunchAmount", 0.0),
            row("Damping Freq", "DampingFrequency", HZ, [500.0, 20_000.0], 9200.0),
            row("Transients", "TransientShaping", NUMBER, [-1.0, 1.0], 0.0),
            row("Boom Freq", "BoomFrequency", HZ, [30.0, 90.0], 50.0),
            share("Boom Amt", "BoomAmount", 0.0),
            share("Boom Decay", "BoomDecay", 1.0),
            row("Trim", "InputTrim", Decibels, [SILENCE, 1.0], 1.0),
            row("Output", "OutputGain", Decibels, [0.01, 1.412_537], 1.0),
            share("Dry/Wet", "DryWet", 1.0),
        ]),
        ("ChannelEq", vec![
            switch("Highpass On", "HighpassOn", false),
            row("Low Gain", "LowShelfGain", Decibels, [0.18, 5.6], 1.0),
            row("Mid Gain", "MidGain", Decibels, [0.25, 4.0], 1.0),
            row("Mid Freq", "MidFrequency", HZ, [120.0, 7500.0], 1500.0),
            row("High Gain", "HighShelfGain", Decibels, [0.18, 5.6], 1.0),
            row("Output", "Gain", Decibels, [0.25, 4.0], 1.0),
        ]),
        ("FilterEQ3", vec![
            row("GainLo", "GainLo", Decibels, FADER, 1.0),
            row("GainMid", "GainMid", Decibels, FADER, 1.0),
            row("GainHi", "GainHi", Decibels, FADER, 1.0),
            row("FreqLo", "FreqLo", HZ, [50.0, 5000.0], 250.0),
            row("FreqHi", "FreqHi", HZ, [200.0, 18_000.0], 2500.0),
            switch("LowOn", "LowOn", true),
            switch("MidOn", "MidOn", true),
            switch("HighOn", "HighOn", true),
            menu("Slope", "Slope", &["24", "48"], 1),
        ]),
    ])
}
