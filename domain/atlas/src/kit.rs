//! Which samples go on which pads of a Drum Rack, and what the pads are called.

use std::collections::{BTreeMap, HashMap};

use setwright_music::notation::{DrumRole, drum_role};
use setwright_music::words;

use crate::composed;

/// Four banks of sixteen.
pub const MAX_PADS: usize = 64;
pub const HAT_CHOKE: u8 = 1;
/// C1, where a Drum Rack's view and Push begin.
pub const FIRST_NOTE: u8 = 36;
const MAX_NAME_CHARS: usize = 32;
/// A sample with a tempo or a word such as `break` in its name is a loop if it is this long.
const SHORTEST_LOOP_S: f64 = 1.5;
const LONGEST_HIT_S: f64 = 5.0;
const LONGEST_CYMBAL_S: f64 = 20.0;

/// Each role's name, and its places in General MIDI within the first bank, the usual one first.
const PLACES: &[(DrumRole, &str, &[u8])] = &[
    (DrumRole::Kick, "Kick", &[36]),
    (DrumRole::Snare, "Snare", &[38, 40]),
    (DrumRole::Clap, "Clap", &[39]),
    (DrumRole::Rim, "Rim", &[37]),
    (DrumRole::ClosedHat, "Hat", &[42, 44]),
    (DrumRole::OpenHat, "Open Hat", &[46]),
    (DrumRole::Tom, "Tom", &[45, 47, 48, 43, 50, 41]),
    (DrumRole::Crash, "Crash", &[49]),
    (DrumRole::Ride, "Ride", &[51]),
    (DrumRole::Cymbal, "Cymbal", &[49, 51]),
    (DrumRole::Shaker, "Shaker", &[]),
    (DrumRole::Tambourine, "Tambourine", &[]),
    (DrumRole::Cowbell, "Cowbell", &[]),
    (DrumRole::Conga, "Conga", &[]),
    (DrumRole::Bongo, "Bongo", &[]),
    (DrumRole::Clave, "Clave", &[]),
    (DrumRole::Percussion, "Perc", &[]),
];

#[derive(Clone, Debug)]
pub struct Candidate {
    /// Without its extension.
    pub name: String,
    /// The name of the folder that it lies in.
    pub folder: String,
    pub seconds: Option<f64>,
    /// What it sounds like, which counts where neither name says.
    pub heard: Option<DrumRole>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// In order of note.
    pub pads: Vec<Pad>,
    /// A candidate's position, and why it has no pad.
    pub skipped: Vec<(usize, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pad {
    pub candidate: usize,
    pub note: u8,
    pub name: String,
    pub choke: u8,
}

/// Within a role, earlier candidates get the better places.
pub fn lay_out(candidates: &[Candidate]) -> Layout {
    let mut layout = Layout::default();
    // By row of `PLACES`; those of no role come last.
    let mut by_role: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, candidate) in candidates.iter().enumerate() {
        match candidate.why_no_hit() {
            Some(reason) => layout.skipped.push((index, reason)),
            None => by_role.entry(candidate.row()).or_default().push(index),
        }
    }
    for index in trim_to_cap(&mut by_role) {
        layout.skipped.push((index, format!("the kit is full at {MAX_PADS} pads")));
    }
    layout.skipped.sort();

    let mut placed: BTreeMap<u8, usize> = BTreeMap::new();
    let mut others = Vec::new();
    for (row, members) in &by_role {
        let places = PLACES.get(*row).map_or(&[][..], |place| place.2);
        let mut free: Vec<u8> =
            places.iter().copied().filter(|note| !placed.contains_key(note)).collect();
        free.truncate(members.len());
        let mut members = members.clone();
        if PLACES.get(*row).is_some_and(|place| place.0 == DrumRole::Tom) {
            free.sort_unstable();
            members[..free.len()].sort_by_key(|index| height(&candidates[*index].name));
        }
        for (rank, index) in members.into_iter().enumerate() {
            match free.get(rank) {
                Some(note) => drop(placed.insert(*note, index)),
                None => others.push((rank > 0, *row, index)),
            }
        }
    }
    // A role's first sound comes before another's spares, so the first bank has one of each.
    others.sort_unstable();
    let free: Vec<u8> = (FIRST_NOTE..128).filter(|note| !placed.contains_key(note)).collect();
    placed.extend(free.into_iter().zip(others.into_iter().map(|(.., index)| index)));

    let chosen: Vec<&Candidate> = placed.values().map(|index| &candidates[*index]).collect();
    for ((note, index), name) in placed.iter().zip(pad_names(&chosen)) {
        let choke = choke_for(candidates[*index].role());
        layout.pads.push(Pad { candidate: *index, note: *note, name, choke });
    }
    layout
}

/// Hats cut each other off, as on one stand.
pub fn choke_for(role: Option<DrumRole>) -> u8 {
    if role.is_some_and(DrumRole::is_hat) { HAT_CHOKE } else { 0 }
}

impl Candidate {
    /// Whether only its sound can tell which pad it should have.
    pub fn needs_hearing(&self) -> bool {
        self.named_role().is_none()
            && self.seconds.is_none_or(|seconds| seconds <= LONGEST_CYMBAL_S)
    }

    fn role(&self) -> Option<DrumRole> {
        self.named_role().or(self.heard)
    }

    fn named_role(&self) -> Option<DrumRole> {
        let of_folder = drum_role(&self.folder);
        let is_open = words(&self.name).iter().any(|word| word == "open");
        match (drum_role(&self.name), of_folder) {
            (None, Some(DrumRole::ClosedHat)) if is_open => Some(DrumRole::OpenHat),
            (own, _) => own.or(of_folder),
        }
    }

    fn row(&self) -> usize {
        let role = self.role();
        PLACES.iter().position(|place| Some(place.0) == role).unwrap_or(PLACES.len())
    }

    fn why_no_hit(&self) -> Option<String> {
        let own = words(&self.name);
        let has =
            |words: &[String], wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
        if has(&own, &["loop", "loops", "drumloop", "toploop"]) {
            return Some("a loop, by its name".to_owned());
        }
        let seconds = self.seconds.filter(|seconds| *seconds >= SHORTEST_LOOP_S)?;
        let role = self.role();
        let is_tempo = |word: &String| word.parse().is_ok_and(|bpm: u32| (60..=200).contains(&bpm));
        let is_rhythm = has(&own, &["bpm", "break", "breakbeat", "groove", "fill"])
            || role.is_none() && own.iter().any(|word| is_tempo(word) || word.ends_with("beat"));
        let rings = matches!(role, Some(DrumRole::Crash | DrumRole::Ride | DrumRole::Cymbal))
            || role == Some(DrumRole::OpenHat)
            || has(&own, &["808", "sub", "boom", "gong"]);
        if is_rhythm {
            Some(format!("a loop, by its name and its {seconds:.1} s"))
        } else if has(&words(&self.folder), &["loop", "loops", "breaks"]) {
            Some(format!("a loop, by its folder and its {seconds:.1} s"))
        } else {
            let longest = if rings { LONGEST_CYMBAL_S } else { LONGEST_HIT_S };
            (seconds > longest).then(|| format!("{seconds:.1} s long, so a loop and not a hit"))
        }
    }
}

/// Takes from the largest roles, so that a hundred kicks do not crowd out the only ride.
fn trim_to_cap(by_role: &mut BTreeMap<usize, Vec<usize>>) -> Vec<usize> {
    let excess = by_role.values().map(Vec::len).sum::<usize>().saturating_sub(MAX_PADS);
    (0..excess)
        .filter_map(|_| by_role.values_mut().max_by_key(|members| members.len())?.pop())
        .collect()
}

fn height(name: &str) -> u8 {
    let of_word = |word: &String| match word.as_str() {
        "floor" => Some(0),
        "low" | "lo" => Some(1),
        "high" | "hi" => Some(3),
        _ => None,
    };
    words(name).iter().find_map(of_word).unwrap_or(2)
}

/// Each says its role, where it has one, and no two are the same.
fn pad_names(pads: &[&Candidate]) -> Vec<String> {
    let parts = |pad: &&Candidate| -> Vec<String> {
        let name = composed(&pad.name);
        let is_gap =
            |letter: char| letter.is_whitespace() || letter.is_control() || "_-/".contains(letter);
        name.split(is_gap)
            .filter(|part| !part.is_empty())
            .map(setwright_music::capitalized)
            .collect()
    };
    let all: Vec<Vec<String>> = pads.iter().map(parts).collect();
    // The pack's name, which every file starts with.
    let is_shared = |at: &usize| {
        all.len() > 1
            && all.iter().all(|parts| parts.len() > at + 1 && parts[*at] == all[0][*at])
            && drum_role(&all[0][*at]).is_none()
    };
    let shared = (0..).take_while(is_shared).count();
    let mut uses: HashMap<String, usize> = HashMap::new();
    let name = |(pad, parts): (&&Candidate, &Vec<String>)| {
        let mut name: String = parts[shared..].join(" ").chars().take(MAX_NAME_CHARS).collect();
        if let Some(place) = PLACES.get(pad.row()).filter(|_| drum_role(&name) != pad.role()) {
            name = format!("{} {name}", place.1);
        }
        let base = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("Pad");
        let mut name = base.to_owned();
        while let Some(count) = uses.get_mut(&name.to_lowercase()) {
            *count += 1;
            name = format!("{base} {count}");
        }
        uses.insert(name.to_lowercase(), 1);
        name
    };
    pads.iter().zip(&all).map(name).collect()
}
