//! The takes under `SETWRIGHT_HOME/takes`: a folder for each listen, with its WAVs and its record.
//!
//! Everything here blocks on the disk. A listen exists once its record does, which is written last.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use setwright_critic::ear::Stretch;
use setwright_dsp::mix::Bar;
use setwright_dsp::{Audio, WavEncoding, write_wav};
use setwright_set::{Code, Refusal, Set};

pub const FORMAT: u32 = 1;
pub const DEFAULT_CAP_BYTES: u64 = 2 << 30;
const RECORD: &str = "listen.json";
const SET: &str = "set.msgpack";

#[derive(Clone, Debug)]
pub struct Takes {
    folder: PathBuf,
}

/// Takes that sounded together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listen {
    pub format: u32,
    pub number: u64,
    pub simulated: bool,
    /// What was played, such as `bars 1-8` or `scene 2`.
    pub heard: String,
    /// Consecutive, in seconds from the start of each take. The first and last may be partial.
    pub bars: Vec<BarTime>,
    pub takes: Vec<Take>,
    pub state: SetState,
    #[serde(default)]
    pub stretch: Option<Stretch>,
    #[serde(default)]
    pub has_every_track: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BarTime {
    pub number: i64,
    pub start_s: f64,
    pub end_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Take {
    /// As `t3.1`: the listen's number, then the take's.
    pub id: String,
    /// The track's address.
    pub target: String,
    /// Its id in that run of Live.
    #[serde(default)]
    pub track: Option<String>,
    pub file: PathBuf,
    pub part: Part,
    /// The file holds the track's own fader and pan. This is what its groups do to it afterwards,
    /// and None if it never reaches the main track, or no one figure says how loud.
    pub gain_db: Option<f64>,
    /// Why there is no gain.
    #[serde(default)]
    pub left_out: Option<String>,
    /// Of its groups, from -1 to 1.
    pub pan: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The main track.
    Mix,
    /// A track that shares the mix with the others of this kind.
    Track,
    /// A group whose own tracks have takes too, so that adding it would count them twice.
    Sum,
}

/// The set as it was while it played.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SetState {
    /// Changes whenever Live opens a set.
    pub run: String,
    /// The newest change in the journal.
    pub after_change: Option<u64>,
    /// None if it is automated.
    pub tempo: Option<f64>,
    pub mixer: Vec<Strip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    pub track: String,
    /// None is minus infinity.
    pub volume_db: Option<f64>,
    pub pan: f64,
    pub is_muted: bool,
    pub is_soloed: bool,
    pub devices: Vec<String>,
}

impl Listen {
    pub fn take(&self, id: &str) -> Option<&Take> {
        self.takes.iter().find(|take| take.id.eq_ignore_ascii_case(id.trim()))
    }

    /// The takes whose powers add up to the mix.
    pub fn tracks(&self) -> impl Iterator<Item = &Take> {
        self.takes.iter().filter(|take| take.part == Part::Track)
    }

    pub fn bars_at(&self, sample_rate: u32) -> Vec<Bar> {
        let frame = |seconds: f64| (seconds * f64::from(sample_rate)).round() as usize;
        let bar = |time: &BarTime| Bar {
            number: time.number,
            frames: frame(time.start_s)..frame(time.end_s),
        };
        self.bars.iter().map(bar).collect()
    }

    pub fn data_source(&self) -> &'static str {
        if self.simulated { "simulated" } else { "live" }
    }
}

impl Take {
    pub fn why_left_out(&self) -> Option<String> {
        let why = self.left_out.as_deref().unwrap_or("it does not reach the mix");
        self.gain_db.is_none().then(|| why.to_owned())
    }

    /// As `setwright_dsp::mix::Track` wants it.
    pub fn gain_db_or_silence(&self) -> f64 {
        self.gain_db.unwrap_or(f64::NEG_INFINITY)
    }
}

impl Takes {
    pub fn new(home: &Path) -> Takes {
        Takes { folder: home.join("takes") }
    }

    /// The listen that has this take, and the take's place in it.
    pub fn find(&self, id: &str) -> Result<(Listen, usize), Refusal> {
        let number = id.trim().strip_prefix(['t', 'T']).and_then(|rest| rest.split_once('.'));
        let number = number.and_then(|(listen, _)| listen.parse().ok());
        let listen = number.map(|number| self.read(number)).transpose()?.flatten();
        let found = listen.and_then(|listen| {
            let take = listen.take(id)?;
            let place = listen.takes.iter().position(|each| each == take)?;
            Some((listen, place))
        });
        found.ok_or_else(|| {
            Refusal::new(Code::NotFound, format!("there is no take `{id}`"))
                .then("Give an id from listen, like t3.1. The oldest takes go to make room.")
        })
    }

    pub fn newest_first(&self) -> impl Iterator<Item = Listen> {
        self.numbers().into_iter().rev().filter_map(|number| self.read(number).ok()?)
    }

    pub fn keep_set(&self, number: u64, set: &Set) -> io::Result<()> {
        fs::write(
            self.folder_of(number).join(SET),
            rmp_serde::to_vec_named(set).map_err(io::Error::other)?,
        )
    }

    /// As it was when the listen began.
    pub fn set_of(&self, number: u64) -> Option<Set> {
        rmp_serde::from_slice(&fs::read(self.folder_of(number).join(SET)).ok()?).ok()
    }

    /// Makes the folder of a new listen. Numbers only rise, since the newest folder always stays.
    pub fn begin(&self) -> io::Result<u64> {
        fs::create_dir_all(&self.folder)?;
        let number = self.numbers().last().map_or(1, |newest| newest.saturating_add(1));
        fs::create_dir(self.folder_of(number))?;
        Ok(number)
    }

    /// Writes the take at `place`, from 0, and gives its id and its file.
    pub fn add(&self, number: u64, place: usize, audio: &Audio) -> io::Result<(String, PathBuf)> {
        let id = format!("t{number}.{}", place + 1);
        let file = self.folder_of(number).join(format!("{id}.wav"));
        write_wav(audio, WavEncoding::Float32, BufWriter::new(File::create(&file)?))?;
        Ok((id, file))
    }

    /// Publishes the listen, then removes the oldest others until all fit in `cap_bytes`.
    pub fn finish(&self, listen: &Listen, cap_bytes: u64) -> io::Result<()> {
        let folder = self.folder_of(listen.number);
        crate::disk::replace(&folder.join(RECORD), &serde_json::to_vec_pretty(listen)?)?;
        let mut total = bytes_in(&folder);
        for number in self.numbers().into_iter().rev().filter(|number| *number < listen.number) {
            let older = self.folder_of(number);
            let is_unfinished = !older.join(RECORD).exists();
            total += if is_unfinished { 0 } else { bytes_in(&older) };
            if (is_unfinished || total > cap_bytes)
                && let Err(error) = fs::remove_dir_all(&older)
            {
                tracing::warn!(%error, number, "an old listen was not removed");
            }
        }
        Ok(())
    }

    /// Removes a listen that was begun and not finished, whose ids nobody has seen.
    pub fn abandon(&self, number: u64) {
        // The next listen to finish removes whatever is left.
        let _ = fs::remove_dir_all(self.folder_of(number));
    }

    fn read(&self, number: u64) -> Result<Option<Listen>, Refusal> {
        let Ok(bytes) = fs::read(self.folder_of(number).join(RECORD)) else { return Ok(None) };
        let unreadable = |code, why: &str| {
            Refusal::new(code, format!("the record of takes t{number} {why}")).then("Listen again.")
        };
        let damaged = |_| unreadable(Code::NoEvidence, "is damaged");
        let record: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        if record["format"] != FORMAT {
            return Err(unreadable(Code::Unsupported, "is from another version of Setwright"));
        }
        let mut listen = Listen::deserialize(record).map_err(damaged)?;
        // The home may have moved since.
        for take in &mut listen.takes {
            take.file = self.folder_of(number).join(take.file.file_name().unwrap_or_default());
        }
        Ok(Some(listen))
    }

    fn folder_of(&self, number: u64) -> PathBuf {
        self.folder.join(number.to_string())
    }

    /// Oldest first.
    fn numbers(&self) -> Vec<u64> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut numbers: Vec<u64> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        numbers
    }
}

fn bytes_in(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}
