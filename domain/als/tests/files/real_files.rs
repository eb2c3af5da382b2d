//! Files that Live itself saved, and real MIDI files, against figures computed by other tools.

use std::path::PathBuf;

use serde_json::{Map, Value};
use setwright_als::{Document, read, summarize};
use setwright_set::{DeviceKind, Id, Routing, SampleBase, TrackKind, property};

use crate::made_up::assert_sound;

pub fn bytes(name: &str) -> Vec<u8> {
    let beside_the_repository = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
    let shared = std::env::var_os("SETWRIGHT_SHARED").unwrap_or(beside_the_repository.into());
    let path = PathBuf::from(shared).join("files").join(name);
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn open(name: &str) -> Document {
    read(&bytes(name)).unwrap()
}

#[test]
#[ignore = "needs the shared files"]
fn every_file_gives_the_expected_summary_and_a_sound_set() {
    let expected: Map<String, Value> = serde_json::from_slice(&bytes("expected.json")).unwrap();
    assert!(expected.len() >= 70);
    for (name, expected) in expected {
        let document = open(&name);
        assert_eq!(summarize(&bytes(&name)).unwrap(), document.summary(), "{name}");
        let mut found = serde_json::to_value(document.summary()).unwrap();
        found.as_object_mut().unwrap().remove("warnings").unwrap();
        assert_eq!(found, expected, "{name}");
        assert_eq!(document.is_set(), expected["type"] == "set", "{name}");
        assert!(document.warnings.is_empty() || expected["format"] == 2, "{name}");
        assert_sound(&document.set);
        if document.is_set() {
            let notes: usize = document.set.clips().map(|(_, clip)| clip.notes.seen().len()).sum();
            assert_eq!(notes, expected["total_notes"], "{name}");
            assert_eq!(document.set.tracks.last().unwrap().kind, TrackKind::Main, "{name}");
            for track in &document.set.tracks {
                let is_read = track.sends.is_read() && track.input.is_read();
                assert!(is_read && track.output.is_read() && track.clips.is_read(), "{name}");
            }
        }
    }
}

#[test]
#[ignore = "needs the shared files"]
fn a_real_song_has_its_mixer_routing_scale_and_racks() {
    let set = open("sets/l12-broom-bap.als").set;
    assert_eq!(set.props.number(property::ROOT), Some(11.0));
    assert_eq!(set.props.text(property::SCALE_NAME), Some("Minor"));
    let drums = set.track(&Id::new("t16")).unwrap();
    assert_eq!(drums.props.name(), "#-SFHH_90_-_Soul_Beat_04");
    assert_eq!(drums.group, Some(Id::new("t17")));
    assert_eq!(drums.output.get(), Some(&Routing::Group));
    assert!((drums.props.number(property::VOLUME).unwrap() - 0.7575).abs() < 1e-4);
    assert_eq!(drums.sends.seen().len(), 4);
    let pad = &drums.devices.seen()[0].chains[0];
    assert_eq!((pad.pad, pad.props.name()), (Some(36), "Slice 1"));
    let sidechain = set.returns().last().unwrap();
    assert_eq!(sidechain.props.name(), "Sidechain");
    assert!(sidechain.props.is(property::MUTE));
    assert!(set.devices().any(|(_, device)| device.sidechain.is_some()));
}

#[test]
#[ignore = "needs the shared files"]
fn plug_ins_are_told_apart_as_instruments_and_effects() {
    let set = open("sets/l9-devices.als").set;
    let plugins = set.devices().filter(|(_, device)| device.plugin.is_some());
    let kinds: Vec<_> = plugins.map(|(_, device)| (device.props.name(), device.kind)).collect();
    let (instrument, effect) = (DeviceKind::Instrument, DeviceKind::AudioEffect);
    assert_eq!(
        kinds,
        [("FM8", instrument), ("Combo", effect), ("Massive", instrument), ("Driver", effect)]
    );
}

#[test]
#[ignore = "needs the shared files"]
fn an_old_macos_sample_has_its_full_path() {
    let set = open("sets/l9-hi.als").set;
    let sample = set.devices().find_map(|(_, device)| device.samples.first()).unwrap();
    assert!(sample.path.starts_with("/Users/"));
    assert!(sample.path.ends_with("/hi Project/Samples/Imported/Kick-LD.aif"));
    assert_eq!(sample.relative, Some((SampleBase::Project, "Samples/Imported/Kick-LD.aif".into())));
}

#[test]
#[ignore = "needs the shared files"]
fn an_unnamed_pad_takes_the_name_of_its_sample() {
    let set = open("presets/l10-drums-snare.adg").set;
    let pad = &set.tracks[0].devices.seen()[0].chains[0];
    assert_eq!(pad.props.name(), "LUSH_clap_slappy");
    assert_eq!(pad.props.flag(property::MUTE), Some(false));
}

#[test]
#[ignore = "needs the shared files"]
fn a_report_counts_bars_through_meter_changes() {
    let report = open("sets/l9-agnosie-win.als").summary().to_string();
    assert!(report.contains("4/4 at bar 1, 6/4 at bar 18, 4/4 at bar 22"), "{report}");
    assert!(report.contains("Chorus 1 at bar 56"), "{report}");
}
