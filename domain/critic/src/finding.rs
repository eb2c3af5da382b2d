//! What the audit reports, and in which order.

use serde::{Deserialize, Serialize};
use setwright_plan::{Amount, Request};
use setwright_set::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    TrackGap,
    RoleGap,
    EmptyTrack,
    NoClips,
    LengthMismatch,
    MissingSample,
    SilentTrack,
    Structure,
    Clash,
    OutOfKey,
    VoiceLeading,
}

impl Kind {
    /// Matters of taste, which are looked for only when asked.
    pub const OF_HARMONY: [Kind; 3] = [Kind::Clash, Kind::OutOfKey, Kind::VoiceLeading];

    pub const ALL: [Kind; 8] = [
        Kind::TrackGap,
        Kind::RoleGap,
        Kind::EmptyTrack,
        Kind::NoClips,
        Kind::LengthMismatch,
        Kind::MissingSample,
        Kind::SilentTrack,
        Kind::Structure,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Kind::TrackGap => "track_gap",
            Kind::RoleGap => "role_gap",
            Kind::EmptyTrack => "empty_track",
            Kind::NoClips => "no_clips",
            Kind::LengthMismatch => "length_mismatch",
            Kind::MissingSample => "missing_sample",
            Kind::SilentTrack => "silent_track",
            Kind::Structure => "structure",
            Kind::Clash => "clash",
            Kind::OutOfKey => "out_of_key",
            Kind::VoiceLeading => "voice_leading",
        }
    }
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
            rank,
        }
    }
}

/// By rank, then the longest first, then in the order of the tracks.
pub(crate) fn rank(findings: &mut [Finding]) {
    let size = |finding: &Finding| finding.beats.unwrap_or_default();
    findings.sort_by(|a, b| a.rank.cmp(&b.rank).then(size(b).total_cmp(&size(a))));
}

pub(crate) fn set_to(target: String, name: &str, value: &str) -> Request {
    Request::Set { target, name: name.to_owned(), amount: Amount::To(value.to_owned()) }
}

/// `1 clip`, `3 clips`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
