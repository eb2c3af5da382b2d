//! `critique_set`, and the same audit of a file without an engine.

mod heard;
mod listing;
mod way;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::critic::Audit;
use setwright_actors::live_bridge::{Identity, Live, Snapshot};
use setwright_actors::saved::{self, Saved};
use setwright_actors::trial::Ears;
use setwright_actors::writer::{Fix, Propose};
use setwright_critic::ear::{self, Stretch};
use setwright_critic::{Finding, Kind, Options, Report};
use setwright_set::{Code, Id, ObjectKind, Pick, Refusal, Scope, Set};

use super::look::note_first_look;
use super::writes::given;
use super::{Access, Answer, Arguments, Context, memory};
use listing::answer;

const MAX_BARS: f64 = 100_000.0;
/// For the findings of a reply without a focus, which so stays under 1,500 tokens.
const OVERVIEW_BYTES: usize = 4500;

#[derive(Deserialize, JsonSchema)]
pub struct CritiqueSet {
    /// Default: what is unfinished or inaudible. Or mix or sound, from the last listen; arrangement; harmony; a track; or a kind of finding.
    focus: Option<String>,
    /// The length the song is meant to have.
    expected_bars: Option<f64>,
    /// For mix: an audio file or a profile.
    reference: Option<String>,
    /// A sample: whether it fits.
    file: Option<String>,
    /// The producer's words: gives the way to go, and the next moves.
    request: Option<String>,
    /// Prefers moves least tried.
    fresh: Option<bool>,
    set_file: Option<String>,
    #[expect(dead_code, reason = "the front serves pages before a tool runs")]
    cursor: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Critic {
    Audit,
    Harmony,
    Arrangement,
    Ear(ear::Focus),
}

const CRITICS: [(Critic, &[&str], &[Kind]); 5] = [
    (Critic::Audit, &[], Kind::OF_AUDIT),
    (Critic::Harmony, &["harmony", "theory"], Kind::OF_HARMONY),
    (Critic::Arrangement, &["arrangement", "form"], Kind::OF_ARRANGEMENT),
    (Critic::Ear(ear::Focus::Mix), &["mix"], Kind::OF_MIX),
    (Critic::Ear(ear::Focus::Sound), &["sound", "sounds"], Kind::OF_SOUND),
];

/// The set that is judged, open or saved.
struct Subject {
    set: Arc<Set>,
    identity: Option<Identity>,
    file: Option<PathBuf>,
    warnings: Vec<String>,
    breaches: Vec<setwright_als::Breach>,
}

impl Arguments for CritiqueSet {
    const NAME: &'static str = "critique_set";
    const DESCRIPTION: &'static str = "Judge the set, with evidence: gaps, silent or empty tracks, missing samples; or by focus its mix, sounds, arrangement or harmony. Fixes come as plan ids for apply_plan. Changes and plays nothing.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        check_bars(self.expected_bars)?;
        let [focus, reference, sample, request] =
            [&self.focus, &self.reference, &self.file, &self.request].map(given);
        let subject = Subject::read(edge, given(&self.set_file)).await?;
        let usual = match (&reference, &sample) {
            (Some(_), _) => Critic::Ear(ear::Focus::Mix),
            (_, Some(_)) => Critic::Ear(ear::Focus::Sound),
            _ => Critic::Audit,
        };
        let (critic, kind, track) = self::focus(&subject.set, focus.as_deref(), usual)?;
        if usual != Critic::Audit && (critic != usual || reference.is_some() && sample.is_some()) {
            return Err(Refusal::invalid(
                "`reference` goes with the focus mix, and `file` with sound",
            )
            .then("Leave out the one that does not fit."));
        }
        let needs_more = request.is_some() || !matches!(critic, Critic::Audit | Critic::Harmony);
        let ears = if needs_more && subject.identity.is_some() {
            Some(Ears::open(edge).await?)
        } else {
            None
        };
        let rules = if needs_more { memory::rules(edge).await } else { Default::default() };
        let by_ear = async |focus| {
            let unheard = || {
                Refusal::new(Code::NoEvidence, "this needs audio, and a saved set cannot be played")
                    .then("Open it in Live and listen, or give an export to measure_audio.")
            };
            heard::by_ear(
                edge,
                ears.as_ref().ok_or_else(unheard)?,
                focus,
                reference.clone(),
                &rules.barred,
            )
            .await
        };
        let named = request.as_ref().map(|it| setwright_critic::mentioned(&subject.set, it));
        let named = named.unwrap_or_default();
        let (mut report, mut stretch) = match (critic, sample) {
            (Critic::Audit, _) => {
                (subject.audit(edge, self.expected_bars, track.clone(), &named).await?, None)
            }
            (Critic::Harmony, _) => (setwright_critic::audit_harmony(&subject.set), None),
            (Critic::Arrangement, _) => {
                (heard::of_arrangement(edge, &subject.set, ears.as_ref()).await?, None)
            }
            (_, Some(file)) => {
                (heard::of_sample(edge, &subject.set, ears.as_ref(), file).await?, None)
            }
            (Critic::Ear(focus), _) => {
                by_ear(focus).await.map(|(report, stretch)| (report, Some(stretch)))?
            }
        };
        if request.is_some() && focus.is_none() && critic == Critic::Audit {
            if subject.set.clips().next().is_none() {
                return Err(Refusal::new(
                    Code::NoEvidence,
                    "the set has no clips, so there is nothing to judge",
                )
                .then("Start with compose_part, or arrange_song with a brief."));
            }
            let (minor, mut findings): (Vec<_>, Vec<_>) = report
                .findings
                .into_iter()
                .partition(|it| it.is_minor() || it.kind == Kind::EmptyTrack);
            match by_ear(ear::Focus::Mix).await {
                Ok((mix, heard)) => {
                    stretch = Some(heard);
                    findings.extend(mix.findings);
                }
                Err(refusal) => report.not_checked.push(format!("the mix: {refusal}")),
            }
            findings.extend(
                heard::of_arrangement(edge, &subject.set, ears.as_ref())
                    .await
                    .into_iter()
                    .flat_map(|it| it.findings),
            );
            report.findings = [findings, minor].concat();
        }
        report.findings.retain(|finding| kind.is_none_or(|kind| finding.kind == kind));
        setwright_critic::put_first(&subject.set, &named, &mut report.findings);
        let way = match &request {
            Some(request) => Some(
                way::find(
                    edge,
                    request,
                    &subject.set,
                    &report.findings,
                    &rules,
                    self.fresh == Some(true),
                )
                .await?,
            ),
            None => None,
        };
        let room = if critic == Critic::Audit && kind.is_none() && track.is_none() {
            OVERVIEW_BYTES
        } else {
            usize::MAX
        };
        let mut answer = subject.answer(edge, &report, stretch, room).await;
        if let Some((lines, fields)) = way {
            answer.text = format!("{}\n{}", lines.join("\n"), answer.text);
            fields
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| answer.json[key] = value.clone());
        }
        Ok(answer)
    }
}

impl Subject {
    async fn read(edge: &Edge, file: Option<String>) -> Result<Subject, Refusal> {
        let Some(path) = file else {
            let Snapshot { set, identity, .. } = read_open_set(edge).await?;
            return Ok(Subject {
                set: Arc::new(set),
                identity: Some(identity),
                file: None,
                warnings: Vec::new(),
                breaches: Vec::new(),
            });
        };
        let Saved { set, warnings, breaches, .. } = only_sets(saved::read(edge, &path).await?)?;
        Ok(Subject {
            set: Arc::new(set),
            identity: None,
            file: Some(path.into()),
            warnings,
            breaches,
        })
    }

    async fn audit(
        &self,
        edge: &Edge,
        expected_bars: Option<f64>,
        track: Option<Id>,
        named: &[Id],
    ) -> Result<Report, Refusal> {
        let (samples, path) = (self.set.samples(), self.file.clone());
        let missing = edge
            .input(json!("which samples are missing"), move || {
                saved::missing(samples, path.as_deref())
            })
            .await;
        let options = Options {
            expected_bars,
            missing_samples: Some(missing),
            breaches: self.breaches.clone(),
            named: named.to_vec(),
        };
        edge.progress("auditing");
        Ok(edge.audit(Audit { set: Arc::clone(&self.set), options, track }).await?)
    }

    /// In the open set, the fixes are stored as plans first.
    async fn answer(
        mut self,
        edge: &Edge,
        report: &Report,
        stretch: Option<Stretch>,
        room: usize,
    ) -> Answer {
        let Some(identity) = self.identity else {
            return answer(report, &[], "file", &self.warnings, room);
        };
        note_first_look(edge, &identity.run).await;
        let fix = |it: &Finding| Fix {
            tool: if it.severity.is_some() {
                format!("fix {}", it.kind.as_str())
            } else {
                CritiqueSet::NAME.to_owned()
            },
            requests: it.requests.clone(),
            trial: it.remedy.clone().zip(stretch.clone()),
        };
        let (data_source, fixes) =
            (identity.data_source(), report.findings.iter().map(fix).collect());
        let proposed = edge.afresh().write(Propose { set: self.set, identity, fixes }).await;
        let plans = proposed.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(|refusal| {
            self.warnings.push(format!("no plans are offered: {refusal}"));
            Vec::new()
        });
        answer(report, &plans, data_source, &self.warnings, room)
    }
}

async fn read_open_set(edge: &Edge) -> Result<Snapshot, Refusal> {
    let devices = Live(edge).read(&Scope { devices: Pick::all(), ..Scope::default() }).await?;
    let mut scope = Scope::overview().with_notes();
    scope.parameters.ids.extend(setwright_critic::gates(&devices.set).map(|gate| gate.id.clone()));
    Live(edge).read(&scope).await
}

/// `setwright audit`.
pub fn audit_file(path: &Path, expected_bars: Option<f64>) -> Result<Answer, Refusal> {
    check_bars(expected_bars)?;
    let Saved { set, warnings, breaches, .. } = only_sets(saved::load(path)?)?;
    let missing = saved::missing(set.samples(), std::path::absolute(path).ok().as_deref());
    Ok(answer(
        &setwright_critic::audit(
            &set,
            &Options { expected_bars, missing_samples: Some(missing), breaches, named: Vec::new() },
        ),
        &[],
        "file",
        &warnings,
        usize::MAX,
    ))
}

fn check_bars(bars: Option<f64>) -> Result<(), Refusal> {
    match bars {
        Some(bars) if !(bars > 0.0 && bars <= MAX_BARS) => Err(Refusal::invalid(format!(
            "`expected_bars` must be above 0 and at most {MAX_BARS}, not {bars}"
        ))),
        _ => Ok(()),
    }
}

fn only_sets(saved: Saved) -> Result<Saved, Refusal> {
    match saved.is_set {
        true => Ok(saved),
        false => Err(Refusal::unsupported(
            "this is a preset or a MIDI file, and only a set can be audited",
        )
        .then("read_set or `setwright inspect` shows what is in it.")),
    }
}

/// The critic, and the one kind or track that it is narrowed to.
fn focus(
    set: &Set,
    focus: Option<&str>,
    usual: Critic,
) -> Result<(Critic, Option<Kind>, Option<Id>), Refusal> {
    let Some(focus) = focus else { return Ok((usual, None, None)) };
    let word = focus.trim().to_lowercase().replace([' ', '-'], "_");
    for (critic, names, kinds) in CRITICS {
        let kind = kinds.iter().copied().find(|kind| kind.as_str() == word);
        if kind.is_some() || names.contains(&word.as_str()) {
            return Ok((critic, kind, None));
        }
    }
    match set.resolve_object(focus).map_err(|blocked| blocked.unmet(set)) {
        Ok(object) if object.kind == ObjectKind::Track => {
            Ok((Critic::Audit, None, Some(object.id)))
        }
        _ if ["all", "audit", "song"].contains(&word.as_str()) => Ok((usual, None, None)),
        Err(refusal) if refusal.code == Code::Ambiguous => Err(refusal),
        _ => {
            let critics = CRITICS.iter().filter_map(|(_, names, _)| names.first().copied());
            let kinds =
                CRITICS.iter().flat_map(|(.., kinds)| kinds.iter().map(|kind| kind.as_str()));
            let choices =
                critics.chain(kinds).chain(set.tracks.iter().map(|track| track.name.as_str()));
            Err(Refusal::not_found(
                format!("the focus `{focus}` is no critic, kind of finding or track"),
                focus,
                choices,
            ))
        }
    }
}
