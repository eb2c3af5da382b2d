//! `drum_buss`: what the drum group has, and whichever of EQ, glue and utility it lacks.

use setwright_als::parameters;
use setwright_plan::{Placing, Request};
use setwright_set::natives::Native;
use setwright_set::units::fader::VOLUME;
use setwright_set::{
    Blocked, Carried, Code, Device, DeviceKind, Gear, Loadable, Need, Refusal, Set, Track,
    TrackKind, property,
};

use super::{Chore, Levels, Move};
use crate::role::{Role, castings};

pub const CHORE: Chore = Chore {
    name: "drum_buss",
    does: "EQ, glue and utility, with `amount` as the threshold",
    takes_range: false,
    uses_levels: true,
    loads: &CLASSES,
    requests,
};

/// What is built, in order.
const CLASSES: [&str; 3] = ["Eq8", "GlueCompressor", "StereoGain"];
/// What already does each job.
const EQUIVALENTS: [&[&str]; 3] =
    [&["Eq8", "ChannelEq", "FilterEQ3"], &["GlueCompressor", "Compressor2"], &["StereoGain"]];
const SETTINGS: [&[(&str, &str)]; 3] = [
    &[("1 Filter On A", "On"), ("1 Filter Type A", "High Pass 12dB"), ("1 Frequency A", "25 Hz")],
    &[("Attack", "10"), ("Ratio", "2"), ("Release", "A")],
    &[("Bass Mono", "On"), ("Bass Freq", "120 Hz")],
];
/// How far under the peak the threshold lies: at 2:1, up to 3 dB of reduction.
const UNDER_THE_PEAK_DB: f64 = 6.0;

fn requests(chore: &Move, set: &Set, levels: Option<&Levels>) -> Result<Vec<Request>, Blocked> {
    let track = chore.track(set)?.map_or_else(|| drums(set), Ok)?;
    let (address, present) = (set.address(&track.id), track.devices.seen());
    let is_unread = |device: &&Device| {
        parameters::is_tabled(&device.class)
            && !set.is_saved()
            && device
                .parameters
                .get()
                .is_none_or(|all| all.iter().any(|each| each.details.is_none()))
    };
    let unread: Vec<Need> = present
        .iter()
        .filter(is_unread)
        .map(|device| Need::Parameters(device.id.clone()))
        .collect();
    if !unread.is_empty() {
        return Err(Blocked::Needs(unread));
    }
    let mut requests: Vec<Request> = present
        .iter()
        .map(|device| Request::Remark(format!("{address} has {}", described(device))))
        .collect();
    let doing = |job: usize| {
        // What is inside a kit works on a pad, not on the sum.
        present.iter().filter(|device| device.kind == DeviceKind::AudioEffect).find(|device| {
            device.with_contents().any(|each| EQUIVALENTS[job].contains(&each.class.as_str()))
        })
    };
    let missing: Vec<usize> = (0..CLASSES.len()).filter(|job| doing(*job).is_none()).collect();
    for &job in &missing {
        let mut settings: Vec<(String, String)> = SETTINGS[job]
            .iter()
            .map(|(name, text)| ((*name).to_owned(), (*text).to_owned()))
            .collect();
        let mut remarks = Vec::new();
        if CLASSES[job] == "GlueCompressor" {
            let (db, basis) = threshold(chore, set, track, levels)?;
            settings.push(("Threshold".to_owned(), format!("{db:.1} dB")));
            remarks.push(basis);
        }
        let sound = Native::of_class(CLASSES[job]).expect("the table of natives has it").into();
        let shown: Vec<String> =
            settings.iter().map(|(name, text)| format!("{name} {text}")).collect();
        let carried = Carried { sound, settings, written: None };
        remarks.insert(
            0,
            format!("{}, by model-written convention: {}", carried.sound.name, shown.join(", ")),
        );
        let next = (job + 1..CLASSES.len()).find_map(doing).filter(|device| !device.is_rack());
        let (target, placing) =
            next.map_or((&track.id, None), |device| (&device.id, Some(Placing::Before)));
        requests.push(Request::Load {
            target: target.to_string(),
            what: Loadable::Chain(Gear { devices: vec![carried], remarks }),
            placing,
        });
    }
    requests.extend(missing.is_empty().then(|| {
        Request::Remark(format!(
            "{address} has EQ, compression and a Utility already, so nothing is added"
        ))
    }));
    Ok(requests)
}

/// The outermost drum group, or else the only drum track.
fn drums(set: &Set) -> Result<&Track, Blocked> {
    let all: Vec<&Track> = castings(set)
        .into_iter()
        .filter(|(_, casting)| casting.role == Role::Drums)
        .map(|(track, _)| track)
        .collect();
    let outermost: Vec<&Track> = all
        .iter()
        .copied()
        .filter(|track| {
            !set.groups_above(track).any(|group| all.iter().any(|other| other.id == group.id))
        })
        .collect();
    let groups: Vec<&Track> =
        outermost.iter().copied().filter(|track| track.kind == TrackKind::Group).collect();
    let names = |tracks: &[&Track]| {
        crate::listed(&tracks.iter().map(|track| set.address(&track.id)).collect::<Vec<_>>(), 8)
    };
    let refusal = match (&groups[..], &outermost[..]) {
        ([only], _) | ([], [only]) => return Ok(only),
        ([], []) => Refusal::new(
            Code::NoEvidence,
            "no track plays drums, as far as its content and name show",
        )
        .then("Give the drum group as `target`."),
        ([], several) => Refusal::unsupported(format!(
            "the drums are on tracks that are not grouped: {}",
            names(several)
        ))
        .then("Group them in Live with Cmd-G or Ctrl-G, or give one as `target`."),
        (several, _) => {
            Refusal::new(Code::Ambiguous, format!("several groups hold drums: {}", names(several)))
                .then("Give one as `target`.")
        }
    };
    Err(refusal.into())
}

fn threshold(
    chore: &Move,
    set: &Set,
    track: &Track,
    levels: Option<&Levels>,
) -> Result<(f64, String), Blocked> {
    let fader = VOLUME.position_to_db(track.props.number(property::VOLUME).unwrap_or_default());
    let measured =
        levels.and_then(|levels| Some((levels.peak_of(set, track)? - fader, levels.basis())));
    let (db, basis) = match (chore.decibels()?, measured) {
        (Some(db), _) => (-db.abs(), "the threshold is as asked, and how much it takes off was not measured".to_owned()),
        (None, Some((peak, basis))) => (peak - UNDER_THE_PEAK_DB, format!("the threshold is {UNDER_THE_PEAK_DB} dB under the peak of {peak:.1} dB before the fader ({basis})")),
        (None, None) => (0.0, "no level was measured, so the threshold stays at 0 dB: listen to the group first, or give the threshold as `amount`".to_owned()),
    };
    Ok((db.clamp(-40.0, 0.0), basis))
}

/// With the settings that are not as on a new one.
fn described(device: &Device) -> String {
    let defaults: Vec<(&str, &str)> = parameters::defaults(&device.class).collect();
    let is_usual = |name: &str, label: &str| {
        defaults
            .iter()
            .any(|default| default.0 == name && setwright_plan::shows_alike(default.1, label))
    };
    let changed = parameters::settings(device)
        .filter(|(name, label)| !is_usual(name, label) && !name.ends_with(" B"));
    let mut facts: Vec<String> = changed.map(|(name, label)| format!("{name} {label}")).collect();
    facts.splice(0..0, device.is_off().then(|| "switched off".to_owned()));
    if facts.is_empty() {
        device.name().to_owned()
    } else {
        format!("{}: {}", device.name(), crate::listed(&facts, 10))
    }
}
