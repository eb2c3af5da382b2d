//! Seeded damage to good files: each is refused with its cause, or gives a sound Set.

use setwright_als::{read, summarize, survey};

use crate::fuzzer::{Fuzzer, assert_explains, run};
use crate::made_up::{assert_sound, gzip, live_file, nest, song, values};
use crate::{midi, real_files};

/// Keeps the XML well formed, so that the damage reaches the code behind the parser.
fn damage_values(fuzzer: &mut Fuzzer, xml: &str) -> String {
    let mut pieces: Vec<&str> = xml.split('"').collect();
    let others: Vec<String> = (0..12).map(|_| fuzzer.number()).collect();
    let others: Vec<&str> =
        others.iter().map(String::as_str).chain(["", "true", "é&#0;"]).collect();
    for _ in 0..=fuzzer.below(pieces.len() / 8) {
        let quoted = 1 + 2 * fuzzer.below(pieces.len() / 2);
        pieces[quoted] = fuzzer.pick(&others);
    }
    pieces.join("\"")
}

/// Drops, repeats, nests and moves whole elements, each of whose tags must be on a line of its own.
fn damage_elements(fuzzer: &mut Fuzzer, xml: &str) -> String {
    let mut lines: Vec<&str> = xml.lines().collect();
    for _ in 0..=fuzzer.below(4) {
        let [start, to] = [(); 2].map(|()| 2 + fuzzer.below(lines.len() - 2));
        let depths = lines[start..].iter().scan(0, |depth, line| {
            let closed = 2 * line.matches("</").count() + line.matches("/>").count();
            *depth += line.matches('<').count() as isize - closed as isize;
            Some(*depth)
        });
        let Some((last, 0)) = depths.enumerate().find(|(_, depth)| *depth <= 0) else { continue };
        let (element, end) = (lines[start..=start + last].to_vec(), start + last + 1);
        match fuzzer.below(4) {
            0 => drop(lines.drain(start..end)),
            1 => drop(lines.splice(end..end, element.repeat(if last < 50 { 20 } else { 1 }))),
            2 => drop(lines.splice(end - 1..end - 1, element)),
            _ => drop(lines.splice(to..to, element)),
        }
    }
    lines.join("\n")
}

fn check(file: impl AsRef<[u8]>) -> bool {
    let (file, next_steps) = (file.as_ref(), ["Copy", "Give an .als", "smaller parts"]);
    let document = match read(file) {
        Ok(document) => document,
        Err(error) => {
            assert_explains(&error, &next_steps);
            assert_eq!(summarize(file), Err(error));
            return false;
        }
    };
    assert_sound(&document.set);
    assert_eq!(survey(file).unwrap().set.tracks.len(), document.set.tracks.len());
    assert!(document.warnings.len() <= 41);
    document.warnings.iter().for_each(|warning| assert_explains(warning, &[" "]));
    assert!(!document.summary().to_string().is_empty());
    serde_json::to_string(&document.summary()).unwrap();
    true
}

fn check_xml(name: &str, cost: usize, xml: &str) {
    let make = |fuzzer: &mut Fuzzer| match fuzzer.below(3) {
        0 => damage_values(fuzzer, xml),
        1 => damage_elements(fuzzer, xml),
        _ => {
            let xml = damage_elements(fuzzer, xml);
            damage_values(fuzzer, &xml)
        }
    };
    run(name, cost, make, |xml| check(xml));
}

fn preset() -> String {
    let range = values("Manual=2; MidiControllerRange/Min=0");
    let own = values("On/Manual=true; MacroControls.0/Manual=64; MacroDisplayNames.0=Tone");
    let inner = nest("Device/Eq8", &(nest("Mode", &range) + &values("GlobalGain/Manual=1")));
    let pad = nest("DevicePresets/AbletonDevicePreset", &inner)
        + &values("ZoneSettings/ReceivingNote=92");
    let rack = nest("Device/DrumGroupDevice", &own) + &nest("BranchPresets/DrumBranchPreset", &pad);
    live_file(&nest("GroupDevicePreset", &rack))
}

#[test]
fn damaged_made_up_files_are_refused_or_sound() {
    let (song, preset, piece) = (song(), preset(), midi::piece());
    check_xml("sets", 1, &song);
    check_xml("presets", 1, &preset);
    let wide: Vec<u8> = preset.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [song.as_bytes(), preset.as_bytes(), &wide, &gzip(song.as_bytes())];
    let make = |fuzzer: &mut Fuzzer| match fuzzer.pick(&files) {
        _ if fuzzer.below(4) == 0 => fuzzer.text(&[&preset]).into_bytes(),
        file => fuzzer.bytes(file),
    };
    run("bytes of Live's files", 1, make, |file| check(file));
    run("MIDI", 1, |fuzzer| fuzzer.bytes(&piece), |file| check(file));
}

#[test]
#[ignore = "needs the shared files"]
fn damaged_real_files_are_refused_or_sound() {
    for name in ["sets/l9-agnosie-win.als", "sets/l12-retro.als", "presets/l12-drums-one-pad.adg"] {
        let packed = real_files::bytes(name);
        let xml = std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap();
        // Live 12 puts JSON inside single quotes, which splitting at double ones would break.
        let xml: String = xml.split_inclusive('\n').filter(|line| !line.contains("='")).collect();
        check_xml(name, 100, &xml);
    }
    let song = real_files::bytes("midi/karaoke.mid");
    run("real MIDI", 1, |fuzzer| fuzzer.bytes(&song), |file| check(file));
}
