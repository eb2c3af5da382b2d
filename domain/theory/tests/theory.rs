use setwright_music::notation::parse;
use setwright_music::{Beats, Meter, Note, Scale, parse_pitch};
use setwright_theory::{Chord, Harmony, PitchClasses, motifs, parse_progression, voices};

fn notes(text: &str) -> Vec<Note> {
    parse(text, Meter::COMMON, &[]).unwrap()
}

fn name_of(pitches: &str) -> Option<String> {
    let notes = notes(&format!("1|1 [{pitches}] 1bar"));
    let bass = notes.iter().map(|note| note.pitch).min().unwrap();
    Chord::heard(&PitchClasses::of(&notes), bass).map(|chord| chord.name(None))
}

#[test]
fn chords_are_named_with_inversions_and_extensions() {
    for (pitches, name) in [
        ("G2 Bb2 D3 F3 A3", Some("Gm9")),
        ("E2 G2 C3", Some("C/E")),
        ("C2 E2 G2 A2", Some("C6")),
        ("A1 C2 E2 G2", Some("Am7")),
        ("F2 G2 B2 D3", Some("G7/F")),
        ("C2 E2 Bb2 D#3", Some("C7#9")),
        ("B1 D2 F2 A2", Some("Bm7b5")),
        ("C2 C#2 D2 D#2", None),
        ("C2 C3", None),
    ] {
        assert_eq!(name_of(pitches).as_deref(), name, "{pitches}");
    }
}

#[test]
fn numerals_and_symbols_give_each_other_in_every_key() {
    for root in 0..12 {
        for (mode, text) in
            [("major", "I vi7 iiø7 V7 bVII IVmaj7"), ("minor", "i VI III VII iv7 V")]
        {
            let key = Scale::named(root, mode).unwrap();
            let chords = parse_progression(text, key).unwrap().concat();
            assert_eq!(
                chords.iter().map(|chord| chord.numeral(key)).collect::<Vec<_>>().join(" "),
                text
            );
            let symbols: Vec<String> = chords.iter().map(|chord| chord.name(Some(key))).collect();
            assert_eq!(parse_progression(&symbols.join(" - "), key).unwrap().concat(), chords);
        }
    }
}

#[test]
fn a_bad_symbol_is_told_with_its_place() {
    let error = parse_progression("Cm7 | Ab Hx7", Scale::named(0, "minor").unwrap()).unwrap_err();
    assert!(error.to_string().contains("\"Hx7\" (chord 3)"), "{error}");
}

#[test]
fn hijaz_has_a_flat_second_and_a_major_third() {
    let hijaz = Scale::parse("C hijaz", 0).unwrap();
    let has = |name| hijaz.contains(parse_pitch(name).unwrap());
    assert!(has("Db3") && has("E3") && !has("D3") && !has("Eb3"));
}

#[test]
fn a_key_moves_with_its_notes() {
    let tune = notes("chords: 1|1 Am 1bar; 2|1 Dm 1bar; 3|1 E7 1bar; 4|1 Am 1bar");
    for shift in 0..12 {
        let moved: Vec<Note> =
            tune.iter().map(|note| Note { pitch: note.pitch + shift, ..*note }).collect();
        let key = PitchClasses::of(&moved).key().unwrap();
        assert_eq!((key.best.tonic, key.best.is_minor), ((9 + shift) % 12, true));
        assert!(key.runners_up.iter().all(|other| other.confidence <= key.best.confidence));
    }
    assert_eq!(PitchClasses::of(&notes("1|1 C1 1/4; 1|2 G1 1/4")).key(), None);
}

#[test]
fn a_pushed_chord_belongs_to_its_bar_and_a_broken_one_is_whole() {
    let played = notes("1|1 C3 1/4; 1|2 E3 1/4; 1|3 G3 1/4; 1|4.75 [F3 A3 C4] 1bar");
    let harmony = Harmony::heard(&played, Meter::COMMON, Beats(8.0));
    assert_eq!(harmony.by_bar(Meter::COMMON, None, false), ["C", "F"]);
}

#[test]
fn parallels_and_clashes_are_found_and_smooth_voices_pass() {
    let kinds =
        |text| voices::faults(&notes(text)).iter().map(|fault| fault.kind).collect::<Vec<_>>();
    assert_eq!(kinds("1|1 [C3 E3 G3] 1bar; 2|1 [D3 F3 A3] 1bar"), ["parallel fifths"]);
    assert_eq!(kinds("1|1 [C3 E3 G3] 1bar; 2|1 [C3 F3 A3] 1bar"), [""; 0]);
    let clashes = voices::clashes(&notes("1|1 E3 2bar"), &notes("1|1 F3 1/16; 2|1 F4 1/2"));
    assert_eq!(clashes.iter().map(|clash| clash.at).collect::<Vec<_>>(), [Beats(4.0)]);
}

#[test]
fn a_motif_is_found_again_at_another_pitch() {
    let found = motifs(&notes(
        "1|1 C3 1/8; 1|1.5 D3 1/8; 1|2 G3 1/4; 1|4 B2 1/4; 3|1 F3 1/8; 3|1.5 G3 1/8; 3|2 C4 1/4",
    ));
    assert_eq!(found[0].pitches, [60, 62, 67]);
    assert_eq!(found[0].recurrences, [(Beats(0.0), 0), (Beats(8.0), 5)]);
}
