//! The TakeKeeper actor: the socket to the taps, and the files of the listen that is under way.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, ready};
use serde::{Deserialize, Serialize};
use setwright_dsp::decode;
use setwright_music::{MeterMap, Span};
use setwright_set::{Code, Refusal};

use super::cutting::{self, Cutting, Timing};
use super::note::{FORMAT, Note};
use super::tap_link::{self, TapLink};
use crate::bus::{Serve, Service};
use crate::takes::{BarTime, DEFAULT_CAP_BYTES, Takes};

/// Windows can keep a recording locked for a while after its track has gone.
const OPENING_PAUSES_MS: [u64; 4] = [50, 200, 500, 1500];

pub struct TakeKeeper {
    home: PathBuf,
    pub(super) takes: Takes,
    pub(super) cap_bytes: u64,
    link: Option<TapLink>,
}

/// Work for the keeper's own thread.
pub struct Errand<F>(pub F);

/// A take that is on disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filed {
    pub id: String,
    pub file: PathBuf,
    pub bars: Vec<BarTime>,
    pub is_silent: bool,
}

/// Where taps look for their engine and write what they heard.
pub fn tap_folder(home: &Path) -> PathBuf {
    home.join("tap")
}

/// It exists from before a listen first changes the set until all is put back.
pub fn note_file(home: &Path) -> PathBuf {
    home.join("listening.json")
}

impl Service for TakeKeeper {
    const NAME: &'static str = "TakeKeeper";
    const CAPACITY: usize = 4;
    const IS_SERIAL: bool = true;
}

impl<T: Send + 'static, F: FnOnce(&mut TakeKeeper) -> T> Serve<Errand<F>> for TakeKeeper {
    type Reply = T;

    fn serve(&mut self, Errand(errand): Errand<F>) -> LocalBoxFuture<'static, T> {
        ready(errand(self)).boxed_local()
    }
}

impl TakeKeeper {
    pub fn new(home: &Path) -> TakeKeeper {
        let chosen = std::env::var("SETWRIGHT_TAKES_BYTES").ok().and_then(|it| it.parse().ok());
        TakeKeeper {
            home: home.to_owned(),
            takes: Takes::new(home),
            cap_bytes: chosen.unwrap_or(DEFAULT_CAP_BYTES),
            link: None,
        }
    }

    /// One that cannot be read is set aside, or it would bar every later listen.
    pub(super) fn note(&self) -> Option<Note> {
        let file = note_file(&self.home);
        let note = serde_json::from_slice::<Note>(&fs::read(&file).ok()?).ok();
        let note = note.filter(|note| note.format == FORMAT);
        if note.is_none() {
            tracing::warn!("the note of an unfinished listen cannot be read");
            let _ = fs::rename(&file, file.with_extension("unreadable"));
        }
        note
    }

    pub(super) fn save_note(&self, note: &Note) -> Result<(), Refusal> {
        let save = || crate::disk::replace(&note_file(&self.home), &serde_json::to_vec(note)?);
        save().map_err(|error| Refusal { code: Code::JournalUnavailable, ..self.unwritten(error) })
    }

    pub(super) fn remove_note(&self) -> Result<(), Refusal> {
        match fs::remove_file(note_file(&self.home)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.unwritten(error)),
            _ => Ok(()),
        }
    }

    pub(super) fn open_link(&mut self) -> Result<(), Refusal> {
        self.close_link()?;
        let link = TapLink::open(&tap_folder(&self.home));
        self.link = Some(link.map_err(|error| self.unwritten(error))?);
        Ok(())
    }

    pub(super) fn link(&mut self) -> Result<&mut TapLink, Refusal> {
        self.link.as_mut().ok_or_else(|| {
            Refusal::new(Code::Internal, "the link to the taps was lost").then("Listen again.")
        })
    }

    pub(super) fn close_link(&mut self) -> Result<(), Refusal> {
        self.link = None;
        tap_link::clear(&tap_folder(&self.home));
        Ok(())
    }

    pub(super) fn file(&self, listen: u64, place: usize, cut: Cutting) -> Result<Filed, Refusal> {
        let (id, file) =
            self.takes.add(listen, place, &cut.audio).map_err(|error| self.unwritten(error))?;
        Ok(Filed { id, file, is_silent: cut.is_silent(), bars: cut.bars })
    }

    pub(super) fn unwritten(&self, error: io::Error) -> Refusal {
        Refusal::new(Code::Internal, format!("{} cannot be written: {error}", self.home.display()))
            .then("Check that its disk has room, and listen again.")
    }
}

pub(super) fn cut_recording(
    file: &Path,
    timing: &Timing,
    span: Span,
    meters: &MeterMap,
) -> Result<Cutting, Refusal> {
    let mut opened = File::open(file);
    for pause in OPENING_PAUSES_MS {
        if opened.is_err() {
            std::thread::sleep(Duration::from_millis(pause));
            opened = File::open(file);
        }
    }
    let opened = opened.map_err(|error| unreadable(file, error))?;
    let decoded = decode(io::BufReader::new(opened)).map_err(|error| unreadable(file, error))?;
    cutting::from_recording(&decoded.audio, timing, span, meters)
}

pub(super) fn unreadable(file: &Path, error: impl std::fmt::Display) -> Refusal {
    Refusal::new(Code::NoEvidence, format!("{} cannot be read: {error}", file.display()))
        .then("Listen again.")
}
