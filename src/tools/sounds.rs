//! `find_sounds` and `load_sound`.

use schemars::JsonSchema;
use serde::Deserialize;
use setwright_actors::Edge;
use setwright_actors::analyzer::RankByLikeness;
use setwright_actors::atlas::{Find, Found, Hit};
use setwright_plan::{Placing, Request};
use setwright_set::{DeviceKind, Refusal, SoundKind};

use super::writes::{Commit, Requests, given, writing_tool};
use super::{Access, Answer, Arguments, Context, loading, midi};

const USUAL_HITS: usize = 12;
const MOST_HITS: usize = 200;
/// How many samples are heard to find those like another.
const MOST_HEARD: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct FindSounds {
    /// A name, typos allowed; a role ("808 kick"); or a character ("warm pad", "tape delay").
    query: Option<String>,
    kind: Option<Kind>,
    /// A folder on disk to search instead. It is remembered for later searches.
    folder: Option<String>,
    /// A sample's path or `sound`: ranks the matching samples by how much they sound like it.
    like: Option<String>,
    /// Default 12.
    limit: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Instrument,
    AudioEffect,
    MidiEffect,
    Native,
    Preset,
    Plugin,
    MaxDevice,
    Sample,
}

impl Arguments for FindSounds {
    const NAME: &'static str = "find_sounds";
    const DESCRIPTION: &'static str = "Search the producer's browser and folders by name for devices, presets, plug-ins and samples. Give a hit's `sound` to load_sound unchanged.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let (query, folder) = (given(&self.query), given(&self.folder));
        let like = given(&self.like);
        if query.is_none() && folder.is_none() && like.is_none() && self.kind.is_none() {
            return Err(Refusal::invalid("`query` is needed")
                .then("Give a name, a role or a character, as in warm pad."));
        }
        let (kind, device) = match self.kind {
            None => (None, None),
            Some(Kind::Instrument) => (None, Some(DeviceKind::Instrument)),
            Some(Kind::AudioEffect) => (None, Some(DeviceKind::AudioEffect)),
            Some(Kind::MidiEffect) => (None, Some(DeviceKind::MidiEffect)),
            Some(Kind::Native) => (Some(SoundKind::Native), None),
            Some(Kind::Preset) => (Some(SoundKind::Preset), None),
            Some(Kind::Plugin) => (Some(SoundKind::Plugin), None),
            Some(Kind::MaxDevice) => (Some(SoundKind::MaxDevice), None),
            Some(Kind::Sample) => (Some(SoundKind::Sample), None),
        };
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(USUAL_HITS).min(MOST_HITS);
        let query =
            query.unwrap_or_default().chars().take(setwright_set::units::MAX_TEXT_CHARS).collect();
        let find = Find { query, kind, device, folder, limit };
        let (found, distances) = match like {
            Some(like) => alike(&context.edge, &like, find).await?,
            None => (context.edge.atlas(find).await?, Vec::new()),
        };
        let mut lines = vec![format!(
            "hits={} indexed={} data_source={}",
            found.hits.len(),
            found.indexed,
            found.data_source
        )];
        lines.extend(found.notes.iter().map(|note| format!("note: {note}")));
        let distance = |index: usize| distances.get(index).copied();
        lines.extend(found.hits.iter().enumerate().map(|(index, hit)| line(hit, distance(index))));
        if found.hits.iter().any(|hit| hit.about.is_some()) {
            lines.push(
                "What a device is for is model-written; read_guide has more on each.".to_owned(),
            );
        }
        let mut answer = Answer::done(lines, found);
        for (index, distance) in distances.into_iter().enumerate() {
            answer.json["hits"][index]["distance"] = distance.into();
        }
        Ok(answer)
    }
}

/// The samples that `find` gives, nearest to the model first, and their distances from it.
async fn alike(edge: &Edge, like: &str, find: Find) -> Result<(Found, Vec<f64>), Refusal> {
    if find.device.is_some() || find.kind.is_some_and(|kind| kind != SoundKind::Sample) {
        return Err(Refusal::invalid("`like` finds only samples").then("Leave out `kind`."));
    }
    let model = loading::audio_file(edge, like).await?;
    let model = model.file.filter(|_| model.kind == SoundKind::Sample).ok_or_else(|| {
        Refusal::invalid(format!("`like` needs a sample whose file is known, and {like} is none"))
            .then("Give an audio file's full path.")
    })?;
    let limit = find.limit;
    let mut found =
        edge.atlas(Find { kind: Some(SoundKind::Sample), limit: MOST_HEARD, ..find }).await?;
    if found.hits.len() == MOST_HEARD {
        found.notes.push(format!(
            "only {MOST_HEARD} samples were heard; narrow them with `query` or `folder`"
        ));
    }
    let mut others = std::mem::take(&mut found.hits);
    others.retain(|hit| hit.file.as_ref() != Some(&model));
    let files = others.iter().map(|hit| hit.file.clone().unwrap_or_default().into()).collect();
    let mut ranked = edge.analyze(RankByLikeness { model: model.into(), files }).await?;
    let unheard = others.len().saturating_sub(ranked.len());
    found.notes.extend(
        (unheard > 0)
            .then(|| format!("left out {unheard} that are silent or have no readable file")),
    );
    found.notes.push(format!(
        "ranked {} by measured sound, nearest first; distance 0 is the same sound",
        ranked.len()
    ));
    ranked.truncate(limit);
    let mut others: Vec<Option<Hit>> = others.into_iter().map(Some).collect();
    let hit = |(place, distance): (usize, f64)| Some((others.get_mut(place)?.take()?, distance));
    let (hits, distances) = ranked.into_iter().filter_map(hit).unzip();
    Ok((Found { hits, ..found }, distances))
}

fn line(hit: &Hit, distance: Option<f64>) -> String {
    let what = match (hit.kind, hit.seconds) {
        (SoundKind::Sample, Some(seconds)) => format!("sample, {seconds:.2} s"),
        (SoundKind::Sample, None) => "sample".to_owned(),
        (SoundKind::Native, _) => hit.device.word().to_owned(),
        (SoundKind::Plugin, _) => "plug-in".to_owned(),
        (SoundKind::Preset, _) => format!("{} preset", hit.device.word()),
        (SoundKind::MaxDevice, _) => format!("Max {}", hit.device.word()),
    };
    let about = hit
        .about
        .as_ref()
        .map_or(String::new(), |about| format!(": {}", about.trim_end_matches('.')));
    let distance = distance.map_or(String::new(), |distance| format!(", distance {distance:.1}"));
    format!("{} ({what}{distance}{about}) sound={}", hit.name, hit.sound)
}

#[derive(Deserialize, JsonSchema)]
pub struct LoadSound {
    /// A track, a rack or its chain, a pad ("Drums/Drum Rack/C1") or a device; for a sample or MIDI file also a clip's place. "song" takes a MIDI file's tracks, tempo and meter.
    target: String,
    /// One of Live's devices by name, a hit's `sound`, or a file's full path. A folder, or paths one to a line, become a Drum Rack. "chain:vocal" or "chain:PROJECT#TRACK" brings effects from the archive.
    sound: String,
    /// With a device as target. Default after, or inside a rack; an instrument replaces an instrument.
    place: Option<Place>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Place {
    Before,
    After,
    Replace,
}

writing_tool!(
    LoadSound,
    "load_sound",
    MayDestroy,
    "Load a device, preset, plug-in or sample anywhere, or build a kit with named pads. Replacing the producer's instrument needs confirmation. To set its parameters in the same change, use apply_plan."
);

impl Requests for LoadSound {
    async fn requests(&self, edge: &Edge) -> Result<Vec<Request>, Refusal> {
        if midi::is_named_as_one(&self.sound) {
            return Ok(vec![midi::import(edge, &self.sound, &self.target).await?]);
        }
        let placing = self.place.map(|place| match place {
            Place::Before => Placing::Before,
            Place::After => Placing::After,
            Place::Replace => Placing::Replace,
        });
        Ok(vec![Request::Load {
            target: self.target.clone(),
            what: loading::resolve(edge, &self.sound, given(&self.commit.set_file)).await?,
            placing,
        }])
    }
}
