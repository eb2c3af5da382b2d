//! Damaged addresses and values are refused with their cause, and whatever is shown reads back.

#[path = "../../../tests/fuzzer/mod.rs"]
mod fuzzer;

use fuzzer::{Fuzzer, assert_explains, run};
use setwright_music::{Beats, Span};
use setwright_set::units::{Quantity, Unit};
use setwright_set::{
    Blocked, Chain, Clip, ClipKind, Device, DeviceKind, Id, Known, Locator, Place, Props, Region,
    Scene, Set, Target, Track, TrackKind, Value, property,
};

const ADDRESSES: &[&str] = &[
    "Bass/scene 2",
    "track 1/bar 3",
    "Bass/3|2.5",
    "bars 9-16",
    "return A",
    "Bass/Kit/Snare/device 1",
    "Bass/device 1/C1",
    "Bass/take 1/bar 9",
    "\"AC/DC\"/\"a \"\"b\"\"\"",
    "selected clip",
    "locator 1",
    "@t1/@s1",
    "main",
];

/// Two tracks with takes, clips and racks, and all else that has an address.
fn set(mut name: impl FnMut(&str) -> String) -> Set {
    let mut props = |usual| Props::default().with(property::NAME, Value::Text(name(usual)));
    let mut set = Set::default();
    for (number, usual) in [(1, "Bass"), (2, "AC/DC")] {
        let id = |kind: &str| Id::new(format!("{kind}{number}"));
        let device = |kind, props| Device {
            props,
            ..Device::new(id(kind), "Eq8", "EQ Eight", DeviceKind::AudioEffect)
        };
        let clip = |kind, place, props| Clip {
            id: id(kind),
            kind: ClipKind::Midi,
            place,
            region: Region::looped(Beats(4.0)),
            props,
            notes: Known::NotRead,
            envelopes: Known::NotRead,
            sample: None,
        };
        let track = |kind, of, props: Props| Track {
            clips: Known::Read(Vec::new()),
            devices: Known::Read(Vec::new()),
            props: props.clone(),
            ..Track::new(id(kind), of, props.name())
        };
        let devices = vec![device("inner", props("Simpler"))];
        let chains = vec![
            Chain { props: props("Snare"), devices, ..Chain::new(id("pad"), Some(38)) },
            Chain { props: props("Kick"), ..Chain::new(id("chain"), Some(36)) },
        ];
        let rack = Device { chains, ..device("rack", props("Kit")) };
        let bar_three = Place::Timeline(Span::new(Beats(8.0), Beats(12.0)));
        set.tracks.push(Track {
            devices: Known::Read(vec![rack, device("eq", props("EQ"))]),
            clips: Known::Read(vec![
                clip("slot", Place::Slot(id("s")), props("a \"b\"")),
                clip("laid", bar_three, props("Riff")),
            ]),
            ..track("t", TrackKind::Midi, props(usual))
        });
        set.takes
            .push(Track { group: Some(id("t")), ..track("k", TrackKind::Take, props("Lane")) });
        set.scenes.push(Scene { id: id("s"), props: props("Verse") });
        set.locators.push(Locator {
            id: id("l"),
            time: Beats(number.into()),
            props: props("Drop"),
        });
    }
    for (id, kind) in [("r", TrackKind::Return), ("m", TrackKind::Main)] {
        set.tracks.push(Track::new(Id::new(id), kind, props("Out").name()));
    }
    set
}

#[track_caller]
fn assert_leads_back(set: &Set, id: &Id) {
    let address = set.address(id);
    assert_eq!(set.resolve_object(&address).map(|it| it.id).as_ref(), Ok(id), "{address}");
}

#[test]
fn an_address_names_something_or_is_refused_with_the_cause() {
    let set = set(str::to_owned);
    let phrases =
        ["address", "there is no", "is called", "fits", "no such thing", "needs", "write"];
    let phrases =
        [&phrases[..], &["outside", "is selected", "has the id", "goes on", "read"]].concat();
    run(
        "addresses",
        1,
        |fuzzer| fuzzer.text(ADDRESSES),
        |text| {
            let target = set.resolve(text);
            match &target {
                Ok(Target::Object(object)) => assert_leads_back(&set, &object.id),
                Ok(Target::Slot { track, scene }) => {
                    assert_eq!(
                        set.resolve(&set.place_address(track, &Place::Slot(scene.clone()))),
                        target
                    );
                }
                Ok(Target::Time { at, .. }) => assert!(at.0.abs() <= Beats::LIMIT.0),
                Ok(Target::Range { span, .. }) => assert!(span.start.before(span.end)),
                Err(blocked) => assert_explains(Blocked::unmet(blocked.clone(), &set), &phrases),
            }
            if let Err(blocked) = set.resolve_object(text) {
                assert_explains(blocked.unmet(&set), &[&phrases[..], &["range of bars"]].concat());
            }
            target.is_ok()
        },
    );
}

#[test]
fn every_object_has_an_address_that_leads_to_it_whatever_the_names() {
    let samples = [ADDRESSES, &["Bass", "1-Bass", "7", "C1", "EQ Eight", "Café", "song"]].concat();
    let names = |fuzzer: &mut Fuzzer| {
        // So few that they clash.
        let pool = [fuzzer.text(&samples), fuzzer.text(&samples), fuzzer.pick(&samples).into()];
        (0..26).map(|_| (fuzzer.below(2) == 0).then(|| fuzzer.pick(&pool))).collect::<Vec<_>>()
    };
    run("names", 8, names, |names| {
        let mut names = names.iter().cloned();
        let set = set(|usual| names.next().unwrap().unwrap_or(usual.into()));
        let kinds = ["t", "k", "s", "l", "slot", "laid", "rack", "eq", "pad", "chain", "inner"];
        for id in kinds.map(|kind| format!("{kind}2")).into_iter().chain(["r".into(), "m".into()]) {
            assert_leads_back(&set, &Id::new(id));
        }
        true
    });
}

const VALUES: &[&str] = &[
    "-6 dB", "-inf", "25L", "C", "10B", "40%", "+2 st", "1.2 kHz", "0,5 s", "300 ms", "4:1",
    "1/16t", "120 bpm", "on", "7", "Eb", "F#-1", "Dorian", "#FF3636", "2 bars",
];

fn check_value(unit: Unit, text: &str) -> bool {
    let phrases = ["the value must be", "limit is", "control character", "cannot be"];
    let Ok(value) = unit.parse(text).map_err(|error| assert_explains(error, &phrases)) else {
        return false;
    };
    let shown = unit.format(&value);
    assert!(!shown.contains(char::is_control), "{shown:?}");
    assert!(value.number().is_none_or(f64::is_finite));
    assert_eq!(unit.parse(&shown).map(|again| unit.format(&again)), Ok(shown));
    true
}

#[test]
fn a_value_of_any_unit_reads_back_as_it_is_shown() {
    let mut units: Vec<Unit> = property::ALL.iter().map(|property| property.unit).collect();
    units.push(Unit::Send);
    let make =
        |fuzzer: &mut Fuzzer| (fuzzer.pick(&units), fuzzer.text(VALUES), fuzzer.text(VALUES));
    run("values", 1, make, |(unit, text, by)| {
        assert!(Quantity::parse(text).is_none_or(|it| !it.number.is_nan()));
        match unit.shift(&unit.parse(text).unwrap_or(Value::Float(0.5)), by) {
            Ok(to) => assert!(check_value(*unit, &unit.format(&to)), "{to:?}"),
            Err(error) => assert_explains(error, &["the value must be", "give a value"]),
        }
        check_value(*unit, text)
    });
}

#[test]
fn a_list_reads_back_as_it_is_shown() {
    let samples = [
        (Unit::WarpMarkers, "beat 1 = 0 s; beat 9 = 3.9 s\nbeat 17 = 8000 ms"),
        (Unit::Slices, "0 s; 0.25 s, 610 ms"),
        (Unit::Matrix, "LFO 1 > Osc 1 Pos = 40%; Velocity -> Amp = -12.5"),
    ];
    let make = |fuzzer: &mut Fuzzer| {
        let (unit, sample) = fuzzer.pick(&samples);
        (unit, fuzzer.text(&[sample]))
    };
    run("lists", 1, make, |(unit, text)| check_value(*unit, text));
}

#[test]
fn a_device_that_is_called_like_a_take_lane_goes_by_its_number() {
    let set = set(|usual| if usual == "Lane" { "EQ" } else { usual }.into());
    assert_eq!(set.address(&Id::new("eq1")), "Bass/device 2");
}

#[test]
fn a_device_too_deep_for_an_address_goes_by_its_id() {
    let mut set = set(str::to_owned);
    let racks = &mut set.tracks[0].devices.seen_mut()[0];
    for level in 0..20 {
        let mut chain = Chain::new(Id::new(format!("c{level}")), None);
        chain.props.set(property::NAME, Value::Text("x".repeat(100)));
        chain.devices.push(racks.clone());
        (racks.id, racks.chains) = (Id::new(format!("d{level}")), vec![chain]);
    }
    assert_eq!(set.address(&Id::new("inner1")), "@inner1");
}

#[test]
fn any_number_of_number_signs_pads_a_tracks_number() {
    for signs in [1, 3, 70_000] {
        let mut set = set(|_| "#".repeat(signs) + " Bass");
        set.derive_shown_names();
        assert_eq!(set.tracks[1].name, "0".repeat(signs - 1) + "2 Bass");
    }
}
