//! Made-up sets and presets, for the versions and features that the real files lack.

use serde_json::json;
use setwright_music::{Beats, Meter, Span};
use setwright_set::{
    ClipKind, DeviceKind, Id, Place, Region, Routing, Sample, SampleBase, Value, property,
};

use crate::made_up::*;

fn span(start: f64, end: f64) -> Span {
    Span::new(Beats(start), Beats(end))
}

fn set_playing(tag: &str, sequencer: &str) -> String {
    set(&track(tag, 1, "Part", TrackParts { sequencer, ..TrackParts::default() }))
}

#[test]
fn the_report_is_in_bars_and_decibels() {
    let lines = [
        "Set, saved by Ableton Live 12.3",
        "120 BPM, 4/4, Arrangement of 2 bars, 1 scene, 2 notes",
        "",
        "Bus                              group      0 dB",
        "  Trommeln & Bäss                midi       0 dB  1 Session clip, 1 Arrangement clip, 2 notes; Drum Rack",
        "Main                             main       0 dB",
        "",
        "Samples: Kick.wav",
    ];
    assert_eq!(read(&song()).summary().to_string(), lines.join("\n"));
}

#[test]
fn the_way_the_text_is_written_makes_no_difference() {
    let clean = song();
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (first, second) = clean.as_bytes().split_at(500);
    let variants: [Vec<u8>; 11] = [
        gzip(clean.as_bytes()),
        [gzip(first), gzip(second)].concat(),
        utf16,
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "").into(),
        clean.replace('\n', "\n  <!-- <MidiTrack> -->\n\t").into(),
        clean.replace('"', "'").into(),
        clean.replace("Value=", "Other=\"a > b\"\n Value = ").into(),
        clean.replace(r#"Time="0" Duration="1""#, r#"Duration="1" Time="0""#).into(),
        clean.replace('ä', "&#xE4;").replace("\"5\" />", "\"5\"></Color>").into(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        let document = setwright_als::read(variant).unwrap();
        assert_eq!(document.set, read(&clean).set, "variant {index}");
        assert_eq!(document.warnings, [""; 0], "variant {index}");
    }
}

#[test]
fn master_and_main_tracks_give_the_same_tempo() {
    for xml in [set(""), set("").replace("MainTrack", "MasterTrack")] {
        assert_eq!(read(&xml).set.props.number(property::TEMPO), Some(120.0));
    }
}

#[test]
fn live_8_keeps_values_in_automation_and_names_as_typed() {
    let parameter = |name: &str, value: &str| {
        let event = format!("<FloatEvent Time=\"-63072000\" Value=\"{value}\" />");
        nest(&format!("{name}/ArrangerAutomation/Events"), &event)
    };
    let mixer = nest("Mixer", &(parameter("Volume", "0.5") + &parameter("Speaker", "false")));
    let chain = nest("DeviceChain", &(mixer + "<MainSequencer />"));
    let named = |name| nest("AudioTrack", &(values(&format!("Name/UserName={name}")) + &chain));
    let song =
        parameter("Volume", "1") + &parameter("Tempo", "97") + &parameter("TimeSignature", "302");
    let master = nest("Mixer", &song) + &nest("DeviceChain/Devices", "<Limiter />");
    let content = nest("Tracks", &(named("Voice") + &named("")))
        + &nest("MasterTrack/MasterChain", &master)
        + &values("SceneNames/Scene=One");
    let document =
        read(&format!("<Ableton MajorVersion=\"4\">{}</Ableton>", nest("LiveSet", &content)));

    let summary = json(&document);
    assert_eq!(summary["warnings"], json!([]));
    assert_eq!(summary["creator"], json!(null));
    assert_eq!((&summary["tempo"], &summary["time_signature"]), (&json!(97), &json!([6, 8])));
    assert_eq!((&summary["tempo_events"], &summary["scenes"]), (&json!([]), &json!(["One"])));
    assert_eq!(summary["main"]["devices"], json!(["Limiter"]));
    let voice = &summary["tracks"][0];
    assert_eq!((&voice["volume_db"], &voice["mute"]), (&json!(-6.02), &json!(true)));
    let names: Vec<_> = document.set.tracks.iter().map(|track| track.name.as_str()).collect();
    assert_eq!(names, ["Voice", "2-Audio", "Master"]);
}

#[test]
fn a_live_clip_is_a_set_with_one_session_clip() {
    let document = read(&set_playing("MidiTrack", &slot(&clip("MidiClip", 0.0, 4.0, ""))));
    assert!(document.is_set());
    let clip = document.set.clips().next().unwrap().1;
    assert_eq!(clip.place, Place::Slot(document.set.scenes[0].id.clone()));
}

#[test]
fn frozen_audio_and_takes_are_counted_apart_and_are_not_clips() {
    let audio = |path| clip("AudioClip", 0.0, 16.0, &sample(path));
    let rendered = slot(&audio("/Freeze 1.wav")) + &audio_timeline(&audio("/Freeze 2.wav"));
    let takes = nest("TakeLanes/TakeLanes/TakeLane/ClipAutomation/Events", &audio("/Take.wav"));
    let parts = TrackParts {
        own: &(values("Freeze=true") + &takes),
        chain: &nest("FreezeSequencer", &rendered),
        sequencer: &audio_timeline(&clip("AudioClip", 0.0, 8.0, &sample("C:/Voice.wav"))),
        ..TrackParts::default()
    };
    let document = read(&set(&track("AudioTrack", 1, "Voice", parts)));
    assert_eq!(document.set.clips().count(), 1);
    assert!(document.set.tracks[0].props.is(property::FROZEN));
    let summary = json(&document);
    let voice = &summary["tracks"][0];
    assert_eq!((&voice["freeze_clips"], &voice["take_lane_clips"]), (&json!(2), &json!(1)));
    assert_eq!(summary["arrangement_end"], 8);
    assert_eq!(summary["samples"], json!(["Take.wav", "Voice.wav"]));
    assert_eq!(summary["freeze_samples"], json!(["Freeze 1.wav", "Freeze 2.wav"]));
}

#[test]
fn notes_of_every_version_get_their_defaults() {
    let played = notes(
        60,
        &[
            r#"Time="2" Duration="1" Velocity="80" OffVelocity="64" NoteId="3""#,
            r#"Time="0" Duration="1" Velocity="70" OffVelocity="9" IsEnabled="false" NoteId="1""#,
            r#"Time="1" Duration="1" Velocity="60" VelocityDeviation="-5" Probability="0.5""#,
        ],
    );
    let set = read(&set_playing("MidiTrack", &slot(&clip("MidiClip", 0.0, 4.0, &played)))).set;
    let notes = set.clips().next().unwrap().1.notes.seen().iter();
    let found: Vec<_> = notes.map(|n| (n.velocity, n.deviation, n.probability, n.muted)).collect();
    assert_eq!(found, [(70.0, 0.0, 1.0, true), (60.0, -5.0, 0.5, false), (80.0, 0.0, 1.0, false)]);
}

#[test]
fn a_looped_clip_starts_relative_to_its_loop_and_unwarped_audio_never_loops() {
    let looped = values("LoopStart=4; LoopEnd=8; StartRelative=-1; LoopOn=true; OutMarker=12");
    let first_clip = |extra: &str| {
        let clip = clip("AudioClip", 0.0, 32.0, &(nest("Loop", &looped) + &values(extra)));
        let set = read(&set_playing("AudioTrack", &audio_timeline(&clip))).set;
        set.clips().map(|(_, clip)| (clip.kind, clip.region)).next().unwrap()
    };
    let (body, markers) = (span(4.0, 8.0), span(3.0, 12.0));
    assert_eq!(first_clip("IsWarped=true").1, Region { looping: true, body, markers });
    assert_eq!(first_clip("IsWarped=false"), (ClipKind::UnwarpedAudio, Region::once(body)));
}

#[test]
fn tempo_and_meter_changes_are_found_through_their_envelopes() {
    let envelope = |target: u32, points: [(i32, u32); 2]| {
        let events = points.map(|(time, value)| format!("<E Time=\"{time}\" Value=\"{value}\" />"));
        let target = values(&format!("EnvelopeTarget/PointeeId={target}"));
        nest("AutomationEnvelope", &(target + &nest("Automation/Events", &events.concat())))
    };
    let envelopes =
        envelope(10, [(-63072000, 200), (12, 302)]) + &envelope(8, [(-63072000, 100), (16, 60)]);
    let document = read(&set_with("", &nest("AutomationEnvelopes/Envelopes", &envelopes), ""));
    let summary = json(&document);
    assert_eq!((&summary["tempo"], &summary["time_signature"]), (&json!(120), &json!([4, 4])));
    assert_eq!(summary["tempo_events"], json!([[0, 100], [16, 60]]));
    assert_eq!(summary["time_signature_events"], json!([[0, 3, 4], [12, 6, 8]]));
    assert_eq!(document.set.meter(), Meter::new(3, 4).unwrap());
    assert_eq!(document.set.meter_changes, [(Beats(12.0), Meter::new(6, 8).unwrap())]);
}

#[test]
fn a_scene_has_a_tempo_and_meter_only_while_they_are_switched_on() {
    let scene = |on: bool| {
        let switches = format!("IsTempoEnabled={on}; IsTimeSignatureEnabled={on}");
        nest("Scene", &(values("Tempo=90; TimeSignatureId=204") + &values(&switches)))
    };
    let set = read(&set_with("", "", &nest("Scenes", &(scene(true) + &scene(false))))).set;
    let scenes = set.scenes.iter().map(|scene| &scene.props);
    let found: Vec<_> = scenes.map(|p| (p.number(property::SCENE_TEMPO), p.meter())).collect();
    assert_eq!(found, [(Some(90.0), Meter::new(7, 4)), (Some(-1.0), None)]);
}

#[test]
fn one_sample_in_the_old_and_the_new_form_is_one_file() {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}\n")).collect::<String>();
    let old = |data: &[u8]| {
        let folders = r#"<RelativePathElement Dir="" /><RelativePathElement Dir="Hits" />"#;
        values("HasRelativePath=true; RelativePathType=1; Name=Kick.wav")
            + &nest("RelativePath", folders)
            + &nest("Data", &hex(data))
    };
    let new =
        |path| values(&format!("RelativePathType=1; RelativePath=../Hits/Kick.wav; Path={path}"));
    let windows: Vec<u8> =
        "D:\\Hits\\Kick.wav\0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let alias = [&[0; 150][..], b"\0\x02\0\x01x\0\0\x12\0\x0e/Hits/Kick.wav\0\x13\0\x0a/Volumes/X"];
    for (path, data) in
        [("D:/Hits/Kick.wav", windows), ("/Volumes/X/Hits/Kick.wav", alias.concat())]
    {
        let relative = Some((SampleBase::Document, "../Hits/Kick.wav".into()));
        let expected = [Sample { name: "Kick.wav".into(), path: path.into(), relative }];
        for form in [old(&data), new(path)] {
            let preset = read(&live_file(&nest("OriginalSimpler/SampleRef/FileRef", &form)));
            assert_eq!(preset.set.tracks[0].devices.seen()[0].samples, expected);
        }
    }
}

#[test]
fn old_colours_become_positions_in_the_palette() {
    for (saved, expected) in [(143, Value::Int(3)), (287, Value::Int(69)), (0, Value::None)] {
        let set =
            read(&song().replace("Color Value=\"5", &format!("ColorIndex Value=\"{saved}"))).set;
        assert_eq!(set.tracks[1].props.get(property::COLOR), Some(&expected));
    }
}

#[test]
fn a_midi_track_puts_out_audio_only_through_a_device() {
    let chain = &values(
        "AudioOutputRouting/Target=AudioOut/Main; MidiOutputRouting/Target=MidiOut/Track.1/TrackIn",
    );
    for (devices, expected) in
        [("<MidiChord />", Routing::Track(Id::new("t1"))), ("<Operator />", Routing::Main)]
    {
        let parts = TrackParts { chain, devices, ..TrackParts::default() };
        let set = read(&set(&track("MidiTrack", 1, "Keys", parts))).set;
        assert_eq!(set.tracks[0].output.get(), Some(&expected));
    }
}

#[test]
fn a_side_chain_counts_only_while_it_is_on() {
    for (on, expected) in [(true, Some(Id::new("t1"))), (false, None)] {
        let input =
            format!("OnOff/Manual={on}; RoutedInput/Routable/Target=AudioIn/Track.1/PostFxOut");
        let devices = &nest("Compressor2/SideChain", &values(&input));
        let parts = TrackParts { devices, ..TrackParts::default() };
        let set = read(&set(&track("AudioTrack", 1, "Bass", parts))).set;
        let compressor = set.devices().next().unwrap().1;
        assert_eq!(compressor.sidechain, expected);
        let switch = &compressor.parameters.seen()[0];
        assert_eq!((switch.name.as_str(), switch.value), ("S/C On", f64::from(on)));
    }
}

#[test]
fn a_pad_that_receives_all_notes_has_no_note() {
    let pad = values("Name=; ZoneSettings/ReceivingNote=0")
        + &nest("DevicePresets/AbletonDevicePreset/Device", "<Operator />");
    let rack =
        nest("Device", "<DrumGroupDevice />") + &nest("BranchPresets/DrumBranchPreset", &pad);
    let document = read(&live_file(&nest("GroupDevicePreset", &rack)));
    assert!(!document.is_set());
    let rack = &document.set.tracks[0].devices.seen()[0];
    assert_eq!((rack.class_label.as_str(), rack.kind), ("Drum Rack", DeviceKind::Instrument));
    assert_eq!((rack.chains[0].pad, rack.chains[0].props.name()), (None, "Operator"));
    assert_eq!(json(&document)["drum_racks"][0]["pads"][0]["note"], 128);
}
