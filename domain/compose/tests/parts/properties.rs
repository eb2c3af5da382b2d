//! What holds for every part, over seeds, keys, meters and styles.

use setwright_compose::parts::drums::{Drummer, Kit};
use setwright_compose::parts::{Role, Setting};
use setwright_compose::{Habits, Style};
use setwright_music::{Beats, Dice, Meter, Note, SCALE_NAMES, Scale};
use setwright_theory::{Chord, Harmony, voices};

const CASES: u64 = 400;
const METERS: [&str; 6] = ["4/4", "3/4", "6/8", "7/8", "5/4", "12/8"];
const ROLES: [Role; 5] = [Role::Drums, Role::Bass, Role::Chords, Role::Melody, Role::Arp];

fn setting(case: u64, role: Role) -> Setting {
    let mut dice = Dice::new(case);
    let meter = Meter::parse(METERS[dice.below(METERS.len())]).unwrap();
    let scale =
        Scale::named(dice.below(12) as u8, SCALE_NAMES[dice.below(SCALE_NAMES.len())]).unwrap();
    let parent = Some(scale)
        .filter(|scale| scale.intervals.len() == 7)
        .or(Scale::named(scale.root, "minor"))
        .unwrap();
    let bar = |_| {
        (0..1 + dice.below(2))
            .map(|_| Chord::on_degree(parent, dice.below(7), 3 + dice.below(3)))
            .collect()
    };
    let chords: Vec<Vec<Chord>> = (0..4).map(bar).collect();
    let (bars, low) = (1 + dice.below(9), 12 + dice.below(80) as u8);
    Setting {
        meter,
        bars,
        scale,
        harmony: Harmony::written(&chords, meter, bars),
        kicks: (0..bars * 6)
            .map(|index| Beats(index as f64 * 0.75))
            .filter(|_| dice.chance(0.5))
            .collect(),
        lateness: [0.0, 0.3 * dice.share(), 0.0, 0.3 * dice.share()],
        style: dice.pick(Style::all()),
        density: *dice.pick(&[0.0, 0.2, 0.5, 0.8, 1.0]),
        register: if role == Role::Drums || dice.chance(0.5) {
            role.register()
        } else {
            (low, low + 11 + dice.below(24) as u8)
        },
    }
}

fn part(setting: &Setting, role: Role, seed: u64) -> Vec<Note> {
    let mut dice = Dice::new(seed);
    if role != Role::Drums {
        return setting.pitched(role, &mut dice);
    }
    let drummer = Drummer::of(setting.style, &Habits::default()).unwrap();
    let strokes = drummer.play(setting.meter, setting.bars, setting.density, true, &mut dice);
    Kit::general_midi().notes(&strokes, setting.length())
}

#[test]
fn parts_stay_in_their_range_and_their_clip_and_follow_their_seed() {
    for (case, role) in (0..CASES).zip(ROLES.into_iter().cycle()) {
        let setting = setting(case, role);
        let notes = part(&setting, role, case);
        assert!(!notes.is_empty(), "case {case}");
        for note in &notes {
            assert!(
                (setting.register.0..=setting.register.1).contains(&note.pitch),
                "case {case}: {note:?}"
            );
            assert!(
                note.start.0 >= 0.0 && !setting.length().before(note.span().end),
                "case {case}: {note:?}"
            );
            assert!(
                note.duration.0 > 0.0 && (1.0..=127.0).contains(&note.velocity),
                "case {case}: {note:?}"
            );
        }
        assert_eq!(notes, part(&setting, role, case), "case {case}");
        assert!((1..4).any(|more| notes != part(&setting, role, case + more)), "case {case}");
    }
}

#[test]
fn other_seeds_give_other_rhythms_or_pitches() {
    for role in ROLES {
        let differs = |case: &u64| {
            let setting = Setting { density: 0.5, ..setting(*case, role) };
            let shape = |seed| {
                part(&setting, role, seed)
                    .iter()
                    .map(|note| (note.pitch, (note.start.0 * 4.0).round() as i64))
                    .collect::<Vec<_>>()
            };
            shape(*case) != shape(case + 1000)
        };
        let count = (0..40).filter(differs).count();
        // Held chords in a narrow register may have only one good voicing.
        assert!(count >= if role == Role::Chords { 28 } else { 36 }, "{role:?}: {count}");
    }
}

#[test]
fn the_bass_has_a_chord_tone_on_every_beat_that_it_sounds() {
    for case in 0..CASES {
        let setting = setting(case, Role::Bass);
        let notes = part(&setting, Role::Bass, case);
        let mut beat = Beats::ZERO;
        for size in setting.meter.groups().repeat(setting.bars) {
            let chord = &setting.harmony.at(beat).1;
            for note in notes.iter().filter(|note| note.span().contains(beat)) {
                assert!(chord.has(note.pitch), "case {case}: {note:?} under {chord:?}");
            }
            beat = beat + Beats(size as f64 / 4.0);
        }
    }
}

#[test]
fn density_adds_notes() {
    for role in ROLES {
        let count = |density| {
            (0..30)
                .map(|case| part(&Setting { density, ..setting(case, role) }, role, case).len())
                .sum::<usize>()
        };
        assert!(count(0.1) < count(0.5) && count(0.5) < count(0.9), "{role:?}");
    }
}

#[test]
fn triads_are_voiced_without_faults() {
    let key = Scale::named(0, "major").unwrap();
    for (seed, text) in ["I IV V I", "I V vi IV", "ii V I vi", "I ii iii IV"]
        .into_iter()
        .cycle()
        .take(40)
        .enumerate()
    {
        let harmony = Harmony::written(
            &setwright_theory::parse_progression(text, key).unwrap(),
            Meter::COMMON,
            4,
        );
        let plain = Setting {
            meter: Meter::COMMON,
            bars: 4,
            scale: key,
            harmony,
            density: 0.1,
            register: Role::Chords.register(),
            ..setting(0, Role::Chords)
        };
        assert_eq!(voices::faults(&part(&plain, Role::Chords, seed as u64)), [], "{text}");
    }
}
