//! What the audit reports, and in which order.

use serde::{Deserialize, Serialize};
use setwright_dsp::FrequencyRange;
use setwright_plan::Request;
use setwright_set::Id;

use crate::ear::Proposal;

macro_rules! kinds {
    ($($(#[$doc:meta])* $group:ident: $($kind:ident $name:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Kind {
            $($(#[serde(rename = $name)] $kind,)*)*
        }

        impl Kind {
            $($(#[$doc])* pub const $group: &[Kind] = &[$(Kind::$kind),*];)*

            pub fn as_str(self) -> &'static str {
                match self {
                    $($(Kind::$kind => $name,)*)*
                }
            }
        }
    };
}

kinds! {
    /// What is looked for unless something else is asked for.
    OF_AUDIT: TrackGap "track_gap", RoleGap "role_gap", EmptyTrack "empty_track", NoClips "no_clips",
        LengthMismatch "length_mismatch", MissingSample "missing_sample", SilentTrack "silent_track",
        Structure "structure";
    OF_HARMONY: Clash "clash", OutOfKey "out_of_key", VoiceLeading "voice_leading";
    OF_MIX: Mud "mud", Harshness "harshness", LowEnd "low_end", TonalBalance "tonal_balance",
        Masking "masking", Buried "buried", Dominant "dominant", Clipping "clipping", Squashed "squashed",
        MonoCancellation "mono_cancellation", PhaseCancellation "phase_cancellation", Lopsided "lopsided",
        WashedOut "washed_out", SmallSpeakers "small_speakers";
    OF_SOUND: StaticTimbre "static_timbre", WeakTransients "weak_transients",
        OverlappingLayers "overlapping_layers", KeyFit "key_fit", TempoFit "tempo_fit",
        SpectrumFit "spectrum_fit";
    OF_ARRANGEMENT: Repetition "repetition", RoleConflict "role_conflict", FlatDrop "flat_drop",
        FlatArc "flat_arc", AbruptTransition "abrupt_transition", MissingHook "missing_hook";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    /// An address: a track, or `song`.
    pub target: String,
    pub evidence: String,
    /// The length of a gap, or how far the song is from its meant length.
    pub beats: Option<f64>,
    pub range: Option<String>,
    /// What to do, naming the tool.
    pub fix: String,
    /// A ready fix, where one is safe and clear.
    pub requests: Vec<Request>,
    /// The tracks that it concerns.
    pub tracks: Vec<Id>,
    /// From 0, at the limit, towards 1. The audit's findings are ranked instead.
    pub severity: Option<f64>,
    pub hz: Option<FrequencyRange>,
    /// What `requests` should do to the sound, for a listen to confirm.
    pub remedy: Option<Proposal>,
    pub(crate) rank: Rank,
}

/// Most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// Live may not open the file.
    Structure,
    /// Written, but not heard, for a reason that is easy to overlook.
    Unheard,
    MissingSample,
    RoleGap,
    Length,
    /// A gap in drums, bass or harmony.
    BackingGap,
    NoClips,
    Muted,
    OtherGap,
    EmptyTrack,
    /// Ordered by severity.
    Measured,
    /// Has the same cause as a finding further up.
    Repeat,
    /// Looks deliberate.
    Remark,
}

impl Finding {
    /// It looks deliberate, or repeats a finding above it. These come last.
    pub fn is_minor(&self) -> bool {
        self.rank >= Rank::Repeat
    }

    pub(crate) fn new(
        kind: Kind,
        rank: Rank,
        target: String,
        evidence: String,
        fix: impl Into<String>,
    ) -> Finding {
        let (requests, tracks) = (Vec::new(), Vec::new());
        Finding {
            kind,
            target,
            evidence,
            beats: None,
            range: None,
            fix: fix.into(),
            requests,
            tracks,
            severity: None,
            hz: None,
            remedy: None,
            rank,
        }
    }
}

/// By rank, then the longest first, then in the order of the tracks.
pub(crate) fn rank(findings: &mut [Finding]) {
    let size = |finding: &Finding| finding.beats.unwrap_or_default();
    findings.sort_by(|a, b| a.rank.cmp(&b.rank).then(size(b).total_cmp(&size(a))));
}

/// Of a measurement so far past its limit. An excess of `half` gives 0.5.
pub(crate) fn severity(excess: f64, half: f64) -> f64 {
    ((100.0 * excess / (excess + half)).round() / 100.0).max(0.01)
}

/// `a, b and 3 more`.
pub fn listed(names: &[String], shown: usize) -> String {
    match names.split_at_checked(shown) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
