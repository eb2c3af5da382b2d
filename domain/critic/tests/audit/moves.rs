//! The mix chores.

use setwright_critic::moves::Move;
use setwright_plan::{Amount, Request};
use setwright_set::units::fader::SEND;
use setwright_set::*;

use crate::build::*;

fn asked(name: &str, set: &Set) -> Vec<Request> {
    Move { name: name.to_owned(), ..Move::default() }.requests(set, None).unwrap()
}

#[test]
fn what_reaches_a_pre_return_is_lowered_once() {
    let lowered = |feeders: &[&str]| {
        let mut set = set(vec![
            track("Bus", TrackKind::Group),
            Track { group: Some(id("Bus")), ..midi("Keys", CHORDS, &[]) },
            track("Hall", TrackKind::Return),
        ]);
        set.automation = Known::Read(Vec::new());
        set.members.insert(id("Hall"), [(saved::PRE_FADER.to_owned(), Value::Bool(true))].into());
        for name in feeders {
            let send = Send { to: id("Hall"), level: SEND.db_to_position(-10.0) };
            edit(&mut set, name).sends = Known::Read(vec![send]);
        }
        let line = |request| match request {
            Request::Trim { track, .. } => Some(track.as_str().to_owned()),
            Request::Set { name, amount: Amount::To(value), .. } => Some(format!("{name} {value}")),
            _ => None,
        };
        asked("gain_stage", &set).into_iter().filter_map(line).collect::<Vec<_>>()
    };
    assert_eq!(lowered(&["Keys"]), ["keys", "hall"]);
    assert_eq!(lowered(&["Bus"]), ["keys"]);
    assert_eq!(lowered(&["Keys", "Bus"]), ["keys", "send A -16.00 dB"]);
}

#[test]
fn an_effect_on_a_pad_is_no_buss_processing() {
    let mut drums = kit("Drums", &[(0.0, 16.0)]);
    let eq = Device { kind: DeviceKind::AudioEffect, ..device("Kick", "Eq8", "EQ Eight") };
    drums.devices.seen_mut()[0].chains[0].devices.push(eq);
    let requests = asked("drum_buss", &set(vec![drums]));
    assert_eq!(requests.iter().filter(|each| matches!(each, Request::Load { .. })).count(), 3);
}

#[test]
fn tidy_asks_about_an_instrument_that_has_no_clips() {
    let requests =
        asked("tidy", &set(vec![midi("Zork", TUNE, &[]), track("Yarl", TrackKind::Audio)]));
    let text = format!("{requests:?}");
    assert!(text.contains("what Zork is") && !text.contains("Yarl"), "{text}");
}

#[test]
fn tidy_names_a_track_that_is_called_after_a_file_by_its_role() {
    let sampled = |name: &str, file: &str| audio(name, &format!("{file}.wav"), &[(0.0, 4.0)]);
    let mut set = set(vec![
        sampled("#-KIT6_100_piano_chords_Bmin", "KIT6_100_piano_chords_Bmin"),
        sampled("rhh_drum_loop_90", "rhh_drum_loop_90"),
        Track { id: id("twin"), ..sampled("rhh_drum_loop_90", "rhh_drum_loop_90") },
        sampled("4 my_crash", "DBM_CRASH_03"),
    ]);
    set.derive_shown_names();
    let told = |request| match request {
        Request::Set { name, amount: Amount::To(value), .. } if name == "name" => Some(value),
        Request::Remark(text) => {
            Some(text.strip_prefix("still numbered")?.rsplit(": ").next()?.into())
        }
        _ => None,
    };
    let told: Vec<String> = asked("tidy", &set).into_iter().filter_map(told).collect();
    assert_eq!(told, ["Chords Piano", "Drums", "Drums 2", "4 my_crash"]);
}
