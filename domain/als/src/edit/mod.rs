//! Edits to a saved set, spliced into its own text. `docs/saved-sets.md` says what can be edited.

mod clips;
mod devices;
mod lanes;
mod notes;
mod samples;
mod sheet;
mod undo;
mod values;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use setwright_set::{Field, Id, Object, Refusal};

use crate::container::{self, Encoding, Packing, Unpacked};
use crate::reader::{Detail, Reader};
use crate::{Document, ReadError};
use sheet::{At, Sheet};
use undo::{Recorder, Undo};

pub const IN_LIVE: &str = "Open the set in Live, and leave `set_file` out.";

/// A Live file's text, with what was read from it.
pub struct Source {
    pub document: Document,
    pub packing: Packing,
    text: Arc<String>,
}

/// What takes one edit back, and what to call that edit if it no longer can be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    /// Nothing for a step that only prepares others, and is skipped quietly.
    pub subject: Option<Subject>,
    undos: Vec<Undo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub object: Object,
    pub field: Option<Field>,
    pub address: String,
    /// In words, before and after the edit.
    pub states: [String; 2],
}

pub struct Editor<'a> {
    source: &'a Source,
    recorder: Recorder,
    /// The elements of the objects that were added.
    added: HashMap<Id, At>,
    subject: Option<Subject>,
    splices: Vec<Splice>,
}

type Edited<T = ()> = Result<T, Refusal>;

impl Source {
    pub fn read(bytes: &[u8]) -> Result<Source, ReadError> {
        let mut reader = Reader::new(Detail::Everything);
        let Unpacked { text, packing, .. } = container::unpack(&mut reader, bytes)?;
        Source::of(reader, text.into_owned(), packing)
    }

    fn of(mut reader: Reader, text: String, packing: Packing) -> Result<Source, ReadError> {
        let unpacked = Unpacked { text: Cow::Borrowed(&text), packing, xml_bytes: text.len() };
        let (set, contents) = crate::read_text(&mut reader, &unpacked)?;
        Ok(Source { document: reader.into_document(set, contents), packing, text: Arc::new(text) })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Devices go between files of one schema only.
    pub fn schema(&self) -> &str {
        self.document
            .origin()
            .and_then(|origin| origin.minor_version.as_deref())
            .unwrap_or_default()
    }

    /// The elements of these objects, as Live wrote them.
    pub fn xml_of(&self, ids: &[&Id]) -> Vec<Option<String>> {
        let mut sheet = Sheet::new(Arc::clone(&self.text));
        let xml =
            |id: &&Id| sheet.at_offset(*self.document.offsets.get(*id)?).map(|at| sheet.text(at));
        ids.iter().map(xml).collect()
    }

    pub fn edit(&self) -> Result<Editor<'_>, Refusal> {
        let why = match self.packing.encoding {
            _ if !self.document.is_set() => "this is a preset, and only a set can be edited",
            _ if self.document.is_newer() => {
                "this set is from a newer Live, whose format is not known"
            }
            Encoding::Repaired => "this set's text is damaged, and an edit would make that final",
            _ => {
                let recorder =
                    Recorder { sheet: Sheet::new(Arc::clone(&self.text)), undos: Vec::new() };
                return Ok(Editor {
                    source: self,
                    recorder,
                    added: HashMap::new(),
                    subject: None,
                    splices: Vec::new(),
                });
            }
        };
        Err(Refusal::unsupported(why).then(IN_LIVE))
    }
}

impl Editor<'_> {
    /// Names the edits that follow.
    pub fn begin(&mut self, subject: Subject) {
        self.close();
        self.subject = Some(subject);
    }

    /// Takes an earlier change back, and gives the edits that have since been built upon.
    pub fn take_back(&mut self, splices: &[Splice]) -> Vec<Subject> {
        let mut conflicts: Vec<Subject> = Vec::new();
        for Splice { subject, undos } in splices.iter().rev() {
            self.close();
            self.subject = subject.clone();
            self.subject.iter_mut().for_each(|subject| subject.states.reverse());
            if undos.iter().rev().all(|undo| self.recorder.perform(undo).is_some()) {
                continue;
            }
            for undo in std::mem::take(&mut self.recorder.undos).iter().rev() {
                self.recorder.perform(undo);
            }
            self.recorder.undos.clear();
            conflicts.extend(subject.clone().filter(|subject| !conflicts.contains(subject)));
        }
        conflicts
    }

    /// The edited file, read afresh, and what takes the edits back.
    pub fn finish(mut self) -> Result<(Source, Vec<Splice>), ReadError> {
        self.close();
        let text = self.recorder.sheet.text(Sheet::DOCUMENT);
        drop(self.recorder);
        Ok((Source::of(Reader::new(Detail::Everything), text, self.source.packing)?, self.splices))
    }

    /// Deletes a clip or a locator.
    pub fn remove(&mut self, id: &Id) -> Edited {
        let at = self.element(id)?;
        self.recorder.remove(at);
        Ok(())
    }

    /// What was done since the last call is taken back whole or not at all.
    fn close(&mut self) {
        self.close_as(self.subject.clone());
    }

    fn close_as(&mut self, subject: Option<Subject>) {
        let undos = std::mem::take(&mut self.recorder.undos);
        self.splices.extend((!undos.is_empty()).then_some(Splice { subject, undos }));
    }

    fn sheet(&mut self) -> &mut Sheet {
        &mut self.recorder.sheet
    }

    fn element(&mut self, id: &Id) -> Edited<At> {
        let offset = self.source.document.offsets.get(id);
        let found = self.added.get(id).copied().or_else(|| self.recorder.sheet.at_offset(*offset?));
        found.ok_or_else(|| {
            Refusal::unsupported(format!("{id} has no place in the file yet"))
                .then("If this same change makes it, apply that part first.")
        })
    }

    fn require(&mut self, from: At, path: &str) -> Edited<At> {
        self.sheet().find(from, path).ok_or_else(|| lacking(path))
    }

    fn below(&mut self, id: &Id, path: &str) -> Edited<At> {
        let at = self.element(id)?;
        self.require(at, path)
    }

    fn new_child(&mut self, parent: At, xml: &str) -> Edited<At> {
        self.sheet().parse_for(parent, xml).ok_or_else(|| lacking("element to copy"))
    }

    /// From Live 10 on, every item of a list has an id.
    fn id_attribute(&self, id: u64) -> String {
        if self.is_before(10) { String::new() } else { format!(" Id=\"{id}\"") }
    }

    fn is_before(&self, live: u32) -> bool {
        crate::major(self.source.schema()).is_none_or(|major| major < live)
    }

    fn set_text(&mut self, at: At, name: &str, text: &str) -> Edited {
        if text.contains(|letter: char| {
            letter.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&letter)
        }) {
            return Err(Refusal::invalid("the text has a character that XML cannot hold")
                .then("Leave it out."));
        }
        self.recorder
            .set_quoted(at, name, &format!("\"{}\"", escaped(text)))
            .ok_or_else(|| lacking(name))
    }

    /// A number that is there already keeps its digits.
    fn set_number(&mut self, at: At, name: &str, number: f64) -> Edited {
        let is_there = self.sheet().number(at, name).is_some_and(|now| (now - number).abs() < 1e-9);
        if is_there { Ok(()) } else { self.set_text(at, name, &(number + 0.0).to_string()) }
    }

    fn put(&mut self, from: At, path: &str, text: &str) -> Edited {
        let at = self.require(from, path)?;
        self.set_text(at, "Value", text)
    }

    fn put_number(&mut self, from: At, path: &str, number: f64) -> Edited {
        let at = self.require(from, path)?;
        self.set_number(at, "Value", number)
    }

    /// For elements that only some versions have.
    fn put_if_there(&mut self, from: At, path: &str, text: &str) -> Edited {
        self.sheet().find(from, path).map_or(Ok(()), |at| self.set_text(at, "Value", text))
    }

    fn empty(&mut self, from: At, path: &str) {
        self.sheet().list(from, path).into_iter().for_each(|child| self.recorder.remove(child));
    }
}

fn lacking(what: &str) -> Refusal {
    Refusal::unsupported(format!("this file has no {what} there")).then(IN_LIVE)
}

/// As Live escapes a value. It leaves apostrophes alone.
fn escaped(text: &str) -> String {
    quick_xml::escape::partial_escape(text).replace('"', "&quot;")
}

/// Live keeps these as 32-bit floats. One that is a hair from a round figure is written as that.
fn float(number: f64) -> String {
    let round: f64 = format!("{number:.4e}").parse().unwrap_or(number);
    let is_round = (round - number).abs() <= 5e-7 * number.abs();
    ((if is_round { round } else { number }) as f32 + 0.0).to_string()
}
