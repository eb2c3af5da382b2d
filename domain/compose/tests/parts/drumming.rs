//! Generated drums against the Groove MIDI Dataset; the tables never saw its test split.

use std::path::PathBuf;

use setwright_compose::parts::drums::{Drummer, Kit};
use setwright_compose::{Habits, Style};
use setwright_music::{Beats, Dice, Meter, Note};
use setwright_theory::{Groove, STEPS, Voice};

const LARGEST: [&str; 6] = ["rock", "funk", "jazz", "latin", "hiphop", "soul"];
const SEEDS: u64 = 300;
const BARS: usize = 8;

/// For each voice and step: the share of bars that have it, and its velocity with a rest as 0.
type Profile = [Vec<f64>; 2];

fn profile(beats: &[Vec<Note>]) -> Profile {
    let mut sums = [0, 1].map(|_| vec![0.0; Voice::all().count() * STEPS]);
    for hit in
        beats.iter().flat_map(|notes| Groove::of(notes, Voice::of_general_midi).unwrap().hits)
    {
        let (place, share) = (
            hit.0 as usize * STEPS + usize::from(hit.1),
            f64::from(hit.2) / 100.0 / beats.len() as f64,
        );
        sums[0][place] += share;
        sums[1][place] += share * f64::from(hit.3) / 127.0;
    }
    sums
}

fn generated(style: &str) -> Vec<Vec<Note>> {
    let drummer = Drummer::of(Style::named_in(style).unwrap(), &Habits::default()).unwrap();
    let beat = |seed| {
        Kit::general_midi().notes(
            &drummer.play(Meter::COMMON, BARS, 0.5, true, &mut Dice::new(seed)),
            Beats(4.0 * BARS as f64),
        )
    };
    (0..SEEDS).map(beat).collect()
}

fn split(style: &str, name: &str) -> Vec<Vec<Note>> {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let folder =
        std::env::var_os("SETWRIGHT_SHARED").map_or_else(beside, PathBuf::from).join("midi/groove");
    let table = std::fs::read_to_string(folder.join("info.csv")).unwrap();
    let rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let own = rows.filter(|row| {
        row[3].split('/').next() == Some(style)
            && [row[5], row[6], row[10]] == ["beat", "4-4", name]
    });
    let notes = |row: Vec<&str>| {
        let set = setwright_als::read(&std::fs::read(folder.join(row[7])).unwrap()).unwrap().set;
        set.clips().flat_map(|(_, clip)| clip.notes.seen().to_vec()).collect()
    };
    own.map(notes).collect()
}

/// What sets each style apart: its profile less the mean of all six, at unit length.
fn contrasts(all: &[Profile; 6]) -> [Profile; 6] {
    let contrast = |own: &Profile, kind: usize| {
        let apart = |(place, value): (usize, &f64)| {
            value - all.iter().map(|each| each[kind][place]).sum::<f64>() / 6.0
        };
        let apart: Vec<f64> = own[kind].iter().enumerate().map(apart).collect();
        let length = apart.iter().map(|value| value * value).sum::<f64>().sqrt();
        apart.into_iter().map(|value| value / length).collect()
    };
    all.each_ref().map(|own| [contrast(own, 0), contrast(own, 1)])
}

/// The styles that lie nearer to their own than to any other, on both onsets and velocities.
fn nearest_to_own(title: &str, ours: &[Profile; 6], theirs: &[Profile; 6]) -> Vec<&'static str> {
    let is_nearest = |own: usize, kind: usize| {
        let distance = |other: &Profile| {
            ours[own][kind]
                .iter()
                .zip(&other[kind])
                .map(|(a, b)| (a - b).powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let distances = theirs.each_ref().map(distance);
        println!("{title}: {} {}: {distances:.2?}", LARGEST[own], ["onsets", "velocities"][kind]);
        distances.iter().all(|other| distances[own] <= *other)
    };
    let found = (0..6)
        .filter(|own| is_nearest(*own, 0) & is_nearest(*own, 1))
        .map(|own| LARGEST[own])
        .collect();
    println!("{title}: {found:?}");
    found
}

#[test]
#[ignore = "needs the shared files"]
fn generated_drums_are_as_near_to_their_style_as_its_drummers_are() {
    let ours = LARGEST.map(|style| profile(&generated(style)));
    let [train, test] =
        ["train", "test"].map(|name| LARGEST.map(|style| profile(&split(style, name))));
    assert!(nearest_to_own("generated to train", &ours, &train).len() >= 5);
    let drummers = nearest_to_own("train to test", &train, &test);
    assert!(nearest_to_own("generated to test", &ours, &test).len() >= drummers.len().max(3));
    let [ours, train, test] = [ours, train, test].each_ref().map(contrasts);
    let drummers = nearest_to_own("contrasts, train to test", &train, &test);
    assert!(nearest_to_own("contrasts, generated to test", &ours, &test).len() >= drummers.len());
}
