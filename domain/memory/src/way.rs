//! From a request in words to moves. This only routes: what a move would do is measured later.

use serde::{Deserialize, Serialize};
use setwright_atlas::terms;
use setwright_critic::Kind;
use setwright_critic::moves::heard::Named;

use crate::taste::Taste;

const OPEN_WORDS: &str = "idea surprise explore inspire inspiration stuck something different interesting alternative experiment option anything better weird";
const AUDIT_WORDS: &str = "unfinished missing hear heard silent inaudible audible";
/// What a finding suggests, besides its own plan.
const REMEDIES: [(Kind, &str); 12] = [
    (Kind::Mud, "tighten_low_end"),
    (Kind::LowEnd, "tighten_low_end"),
    (Kind::Harshness, "darken_without_losing_width"),
    (Kind::Masking, "reduce_foreground_competition"),
    (Kind::OverlappingLayers, "reduce_foreground_competition"),
    (Kind::Squashed, "make_punchier"),
    (Kind::WeakTransients, "shape_transients"),
    (Kind::StaticTimbre, "increase_forward_motion"),
    (Kind::Repetition, "reduce_repetition_fatigue"),
    (Kind::FlatDrop, "increase_contrast_before_payoff"),
    (Kind::FlatArc, "create_breakdown"),
    (Kind::AbruptTransition, "bridge_sections"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// Small corrections.
    Surgeon,
    /// The shape of sounds and of sections.
    Sculptor,
    /// Large changes, and the least tried.
    Alchemist,
}

/// The moves that a request names or hints at, the most hinted first, each with those words.
pub fn cued(request: &str) -> Vec<(&'static Named, Vec<String>)> {
    let mut words = terms(request);
    let unwanted = unwanted(request);
    words.retain(|word| !unwanted.contains(word));
    let cues = |each: &'static Named| {
        let (name, cues) = (terms(each.name), terms(each.cues));
        let found = match words.windows(name.len()).any(|it| it == name) {
            true => [name, cues].concat(),
            false => cues.into_iter().filter(|cue| words.contains(cue)).collect(),
        };
        (!found.is_empty()).then_some((each, found))
    };
    let mut found: Vec<_> = Named::all().filter_map(cues).collect();
    found.sort_by_key(|(_, cues)| std::cmp::Reverse(cues.len()));
    found.iter_mut().for_each(|(_, cues)| cues.retain(|cue| words.contains(cue)));
    found
}

/// Qualities that there is too much of: the move that adds one is the last that is wanted.
fn unwanted(request: &str) -> Vec<String> {
    const COMPLAINTS: &str = "abrupt jarring flat anticlimactic repeated stale low end muddy mud boomy woolly flabby narrow bright harsh shrill brittle repetitive repetition boring monotonous fatigue samey masking buried crowded cluttered competing thin cold sterile dry sluggish dull";
    let said = setwright_music::words(request);
    let said: Vec<&str> =
        said.iter().map(String::as_str).filter(|word| !["much", "many"].contains(word)).collect();
    let excesses = said.windows(2).filter(|pair| ["too", "less", "fewer"].contains(&pair[0]));
    excesses
        .flat_map(|pair| terms(pair[1]))
        .filter(|word| !terms(COMPLAINTS).contains(word))
        .collect()
}

/// The words in it that ask for ideas.
pub fn openings(request: &str) -> Vec<String> {
    terms(request)
        .into_iter()
        .filter(|word| OPEN_WORDS.split(' ').any(|open| open == word))
        .collect()
}

/// The words in it that ask what is wrong, which findings answer and no move does.
pub fn questions(request: &str) -> Vec<String> {
    let mut words = setwright_music::words(request);
    words.retain(|word| AUDIT_WORDS.split(' ').any(|known| known == word));
    words
}

pub fn asks_for_a_fill(request: &str) -> bool {
    let words = setwright_music::words(request);
    let is_noun = |pair: &[String]| ["a", "drum", "snare", "tom"].contains(&pair[0].as_str());
    words.windows(2).any(|pair| pair[1] == "fill" && is_noun(pair))
        || words.iter().any(|word| word == "fills")
}

pub fn remedy(kind: Kind) -> Option<&'static Named> {
    REMEDIES.iter().find(|(own, _)| *own == kind).and_then(|(_, name)| Named::find(name))
}

impl Profile {
    /// As a share of each move's usual size.
    pub fn amount(self) -> f64 {
        match self {
            Profile::Surgeon => 0.7,
            Profile::Sculptor => 1.0,
            Profile::Alchemist => 1.7,
        }
    }

    /// The moves that wonder tries, in the order in which it prefers them.
    pub fn repertoire(self, taste: &Taste, is_fresh: bool) -> Vec<&'static Named> {
        let families: &[&str] = match self {
            Profile::Surgeon => &["mix"],
            Profile::Sculptor => &["sound_design", "transition", "mix"],
            Profile::Alchemist => &["arrangement", "transition", "sound_design"],
        };
        let of =
            |family: &&str| Named::all().filter(|it| it.family() == *family).collect::<Vec<_>>();
        let lists: Vec<Vec<&Named>> = families.iter().map(of).collect();
        let turns = lists.iter().map(Vec::len).max().unwrap_or_default();
        let by_turns = (0..turns)
            .flat_map(|turn| lists.iter().filter_map(move |list| list.get(turn).copied()));
        let mut moves: Vec<&Named> = by_turns.collect();
        taste.order(&mut moves, is_fresh || self == Profile::Alchemist, |it| it.name.to_owned());
        moves
    }
}
