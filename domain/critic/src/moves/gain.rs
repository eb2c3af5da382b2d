//! `gain_stage`: every source by one amount. Groups, buses and returns follow by themselves.

use setwright_music::trimmed_decimal;
use setwright_plan::Request;
use setwright_set::units::fader::{FLOOR_DB, SEND, VOLUME};
use setwright_set::{Automated, Blocked, Set, Track, TrackKind, property, return_letter, saved};

use super::{Chore, Levels, Move, naming};
use crate::part::instrument;
use crate::wiring::{Wiring, source};

pub const CHORE: Chore = Chore {
    name: "gain_stage",
    does: "all sources down by `amount`, balance kept",
    takes_range: false,
    uses_levels: true,
    loads: &[],
    requests,
};

/// Where the mix should peak, and the trim when nobody has listened: the headroom that mix
/// engineers usually ask for.
const HEADROOM_DB: f64 = -6.0;
const LEVEL_DEPENDENT: [&str; 10] = [
    "Compressor2",
    "GlueCompressor",
    "Limiter",
    "MultibandDynamics",
    "Gate",
    "Saturator",
    "DrumBuss",
    "Overdrive",
    "Roar",
    "Tube",
];
const MONITORING_IN: f64 = 0.0;

fn requests(chore: &Move, set: &Set, levels: Option<&Levels>) -> Result<Vec<Request>, Blocked> {
    let (wiring, is_covered, target) = (Wiring::new(set), chore.covering(set)?, chore.track(set)?);
    let (db, basis) = amount(chore, set, levels, target)?;
    let sounds = |track: &Track| track.kind == TrackKind::Audio || instrument(track).is_some();
    let is_bus = |track: &Track| {
        let is_monitoring = track.props.number(property::MONITORING) == Some(MONITORING_IN);
        track.kind == TrackKind::Audio
            && wiring.is_fed(track)
            && (is_monitoring || track.clips.seen().is_empty())
    };
    let is_source = |track: &Track| sounds(track) && !is_bus(track);
    let is_pre = |track: &Track| set.has_member(&track.id, saved::PRE_FADER);
    // What a group or a bus sends is lower already, even before its fader.
    let hears_only_sources =
        |to: &Track| set.tracks.iter().filter(|track| feeds(set, track, to)).all(is_source);
    let is_trimmed = |track: &Track| match target {
        Some(target) if target.kind != TrackKind::Group => target.id == track.id,
        Some(_) => is_source(track) && is_covered(track),
        None => is_source(track) || is_pre(track) && hears_only_sources(track),
    };
    let (trimmed, others): (Vec<&Track>, Vec<&Track>) =
        set.tracks.iter().partition(|track| is_trimmed(track));
    let mut requests = vec![Request::Remark(format!(
        "{} by {} dB: {basis}",
        crate::counted(trimmed.len(), "track"),
        trimmed_decimal(db, 1)
    ))];
    requests.extend(trimmed.iter().map(|track| Request::Trim { track: track.id.clone(), db }));
    for (index, to) in set.returns().enumerate().filter(|(_, to)| is_pre(to) && !is_trimmed(to)) {
        requests.extend(trimmed_sends(set, &trimmed, to, index, db));
    }

    let follows =
        |track: &&Track| is_covered(track) && (!track.kind.holds_clips() || is_bus(track));
    let following: Vec<&Track> = others.into_iter().filter(follows).collect();
    requests.extend(things_to_check(set, levels, &trimmed, &following));
    if !set.is_saved() && set.returns().next().is_some() {
        requests.push(Request::Remark("Live's API does not show whether a return is set to Pre; lower any that is by the same amount".to_owned()));
    }
    Ok(requests)
}

/// A return that is set to Pre does not follow the faders, so the sends to it move instead.
fn trimmed_sends(set: &Set, trimmed: &[&Track], to: &Track, index: usize, db: f64) -> Vec<Request> {
    let name = format!("send {}", return_letter(index));
    let feeding = trimmed.iter().copied().filter(|track| feeds(set, track, to));
    let (automated, steady): (Vec<_>, Vec<_>) = feeding.partition(|it| has_lane(set, it, to));
    let moved = steady.iter().map(|track| {
        let level = SEND.position_to_db(track.send_level(&to.id).unwrap_or_default()) + db;
        Request::set_to(
            track.id.to_string(),
            &name,
            format!("{:.2} dB", level.clamp(FLOOR_DB, 0.0)),
        )
    });
    let lead = format!("{name} is Pre and automated here, so move its lane by the same amount");
    moved.chain(naming(set, &lead, automated.into_iter())).collect()
}

fn things_to_check(
    set: &Set,
    levels: Option<&Levels>,
    trimmed: &[&Track],
    following: &[&Track],
) -> Vec<Request> {
    let reacts = |track: &&Track| {
        track.all_devices().any(|device| {
            !device.is_off()
                && (device.is_plugin() || LEVEL_DEPENDENT.contains(&device.class.as_str()))
        })
    };
    let is_hot = |track: &&Track| {
        let fader = VOLUME.position_to_db(track.props.number(property::VOLUME).unwrap_or_default());
        levels.and_then(|levels| levels.peak_of(set, track)).is_some_and(|peak| peak - fader > 0.0)
    };
    let has_envelopes = |track: &&Track| {
        track
            .clips
            .seen()
            .iter()
            .any(|clip| clip.span().is_none() && clip.props.is(property::HAS_ENVELOPES))
    };
    let remarks = [
        naming(
            set,
            "left as they are, since what feeds them moves",
            following.iter().copied().filter(|track| track.kind != TrackKind::Main),
        ),
        naming(
            set,
            "check the dynamics and plug-ins here, which now get another level",
            following.iter().copied().filter(reacts),
        ),
        naming(
            set,
            "check these, which take another track as input and follow only if that is Post Mixer",
            following.iter().copied().filter(|track| source(track).is_some()),
        ),
        naming(
            set,
            "Session clips here have envelopes, and any on the fader were not moved",
            trimmed.iter().copied().filter(has_envelopes),
        ),
        naming(
            set,
            "measured above 0 dB before their faders, so lower them in their devices",
            trimmed.iter().copied().filter(is_hot),
        ),
    ];
    remarks.into_iter().flatten().collect()
}

fn feeds(set: &Set, track: &Track, to: &Track) -> bool {
    track.send_level(&to.id) > Some(0.0) || has_lane(set, track, to)
}

fn has_lane(set: &Set, track: &Track, to: &Track) -> bool {
    set.whole_lane(&track.id, &Automated::Send(to.id.clone())).is_some()
}

/// Only a plus sign raises: "6 dB" of gain staging is headroom.
fn amount(
    chore: &Move,
    set: &Set,
    levels: Option<&Levels>,
    target: Option<&Track>,
) -> Result<(f64, String), Blocked> {
    let measured = levels
        .and_then(|levels| Some((levels.peak_of(set, target.or(set.main())?)?, levels.basis())));
    let raises = chore.amount.as_ref().is_some_and(|amount| amount.trim_start().starts_with('+'));
    let asked = chore.decibels()?.map(|db| if raises { db } else { -db.abs() });
    let db = asked.or(measured
        .as_ref()
        .map(|(peak, _)| ((HEADROOM_DB - peak).min(0.0) * 10.0).floor() / 10.0));
    Ok(match (db, measured) {
        (Some(db), Some((peak, basis))) => (db, format!("the peak was {peak:.1} dBTP ({basis}), and should now be near {:.1}", peak + db)),
        (Some(db), None) => (db, "as asked; no level was measured".to_owned()),
        (None, _) => (HEADROOM_DB, "a convention, since no level was measured; after a listen to the loudest bars it aims at a peak of -6 dBTP".to_owned()),
    })
}
