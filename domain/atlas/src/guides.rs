//! The guides, and finding the page that a question asks for: a guide, a device or a recipe.

use std::sync::LazyLock;

use crate::devices::{self, Entry};
use crate::recipes::{self, Recipe};
use crate::{Index, Query, terms::terms};

#[derive(Debug)]
pub struct Guide {
    pub name: &'static str,
    /// What else it may be asked for by.
    words: &'static str,
    /// Markdown. The first line says what it covers.
    pub text: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Page {
    Guide(&'static Guide),
    Device(&'static Entry),
    Recipe(&'static Recipe),
}

macro_rules! guide {
    ($name:literal, $file:literal, $words:literal) => {
        Guide {
            name: $name,
            words: $words,
            text: include_str!(concat!("../data/guides/", $file, ".md")),
        }
    };
}

pub const GUIDES: &[Guide] = &[
    guide!("workflow", "workflow", "start help how preview apply revert confirm address tools"),
    guide!("notation", "notation", "notes syntax write pitch lane chord symbols velocity"),
    guide!("sounds", "sounds", "find search load browser preset plugin kit folder samples"),
    guide!("synths", "synths", "instruments synthesis oscillator design patch"),
    guide!("samplers", "samplers", "instruments drums sampling slice"),
    guide!("modelled instruments", "modelled", "physical modelling acoustic drum synths"),
    guide!("eq and filters", "eq", "effects frequency equalizer"),
    guide!("dynamics", "dynamics", "effects compression limiting sidechain"),
    guide!("distortion", "distortion", "effects saturation drive"),
    guide!("delay and reverb", "space", "effects space sends returns"),
    guide!("modulation", "modulation", "effects chorus phaser tremolo"),
    guide!("pitch and spectral", "pitch", "effects resonators tuning"),
    guide!("midi effects", "midi-effects", "generative"),
    guide!("racks and tools", "racks", "macros chains utilities"),
    guide!("feelings", "feelings", "mood character adjectives emotion sad happy tense settings"),
    guide!("genres", "genres", "chains styles tempo bpm"),
    guide!("automation", "automation", "envelope curves lane sweep fade ramp recipes"),
    guide!(
        "composing",
        "composing",
        "compose_part arrange_song brief generators euclid variants theory form"
    ),
    guide!("mixing", "mixing", "mix levels balance headroom mastering mud loudness"),
    guide!("midi patterns", "patterns", "beats rhythm groove basslines progressions"),
];

impl Guide {
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default()
    }

    pub fn devices(&self) -> impl Iterator<Item = &'static Entry> {
        devices::all().iter().filter(|entry| entry.guide == self.name)
    }

    pub fn recipes(&self) -> impl Iterator<Item = &'static Recipe> {
        recipes::all().iter().filter(|recipe| recipe.guide == self.name)
    }
}

impl Page {
    pub fn name(self) -> &'static str {
        match self {
            Page::Guide(guide) => guide.name,
            Page::Device(entry) => &entry.name,
            Page::Recipe(recipe) => &recipe.name,
        }
    }
}

pub fn pages() -> impl Iterator<Item = Page> {
    let guides = GUIDES.iter().map(Page::Guide);
    guides
        .chain(devices::all().iter().map(Page::Device))
        .chain(recipes::all().iter().map(Page::Recipe))
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for page in pages() {
        let (words, prose) = match page {
            Page::Guide(guide) => (guide.words, format!("guide {}", guide.text)),
            Page::Device(entry) => (&*entry.words, format!("device {}", entry.purpose)),
            Page::Recipe(recipe) => (&*recipe.about, format!("recipe {}", recipe.guide)),
        };
        let group = index.add_group(&prose);
        index.add(group, page.name(), words);
    }
    index
});

/// The best first. A page with just that name comes before all.
pub fn find(text: &str, limit: usize) -> Vec<Page> {
    let (pages, query): (Vec<Page>, _) = (pages().collect(), INDEX.split(&Query::new(text)));
    if query.word_count() == 0 {
        return Vec::new();
    }
    let mut found: Vec<Page> = INDEX
        .search(&query, pages.len(), &|_| true)
        .iter()
        .map(|found| pages[found.document])
        .collect();
    // `Sampler` is the device and `samplers` the guide, though a search takes them for one word.
    let wanted = terms(text);
    found.sort_by_key(|page| {
        (!page.name().eq_ignore_ascii_case(text.trim()), terms(page.name()) != wanted)
    });
    found.truncate(limit);
    found
}
