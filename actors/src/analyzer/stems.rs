//! Checks a folder of exported stems.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use setwright_critic::role_in;
use setwright_dsp::stems::{Expected, ExpectedStem, StemFile, StemsReport, assign, check_stems};
use setwright_dsp::{DecodeError, Decoder};
use setwright_music::words;
use setwright_set::Refusal;

use super::measure::Source;
use super::{Analysis, Bench, files};

/// All are open at once, and macOS allows a process 256 files.
const MAX_STEMS: usize = 200;
const MIX_WORDS: [&str; 5] = ["main", "master", "mix", "mixdown", "mstr"];

#[derive(Serialize)]
pub struct CheckStems {
    pub folder: PathBuf,
    /// A file or a take. Default: the file in the folder that is named as a mix.
    pub mix: Option<String>,
    /// Empty without a set.
    pub planned: Vec<PlannedStem>,
    /// From the set's first clip to the end of its last, where that is known.
    pub arrangement_s: Option<f64>,
}

/// One file that an export of the set should give.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlannedStem {
    pub name: String,
    /// Why it may be silent.
    pub silent_because: Option<String>,
    /// The places of the stems that carry it on its way to the main track.
    pub inside: Vec<usize>,
    pub reaches_main: bool,
}

#[derive(Serialize, Deserialize)]
pub struct CheckedStems {
    pub report: StemsReport,
    /// False if no file is named after a track: the folder is then of another set.
    pub is_against_set: bool,
}

impl Analysis for CheckStems {
    const NAME: &'static str = "check_stems";
    type Answer = CheckedStems;

    fn run(self, bench: &Bench) -> Result<CheckedStems, Refusal> {
        let mut paths = files::audio_in(&self.folder, 0, MAX_STEMS)?;
        let titles: Vec<String> = paths.iter().map(|path| files::title(path)).collect();
        let mut stems: Vec<ExpectedStem> = self.planned.iter().map(PlannedStem::expected).collect();
        let tracks = assign(&titles.iter().map(String::as_str).collect::<Vec<_>>(), &stems);
        let has_file = |stem: &usize| tracks.contains(&Some(*stem));
        for (stem, planned) in stems.iter_mut().zip(&self.planned) {
            stem.is_left_out_of_sum = !planned.reaches_main || planned.inside.iter().any(has_file);
        }
        let is_against_set = tracks.iter().any(Option::is_some);
        stems.retain(|_| is_against_set);
        let mix = match &self.mix {
            Some(text) => Some(Source::find(bench, text)?.file().to_owned()),
            None => find_mix(&titles, &tracks).map(|place| paths[place].clone()),
        };
        if let Some(mix) = mix.as_ref().filter(|_| self.mix.is_some()) {
            files::open(mix)?;
        }
        let real_mix = mix.as_ref().and_then(|mix| mix.canonicalize().ok());
        paths.retain(|path| real_mix.is_none() || path.canonicalize().ok() != real_mix);

        let opened = |path: &PathBuf| StemFile {
            name: files::title(path),
            decoder: files::open(path)
                .map_err(|refusal| DecodeError::Unreadable { cause: refusal.message })
                .and_then(|file| Decoder::open(Watched { file, bench })),
        };
        let shortest_s = self.arrangement_s.filter(|_| is_against_set);
        let expected = Expected { stems, shortest_s, ..Expected::default() };
        let report =
            check_stems(paths.iter().map(opened).collect(), mix.as_ref().map(opened), &expected);
        bench.check()?;
        Ok(CheckedStems { report, is_against_set })
    }
}

impl PlannedStem {
    fn expected(&self) -> ExpectedStem {
        let may_be_silent = self.silent_because.is_some();
        ExpectedStem { name: self.name.clone(), may_be_silent, ..ExpectedStem::default() }
    }
}

/// Live names the mix `Song` and a stem `Song Bass`; people call it `Song Master`. Without a set
/// any file may be a stem, so a name that could be a part's is not taken.
fn find_mix(titles: &[String], tracks: &[Option<usize>]) -> Option<usize> {
    let (has_set, names) =
        (tracks.iter().any(Option::is_some), titles.iter().map(|it| words(it)).collect::<Vec<_>>());
    let starts_most = |start: &[String]| {
        let is_stem = |name: &&Vec<String>| {
            let rest = name.strip_prefix(start).unwrap_or_default();
            rest.iter().any(|word| word.parse::<u32>().is_err())
        };
        2 * names.iter().filter(is_stem).count() >= names.len() + usize::from(!has_set)
    };
    let starts_the_others = |place: &usize| {
        let is_a_part = !has_set && names[*place].len() == 1 && role_in(&titles[*place]).is_some();
        starts_most(&names[*place]) && !is_a_part
    };
    let is_called_so = |place: &usize| {
        let Some((last, before)) = names[*place].split_last() else { return false };
        let song = (1..=before.len()).rfind(|end| starts_most(&before[..*end])).unwrap_or(0);
        let own = before[song..].join(" ");
        MIX_WORDS.contains(&last.as_str())
            && (has_set || own.is_empty() || last != "main" && role_in(&own).is_none())
    };
    let free = || (0..titles.len()).filter(|place| tracks[*place].is_none());
    let shortest = |place: &usize| titles[*place].len();
    free().find(starts_the_others).or_else(|| free().filter(is_called_so).min_by_key(shortest))
}

/// A file that stops giving bytes once the job is cancelled.
struct Watched<'a> {
    file: File,
    bench: &'a Bench,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bench.tell("reading the stems").map_err(io::Error::other)?;
        self.file.read(buffer)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_set_a_part_is_not_taken_for_the_mix() {
        for (folder, mix) in [
            ("Song, Song Bass, Song Keys", Some("Song")),
            ("Song Bass, Song Main, Song Vox Main", Some("Song Main")),
            ("Bass, Keys, Night Bus Master", Some("Night Bus Master")),
            ("Bass, Keys, Vox Main", None),
            ("Song Bass, Song Drum Mix, Song Hook Main", None),
            ("Synth, Synth 2", None),
            ("Zork, Zork 2, Zork 3", None),
            ("Bass, Bass Sub, Bass Top", None),
        ] {
            let titles: Vec<String> = folder.split(", ").map(str::to_owned).collect();
            let found = find_mix(&titles, &vec![None; titles.len()]);
            assert_eq!(found.map(|place| titles[place].as_str()), mix, "{folder}");
        }
    }
}
