//! Why a track is not heard: each cause along the signal path, and its innocent look-alike.

use setwright_critic::{Kind, Options, audit, audit_track, mentioned, put_first};
use setwright_set::property::{self, MUTE, SOLO, VOLUME};
use setwright_set::*;

use crate::build::*;

const ON: Value = Value::Bool(true);
const ZERO: Value = Value::Float(0.0);

/// "Pad" in the group "Music", beside "Drums" and the audio track "Bus".
fn pad_after(change: impl Fn(&mut Set)) -> Option<(String, Vec<String>)> {
    let pad = midi("Pad", "1|1 [C3 G3] 1bar", &[(0.0, 4.0)]);
    let pad = Track { group: Some(id("Music")), output: Known::Read(Routing::Group), ..pad };
    let tracks = vec![
        track("Music", TrackKind::Group),
        pad,
        kit("Drums", &[(0.0, 4.0)]),
        track("Bus", TrackKind::Audio),
    ];
    let mut set = set(tracks);
    change(&mut set);
    let finding = found(&set, Kind::SilentTrack).into_iter().find(|found| found.target == "Pad")?;
    Some((finding.evidence.clone(), requests(&finding)))
}

#[track_caller]
fn check(change: impl Fn(&mut Set), cause: &str, fixes: &[&str]) {
    let (evidence, requests) = pad_after(change).expect("the pad is silent");
    assert!(evidence.contains(cause), "{evidence}");
    assert_eq!(requests, fixes);
}

#[track_caller]
fn check_heard(change: impl Fn(&mut Set)) {
    assert_eq!(pad_after(change), None);
}

fn put(set: &mut Set, track: &str, property: &Property, value: Value) {
    edit(set, track).props.set(property, value);
}

fn clip(set: &mut Set) -> &mut Clip {
    &mut edit(set, "Pad").clips.seen_mut()[0]
}

fn devices(set: &mut Set) -> &mut Vec<Device> {
    edit(set, "Pad").devices.get_mut().unwrap()
}

fn route(set: &mut Set, track: &str, to: Routing) {
    edit(set, track).output = Known::Read(to);
}

#[test]
fn clips_and_notes() {
    check_heard(|_| {});
    check(
        |set| clip(set).props.set(property::CLIP_MUTE, ON),
        "deactivated",
        &["Pad/bar 1 mute=off"],
    );
    let mute_notes =
        |set: &mut Set| clip(set).notes.seen_mut().iter_mut().for_each(|note| note.muted = true);
    check(mute_notes, "all 2 notes are muted", &["Pad/bar 1 notes=1|1 [C3 G3] 1bar"]);
    check_heard(|set| clip(set).notes.seen_mut()[0].muted = true);
    check(
        |set| clip(set).notes.seen_mut().iter_mut().for_each(|note| note.start.0 = 8.0),
        "outside",
        &[],
    );
    check(|set| *devices(set) = kit("Pad", &[]).devices.seen().to_vec(), "no note hits a pad", &[]);
}

#[test]
fn instruments_and_racks() {
    check(|set| devices(set).clear(), "no instrument", &[]);
    check_heard(|set| {
        devices(set).clear();
        route(set, "Pad", Routing::Track(id("Drums")));
    });
    check(
        |set| devices(set)[0].props.set(property::DEVICE_ON, ZERO),
        "is off",
        &["Pad/Wavetable on=on"],
    );
    let rack = |set: &mut Set, muted: &[bool]| {
        let chain = |(index, muted): (usize, &bool)| Chain {
            id: id(&format!("chain {index}")),
            props: named("Layer").with(MUTE, Value::Bool(*muted)),
            pad: None,
            is_return: false,
            devices: Vec::new(),
        };
        let chains = muted.iter().enumerate().map(chain).collect();
        *devices(set) = vec![Device { chains, ..device("Pad", "InstrumentGroupDevice", "Rack") }];
    };
    check(|set| rack(set, &[true]), "is muted", &["Pad/Rack/Layer mute=off"]);
    check_heard(|set| rack(set, &[true, false]));
}

#[test]
fn a_closed_filter() {
    let filter = |set: &mut Set, kind: &str, automated: bool| {
        let parameter = |(name, label): (&str, &str)| {
            let details = ParameterDetails {
                label: Some(label.into()),
                enabled: true,
                automated,
                ..Default::default()
            };
            Parameter { name: name.into(), value: 0.0, details: Some(details) }
        };
        let parameters =
            Known::Read([("Filter Type", kind), ("Frequency", "26.0 Hz")].map(parameter).to_vec());
        let filter = device("Pad", "AutoFilter", "Auto Filter");
        devices(set).push(Device { kind: DeviceKind::AudioEffect, parameters, ..filter });
    };
    check(
        |set| filter(set, "Lowpass", false),
        "closed, at 26.0 Hz",
        &["Pad/Auto Filter Frequency=18 kHz"],
    );
    check_heard(|set| filter(set, "Highpass", false));
    check_heard(|set| filter(set, "Lowpass", true));
}

#[test]
fn faders_and_mutes() {
    check(|set| put(set, "Pad", VOLUME, ZERO), "its fader is at -inf dB", &["Pad volume=-6 dB"]);
    check(|set| put(set, "Music", VOLUME, ZERO), "its group Music", &["Music volume=0 dB"]);
    check(|set| put(set, "Main", VOLUME, ZERO), "the main fader", &["main volume=0 dB"]);
    check_heard(|set| {
        put(set, "Pad", VOLUME, ZERO);
        put(set, "Pad", property::VOLUME_AUTOMATION, Value::Int(1));
    });
    let both =
        |set: &mut Set| ["Pad", "Music"].into_iter().for_each(|name| put(set, name, MUTE, ON));
    check(
        both,
        "the track is muted; its group Music is muted",
        &["Pad mute=off", "Music mute=off"],
    );
    let trigger = |set: &mut Set| {
        put(set, "Pad", MUTE, ON);
        edit(set, "Drums").devices.seen_mut()[0].sidechain = Some(id("Pad"));
    };
    check(trigger, "likely meant: it feeds Drums", &[]);
}

#[test]
fn solos() {
    check(|set| put(set, "Drums", SOLO, ON), "another solo is on: Drums", &["Drums solo=off"]);
    check_heard(|set| put(set, "Music", SOLO, ON));
    check_heard(|set| ["Pad", "Drums"].into_iter().for_each(|name| put(set, name, SOLO, ON)));
}

#[test]
fn routing() {
    check(
        |set| route(set, "Music", Routing::Nowhere),
        "Music goes nowhere",
        &["Music output=main"],
    );
    check_heard(|set| {
        route(set, "Pad", Routing::Nowhere);
        edit(set, "Pad").sends = Known::Read(vec![Send { to: id("Reverb"), level: 0.8 }]);
    });
    let to_bus = |set: &mut Set, monitoring| {
        route(set, "Pad", Routing::Track(id("Bus")));
        put(set, "Bus", property::MONITORING, Value::Int(monitoring));
    };
    check(|set| to_bus(set, 2), "whose Monitor is off", &["Bus monitoring=in"]);
    check_heard(|set| to_bus(set, 0));
    check(
        |set| put(set, "Pad", property::MONITORING, Value::Int(0)),
        "Monitor is In",
        &["Pad monitoring=auto"],
    );
    let feedback = |set: &mut Set| {
        to_bus(set, 0);
        route(set, "Bus", Routing::Track(id("Music")));
        route(set, "Music", Routing::Track(id("Bus")));
        put(set, "Music", MUTE, ON);
    };
    check(feedback, "Music is muted", &["Music mute=off"]);
}

#[test]
fn session_override() {
    for (property, value) in
        [(property::TRACK_OVERRIDE, ON), (property::PLAYING_SLOT, Value::Int(0))]
    {
        let launch = |set: &mut Set| {
            set.props.set(property::SESSION_OVERRIDE, ON);
            put(set, "Pad", property, value.clone());
        };
        check(launch, "Session override", &[]);
    }
    check_heard(|set| set.props.set(property::SESSION_OVERRIDE, ON));
}

#[test]
fn one_solo_among_sixty_tracks_is_one_finding_that_each_track_can_still_ask_for() {
    let mut set =
        set((1..=60).map(|number| midi(&format!("Part {number}"), TUNE, &[(0.0, 4.0)])).collect());
    put(&mut set, "Part 1", SOLO, ON);
    let findings = found(&set, Kind::SilentTrack);
    assert_eq!((findings.len(), findings[0].tracks.len()), (1, 59));
    assert_eq!(requests(&findings[0]), ["Part 1 solo=off"]);
    assert_eq!(
        audit_track(&set, &Options::default(), &id("Part 40")).findings[0].target,
        "Part 40"
    );
}

#[test]
fn a_solo_is_one_finding_and_the_track_that_was_asked_about_comes_first() {
    let names = ["Noise", "Kit", "Keys", "Lead", "Horns", "Warm Pad", "Bass"];
    let mut set = set(names.map(|name| midi(name, TUNE, &[(0.0, 4.0)])).to_vec());
    put(&mut set, "Bass", SOLO, ON);
    put(&mut set, "Noise", MUTE, ON);
    let named = mentioned(&set, "why can't I hear the pad?");
    let mut findings =
        audit(&set, &Options { named: named.clone(), ..Options::default() }).findings;
    put_first(&set, &named, &mut findings);
    let found: Vec<_> = findings.iter().map(|it| (it.target.as_str(), it.tracks.len())).collect();
    assert_eq!(found, [("Warm Pad", 1), ("song", 4), ("Noise", 1)]);
}
