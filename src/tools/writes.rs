//! The tools that write. Each only turns its arguments into requests; the Writer does the rest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use setwright_actors::Edge;
use setwright_actors::bus::BusError;
use setwright_actors::writer::{Destination, Source, Write};
use setwright_journal::Key;
use setwright_plan::{Amount, NewKind, OutcomeKind, Receipt, Request};
use setwright_set::{Code, Refusal};

use super::loading;
use super::{Access, Answer, Arguments, Context};

const MAX_KEY_BYTES: usize = 200;
const MAX_REVERTED: usize = 100;

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Commit {
    /// Else previews.
    pub apply: Option<bool>,
    pub key: Option<String>,
    /// In a copy, unless `overwrite`.
    pub set_file: Option<String>,
    pub overwrite: Option<bool>,
}

impl Commit {
    /// `content` is all else that makes the call what it is.
    pub(super) fn key(&self, tool: &str, content: &impl Serialize) -> Result<Option<Key>, Refusal> {
        let Some(text) = given(&self.key) else { return Ok(None) };
        if text.len() > MAX_KEY_BYTES {
            return Err(Refusal::new(
                Code::TooLarge,
                format!("a key can be at most {MAX_KEY_BYTES} bytes long"),
            ));
        }
        let content = serde_json::to_vec(content).unwrap_or_default();
        Ok(Some(Key {
            text,
            content: format!("{tool} {} {:08x}", content.len(), crc32fast::hash(&content)),
        }))
    }

    fn destination(&self) -> Result<Option<Destination>, Refusal> {
        match (given(&self.set_file), self.overwrite == Some(true)) {
            (None, true) => {
                Err(Refusal::invalid("`overwrite` goes with `set_file`").then("Leave it out."))
            }
            (path, overwrite) => Ok(path.map(|path| Destination { path, overwrite })),
        }
    }
}

/// A tool whose arguments are requests, and which can so be a step of `apply_plan`.
pub(super) trait Requests: Arguments {
    async fn requests(&self, edge: &Edge) -> Result<Vec<Request>, Refusal>;
}

/// Declares such a tool.
macro_rules! writing_tool {
    ($tool:ident, $name:literal, $access:ident, $description:literal) => {
        impl $crate::tools::Arguments for $tool {
            const NAME: &'static str = $name;
            const DESCRIPTION: &'static str = $description;
            const ACCESS: $crate::tools::Access = $crate::tools::Access::$access;

            async fn run(
                self,
                context: &$crate::tools::Context,
            ) -> Result<$crate::tools::Answer, Refusal> {
                let requests = self.requests(&context.edge).await?;
                let source = setwright_actors::writer::Source::Steps(vec![requests]);
                $crate::tools::writes::write::<Self>(context, source, &self.commit).await
            }
        }
    };
}
pub(super) use writing_tool;

#[derive(Deserialize, JsonSchema)]
pub struct CreateObjects {
    items: Vec<NewObject>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Deserialize, JsonSchema)]
struct NewObject {
    kind: Kind,
    name: Option<String>,
    /// Clip: "Bass/scene 2" or "Bass/bar 33". Locator: "bar 33". Track or scene: its position, as "track 3"; default last. Take lane: its track. Chain: its rack.
    at: Option<String>,
    /// Of a clip, as "4 bars"; default 1 bar, or the whole file.
    length: Option<String>,
    /// An audio clip's file.
    file: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    MidiTrack,
    AudioTrack,
    ReturnTrack,
    Scene,
    MidiClip,
    AudioClip,
    Locator,
    TakeLane,
    Chain,
}

writing_tool!(
    CreateObjects,
    "create_objects",
    MayDestroy,
    "Add tracks, returns, scenes, empty MIDI clips and audio clips (Session or Arrangement), locators, take lanes and rack chains, as one change. Later items can name earlier ones."
);

impl Requests for CreateObjects {
    async fn requests(&self, edge: &Edge) -> Result<Vec<Request>, Refusal> {
        let mut requests = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            requests.push(
                item.request(edge)
                    .await
                    .map_err(|refusal| refusal.at(&format!("item {}", index + 1)))?,
            );
        }
        Ok(requests)
    }
}

impl NewObject {
    async fn request(&self, edge: &Edge) -> Result<Request, Refusal> {
        let (name, at, length) = (self.name.clone(), given(&self.at), given(&self.length));
        let kind = match (self.kind, given(&self.file), &at) {
            (Kind::AudioClip, Some(file), Some(at)) => {
                return Ok(Request::Import {
                    sample: loading::audio_file(edge, &file).await?,
                    name: given(&name),
                    at: at.clone(),
                    length,
                });
            }
            (Kind::AudioClip, ..) => {
                return Err(Refusal::invalid("an audio clip needs `file` and `at`")
                    .then("Give the file's full path, and a place like Vocals/bar 33."));
            }
            (_, Some(_), _) => {
                return Err(
                    Refusal::invalid("only an audio clip takes a `file`").then("Leave it out.")
                );
            }
            (Kind::MidiTrack, ..) => NewKind::MidiTrack,
            (Kind::AudioTrack, ..) => NewKind::AudioTrack,
            (Kind::ReturnTrack, ..) => NewKind::ReturnTrack,
            (Kind::Scene, ..) => NewKind::Scene,
            (Kind::MidiClip, ..) => NewKind::MidiClip,
            (Kind::Locator, ..) => NewKind::Locator,
            (Kind::TakeLane, ..) => NewKind::TakeLane,
            (Kind::Chain, ..) => NewKind::Chain,
        };
        Ok(Request::Create { kind, name, at, length })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SetValues {
    changes: Vec<ValueChange>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Deserialize, JsonSchema)]
struct ValueChange {
    /// "song", "main", "Bass", "return A", "scene 2", "Bass/bar 33", "Bass/EQ Eight".
    target: String,
    /// Song: tempo, meter, scale. Track: name, color, volume, pan, mute, solo, arm, "send A", input, output. Clip: length, looping, split, gain, transpose, warp. Device: on, sidechain, or a parameter. All: read_guide "properties".
    name: String,
    /// With its unit, as Live displays it: "-6 dB", "25L", "250 Hz", "40%", "on", "6/8", "D Dorian", "red", "8 bars".
    value: Option<String>,
    /// Instead of value, a relative change: "-1.5 dB".
    by: Option<String>,
}

writing_tool!(
    SetValues,
    "set_values",
    Adds,
    "Set tempo, meter, scale, names, colours, the mixer, routing, clip settings and device parameters, in display units, as one change."
);

impl Requests for SetValues {
    async fn requests(&self, _: &Edge) -> Result<Vec<Request>, Refusal> {
        let request = |(index, change): (usize, &ValueChange)| {
            let amount = match (change.value.clone(), given(&change.by)) {
                (Some(value), None) => Amount::To(value),
                (value, Some(by)) if given(&value).is_none() => Amount::By(by),
                _ => {
                    return Err(Refusal::invalid(format!(
                        "`changes[{index}]` needs either `value` or `by`"
                    )));
                }
            };
            Ok(Request::Set { target: change.target.clone(), name: change.name.clone(), amount })
        };
        self.changes.iter().enumerate().map(request).collect()
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CopyObjects {
    items: Vec<Copying>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Deserialize, JsonSchema)]
struct Copying {
    /// A clip ("Bass/scene 2", "Bass/bar 33"), range ("bars 9-16" on all tracks, "Bass/bars 9-16"), device, pad ("Drums/Drum Rack/C1"), track, scene or locator.
    from: String,
    /// Clip: "Bass/scene 3" or "Bass/bar 49". Scene: "scene 4", or "bar 17" to lay its clips on the timeline. Range or locator: "bar 17". Device: a track, chain or device. Pad: an empty one. Track: leave out.
    to: Option<String>,
    /// true moves it instead.
    r#move: Option<bool>,
    /// As "16 bars": on the timeline, one clip that loops for that long.
    length: Option<String>,
}

writing_tool!(
    CopyObjects,
    "copy_objects",
    MayDestroy,
    "Copy or move clips, bars, devices and pads, and duplicate tracks and scenes, as one change. Covering the producer's clips needs confirmation."
);

impl Requests for CopyObjects {
    async fn requests(&self, _: &Edge) -> Result<Vec<Request>, Refusal> {
        let request = |item: &Copying| Request::Copy {
            from: item.from.clone(),
            to: given(&item.to),
            is_move: item.r#move == Some(true),
            length: given(&item.length),
        };
        Ok(self.items.iter().map(request).collect())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteObjects {
    /// As they stand before the call: "Bass/scene 2", "Bass/bars 9-12", "track 3".
    targets: Vec<String>,
    #[serde(flatten)]
    commit: Commit,
}

writing_tool!(
    DeleteObjects,
    "delete_objects",
    MayDestroy,
    "Delete clips, bars, devices, pads, tracks, scenes and locators, as one change. Deleting the producer's work needs confirmation."
);

impl Requests for DeleteObjects {
    async fn requests(&self, _: &Edge) -> Result<Vec<Request>, Refusal> {
        Ok(self.targets.iter().map(|target| Request::Delete { target: target.clone() }).collect())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct WriteNotes {
    /// "Bass/scene 2", "Bass/bar 33" or "selected". A clip is made if need be.
    target: String,
    /// Items separated by ; or new lines. "1|1 C1 1/8 v110; 1|2.5 Eb1 1/16 v80 p50" is bar|beat, pitch (C3 = 60), length, velocity, chance. "1|1 [C3 Eb3 G3] 1bar". "kick 1/16: x... x... X... o..." is a lane on the kit's own pad. "chords: 1|1 Cm7 2bar". "repeat bars 1-2 through 8". Positions are the clip's own bars, also on the timeline.
    notes: String,
    /// Default add.
    mode: Option<Mode>,
    /// With replace, the clip's bars to clear first, as "bars 3-4"; default every note.
    range: Option<String>,
    #[serde(flatten)]
    commit: Commit,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Add,
    Replace,
}

writing_tool!(
    WriteNotes,
    "write_notes",
    MayDestroy,
    "Add or replace MIDI notes in a Session or Arrangement clip, in the notation that read_set gives. Overwriting the producer's notes needs confirmation."
);

impl Requests for WriteNotes {
    async fn requests(&self, _: &Edge) -> Result<Vec<Request>, Refusal> {
        let replace = self.mode == Some(Mode::Replace);
        Ok(vec![Request::Notes {
            target: self.target.clone(),
            notes: self.notes.clone(),
            replace,
            range: given(&self.range),
        }])
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RevertChange {
    /// As "c12", or "c12, c14".
    change: String,
    /// Only this track's part.
    target: Option<String>,
    #[serde(flatten)]
    commit: Commit,
}

impl Arguments for RevertChange {
    const NAME: &'static str = "revert_change";
    const DESCRIPTION: &'static str = "Take back any earlier change, in any order. The producer's later edits stay, listed as conflicts. A revert can be reverted.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let ids = self.change.split([',', ' ']).filter(|id| !id.is_empty());
        let numbers: Vec<u64> =
            ids.map(|id| number(id, 'c', "change")).collect::<Result<_, _>>()?;
        if !(1..=MAX_REVERTED).contains(&numbers.len()) {
            return Err(Refusal::invalid(format!(
                "`change` takes 1 to {MAX_REVERTED} change ids, like c12"
            )));
        }
        let source = match given(&self.target) {
            Some(track) => Source::RevertOn(numbers, track),
            None => Source::Revert(numbers),
        };
        write::<Self>(context, source, &self.commit).await
    }
}

/// The number in an id such as `c12`.
pub fn number(id: &str, letter: char, noun: &str) -> Result<u64, Refusal> {
    let digits = id.trim().to_lowercase();
    let not_an_id = || {
        Refusal::new(Code::NotFound, format!("there is no {noun} {}", setwright_music::quote(id)))
            .then(format!("A {noun} id looks like {letter}12."))
    };
    digits.strip_prefix(letter).unwrap_or(&digits).parse().map_err(|_| not_an_id())
}

/// Clients fill unused fields with empty text as well as with null.
pub fn given(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.trim().is_empty())
}

pub(super) async fn write<A: Arguments>(
    context: &Context,
    source: Source,
    commit: &Commit,
) -> Result<Answer, Refusal> {
    write_as(&context.edge, A::NAME, source, commit).await
}

/// `tool` is what the journal will call it.
pub(super) async fn write_as(
    edge: &Edge,
    tool: &str,
    source: Source,
    commit: &Commit,
) -> Result<Answer, Refusal> {
    let destination = commit.destination()?;
    let (key, apply) = (commit.key(tool, &(&source, &destination))?, commit.apply == Some(true));
    let written =
        edge.write(Write { tool: tool.to_owned(), source, apply, key, destination }).await;
    Ok(written.unwrap_or_else(|error| interrupted(error, apply)).into())
}

/// A crash in the middle of a write leaves its outcome unknown.
pub fn interrupted(error: BusError, may_have_written: bool) -> Receipt {
    match error {
        BusError::Crashed(_) if may_have_written => Receipt::because(
            OutcomeKind::Indeterminate,
            Refusal::from(error)
                .then("Do not repeat the call: list_changes shows whether it happened."),
        ),
        _ => Refusal::from(error).into(),
    }
}
