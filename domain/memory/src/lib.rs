//! What Setwright remembers of a producer. `docs/memory.md` gives the rules and the file's format.

mod capture;
mod preference;
mod recall;
pub mod stuck;
pub mod taste;
mod technique;
pub mod way;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use setwright_music::quote;
use setwright_set::{Code, Refusal, same_name};

pub use capture::{of_change, of_set};
pub use preference::{Preference, Rules};
pub use recall::{Match, matching};
pub use technique::{Part, SavedDevice, Technique};

pub const FORMAT: u32 = 1;
pub const MOST_BYTES: u64 = 32 << 20;
const MOST_ENTRIES: usize = 5000;
const MOST_GAPS: usize = 500;
const MOST_TEXT_CHARS: usize = 2000;

/// This type, and those inside it, are the stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub format: u32,
    #[serde(default)]
    pub techniques: Vec<Technique>,
    #[serde(default)]
    pub preferences: Vec<Preference>,
    /// The newest last.
    #[serde(default)]
    pub gaps: Vec<Gap>,
    /// What became of changes in Live, which shows it only while their set is open.
    #[serde(default)]
    pub fates: BTreeMap<String, taste::Fate>,
    /// Damaged files that were set aside.
    #[serde(default)]
    pub set_aside: Vec<String>,
}

/// Something that was wanted and could not be done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// Nothing for an agent's own note.
    pub tool: Option<String>,
    pub text: String,
    pub count: usize,
}

pub enum Unreadable {
    Damaged(String),
    Newer(u64),
}

impl Default for Memory {
    fn default() -> Memory {
        let (techniques, preferences, gaps, fates, set_aside) = Default::default();
        Memory { format: FORMAT, techniques, preferences, gaps, fates, set_aside }
    }
}

impl Memory {
    pub fn parse(text: &str) -> Result<Memory, Unreadable> {
        let damaged = |error: serde_json::Error| Unreadable::Damaged(error.to_string());
        let json: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        match json["format"].as_u64() {
            Some(newer) if newer > FORMAT.into() => Err(Unreadable::Newer(newer)),
            _ => serde_json::from_str(text).map_err(damaged),
        }
    }

    /// What is worth taking to another computer.
    pub fn portable(&self) -> Memory {
        Memory {
            techniques: self.techniques.clone(),
            preferences: self.preferences.clone(),
            ..Memory::default()
        }
    }

    pub fn technique(&self, name: &str) -> Result<&Technique, Refusal> {
        let missing = || {
            let refusal = Refusal::not_found(
                format!("no technique is called {}", quote(name)),
                name,
                self.techniques.iter().map(|it| it.name.as_str()),
            );
            if self.techniques.is_empty() {
                refusal.then("Save one with remember.")
            } else {
                refusal
            }
        };
        self.techniques.iter().find(|it| same_name(&it.name, name)).ok_or_else(missing)
    }

    /// A name that is taken is refused, since nothing would bring the earlier technique back.
    pub fn save(&mut self, technique: Technique) -> Result<(), Refusal> {
        self.check_room([&technique.name, &technique.notes].into_iter().chain(&technique.tags))?;
        if self.technique(&technique.name).is_ok() {
            return Err(Refusal::invalid(format!(
                "a technique is already called {}",
                quote(&technique.name)
            ))
            .then("Choose another `name`, or forget that one first."));
        }
        self.techniques.push(technique);
        Ok(())
    }

    pub fn annotate(
        &mut self,
        name: &str,
        notes: Option<String>,
        tags: Option<Vec<String>>,
    ) -> Result<Technique, Refusal> {
        self.check_room(notes.iter().chain(tags.iter().flatten()))?;
        let mut edited = self.technique(name)?.clone();
        (edited.notes, edited.tags) = (notes.unwrap_or(edited.notes), tags.unwrap_or(edited.tags));
        self.techniques
            .iter_mut()
            .filter(|it| it.name == edited.name)
            .for_each(|it| *it = edited.clone());
        Ok(edited)
    }

    /// With the name of one that exists, its text is replaced.
    pub fn prefer(&mut self, name: Option<String>, text: String) -> Result<Preference, Refusal> {
        self.check_room(name.iter().chain([&text]))?;
        let is_it = |own: &Preference| {
            name.as_ref().map_or(same_name(&own.text, &text), |name| same_name(&own.name, name))
        };
        if let Some(known) = self.preferences.iter_mut().find(|own| is_it(own)) {
            known.text = text;
            return Ok(known.clone());
        }
        let numbered = (1..)
            .map(|number| format!("preference {number}"))
            .find(|it| self.preferences.iter().all(|own| own.name != *it));
        let preference = Preference { name: name.or(numbered).unwrap_or_default(), text };
        self.preferences.push(preference.clone());
        Ok(preference)
    }

    /// By its name, or a preference by its text. Says what went.
    pub fn forget(&mut self, name: &str) -> Result<String, Refusal> {
        if let Some(at) = self
            .preferences
            .iter()
            .position(|it| same_name(&it.name, name) || same_name(&it.text, name))
        {
            return Ok(format!("the preference {}", quote(&self.preferences.remove(at).text)));
        }
        if let Some(at) = self.techniques.iter().position(|it| same_name(&it.name, name)) {
            return Ok(format!("the technique {}", quote(&self.techniques.remove(at).name)));
        }
        if same_name(name, "gaps") {
            return Ok(setwright_music::counted(std::mem::take(&mut self.gaps).len(), "gap"));
        }
        let names = self
            .techniques
            .iter()
            .map(|it| &it.name)
            .chain(self.preferences.iter().flat_map(|it| [&it.name, &it.text]));
        Err(Refusal::not_found(
            format!("nothing is remembered as {}", quote(name)),
            name,
            names.map(String::as_str),
        ))
    }

    pub fn note_gap(&mut self, tool: Option<String>, text: &str) {
        let text: String = text.chars().take(MOST_TEXT_CHARS).collect();
        let known = self.gaps.iter().position(|gap| gap.tool == tool && gap.text == text);
        let count = known.map_or(0, |at| self.gaps.remove(at).count);
        self.gaps.push(Gap { tool, text, count: count.saturating_add(1) });
        self.gaps.drain(..self.gaps.len().saturating_sub(MOST_GAPS));
    }

    /// Adds what is new, and replaces nothing. Gives the counts of techniques and of preferences.
    pub fn import(&mut self, other: Memory) -> Result<[usize; 2], Refusal> {
        let before = [self.techniques.len(), self.preferences.len()];
        for mut technique in other.techniques {
            let is_known = |own: &Technique| {
                own.parts == technique.parts && own.name.starts_with(&technique.name)
            };
            if !self.techniques.iter().any(is_known) {
                let names = (2..).map(|number| format!("{} {number}", technique.name));
                technique.name = [technique.name.clone()]
                    .into_iter()
                    .chain(names)
                    .find(|it| self.technique(it).is_err())
                    .unwrap_or_default();
                self.save(technique)?;
            }
        }
        for Preference { name, text } in other.preferences {
            let is_free = self
                .preferences
                .iter()
                .all(|own| !same_name(&own.name, &name) && !same_name(&own.text, &text));
            self.prefer(is_free.then_some(name), text)?;
        }
        Ok([self.techniques.len() - before[0], self.preferences.len() - before[1]])
    }

    fn check_room<'a>(&self, texts: impl Iterator<Item = &'a String>) -> Result<(), Refusal> {
        if texts.map(|text| text.chars().count()).sum::<usize>() > MOST_TEXT_CHARS {
            return Err(Refusal::new(
                Code::TooLarge,
                format!(
                    "a name, its text and its tags can have {MOST_TEXT_CHARS} characters in all"
                ),
            )
            .then("Shorten them."));
        }
        match self.techniques.len() + self.preferences.len() < MOST_ENTRIES {
            true => Ok(()),
            false => Err(Refusal::new(
                Code::TooLarge,
                format!("the memory holds {MOST_ENTRIES} entries, which is its limit"),
            )
            .then("Forget some.")),
        }
    }
}
