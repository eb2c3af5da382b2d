//! A section of a song, and the kinds that its name can stand for.

use setwright_music::{Span, words};
use setwright_set::Id;

/// From the quietest to the fullest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Break,
    Intro,
    Outro,
    Bridge,
    Verse,
    Build,
    Peak,
}

/// In order of precedence: a pre-chorus is no chorus.
const NAMES: [(Kind, &[&str]); 7] = [
    (Kind::Build, &["build", "buildup", "pre", "prechorus", "rise", "riser", "lift"]),
    (Kind::Intro, &["intro", "introduction", "opening"]),
    (Kind::Outro, &["outro", "end", "ending", "coda"]),
    (Kind::Break, &["break", "breakdown", "interlude"]),
    (Kind::Bridge, &["bridge", "middle"]),
    (Kind::Peak, &["drop", "chorus", "hook", "peak", "climax", "refrain", "main"]),
    (Kind::Verse, &["verse", "groove", "theme"]),
];

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub bars: usize,
    /// Nothing for a name that says nothing, such as `A`.
    pub kind: Option<Kind>,
    pub scene: Option<Id>,
    pub tracks: Option<Vec<Id>>,
    /// The roles that play there in the project that the form comes from.
    pub roles: Option<Vec<String>>,
    pub span: Span,
}

impl Section {
    pub fn new(name: &str, bars: usize) -> Section {
        Section {
            name: name.to_owned(),
            bars,
            kind: Kind::named(name),
            scene: None,
            tracks: None,
            roles: None,
            span: Span::default(),
        }
    }
}

impl Kind {
    pub fn named(name: &str) -> Option<Kind> {
        let said = words(name);
        NAMES
            .iter()
            .find(|(_, names)| said.iter().any(|word| names.contains(&word.as_str())))
            .map(|(kind, _)| *kind)
    }

    pub fn in_the_charts(self) -> &'static str {
        match self {
            Kind::Break => "interlude",
            Kind::Intro => "intro",
            Kind::Outro => "outro",
            Kind::Bridge => "bridge",
            Kind::Verse => "verse",
            Kind::Build => "pre-chorus",
            Kind::Peak => "chorus",
        }
    }
}
