//! `critique_set`, and the same audit of a file without an engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::critic::Audit;
use setwright_actors::live_bridge::{Live, Snapshot};
use setwright_actors::saved::{self, Saved};
use setwright_actors::writer::Propose;
use setwright_critic::{Finding, Kind, Options, Report};
use setwright_set::{Code, ObjectKind, Pick, Refusal, Scope, Set};

use super::look::note_first_look;
use super::writes::given;
use super::{Access, Answer, Arguments, Context};

const MAX_BARS: f64 = 100_000.0;
/// For the findings of a reply without a focus, which so stays under 1,500 tokens.
const OVERVIEW_BYTES: usize = 4500;

#[derive(Deserialize, JsonSchema)]
pub struct CritiqueSet {
    /// Default: everything. One track or group, or one kind of finding: track_gap, role_gap, empty_track, no_clips, length_mismatch, missing_sample, silent_track, structure. Or harmony: clashes, notes out of key, voice leading.
    focus: Option<String>,
    /// How many bars the song is meant to have; default: judged by its locators.
    expected_bars: Option<f64>,
    /// A saved set to audit instead of the open one.
    set_file: Option<String>,
    /// Continues a long reply.
    #[expect(dead_code, reason = "the front serves pages before a tool runs")]
    cursor: Option<String>,
}

impl Arguments for CritiqueSet {
    const NAME: &'static str = "critique_set";
    const DESCRIPTION: &'static str = "Find what is unfinished or inaudible, in bars and ranked: gaps in a track, in the drums or in the harmony; empty tracks; wrong length; missing samples; why a track is silent. Where a fix is clear it comes as a plan id for apply_plan. Changes nothing.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        check_bars(self.expected_bars)?;
        let file = given(&self.set_file);
        let (set, identity, mut warnings, breaches) = match &file {
            Some(path) => only_sets(saved::read(edge, path).await?)
                .map(|saved| (saved.set, None, saved.warnings, saved.breaches))?,
            None => read_open_set(edge)
                .await
                .map(|snapshot| (snapshot.set, Some(snapshot.identity), Vec::new(), Vec::new()))?,
        };
        if let Some(kinds) = given(&self.focus).and_then(|word| of_harmony(&word)) {
            let mut report = setwright_critic::audit_harmony(&set);
            report.findings.retain(|finding| kinds.contains(&finding.kind));
            return Ok(answer(
                &report,
                &[],
                identity.map_or("file", |identity| identity.data_source()),
                &warnings,
                usize::MAX,
            ));
        }
        let (kind, track) = focus(&set, given(&self.focus).as_deref())?;
        let room = if kind.is_none() && track.is_none() { OVERVIEW_BYTES } else { usize::MAX };
        let (samples, path) = (set.samples(), file.map(PathBuf::from));
        let missing = edge
            .input(json!("which samples are missing"), move || {
                saved::missing(samples, path.as_deref())
            })
            .await;
        let (set, options) = (
            Arc::new(set),
            Options { expected_bars: self.expected_bars, missing_samples: Some(missing), breaches },
        );
        edge.progress("auditing");
        let mut report = edge.audit(Audit { set: Arc::clone(&set), options, track }).await?;
        report.findings.retain(|finding| kind.is_none_or(|kind| finding.kind == kind));
        let Some(identity) = identity else {
            return Ok(answer(&report, &[], "file", &warnings, room));
        };

        note_first_look(edge, &identity.run).await;
        let (data_source, fixes) = (
            identity.data_source(),
            report.findings.iter().map(|finding| finding.requests.clone()).collect(),
        );
        let plans = edge
            .write(Propose { set, identity, fixes })
            .await
            .unwrap_or_else(|error| Err(error.into()))
            .unwrap_or_else(|refusal| {
                warnings.push(format!("no plans are offered: {refusal}"));
                Vec::new()
            });
        Ok(answer(&report, &plans, data_source, &warnings, room))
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
            &Options { expected_bars, missing_samples: Some(missing), breaches },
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

fn of_harmony(focus: &str) -> Option<Vec<Kind>> {
    let word = focus.trim().to_lowercase().replace([' ', '-'], "_");
    let is_meant = |kind: &Kind| ["harmony", "theory", kind.as_str()].contains(&word.as_str());
    Some(Kind::OF_HARMONY.into_iter().filter(is_meant).collect::<Vec<_>>())
        .filter(|kinds| !kinds.is_empty())
}

fn focus(
    set: &Set,
    focus: Option<&str>,
) -> Result<(Option<Kind>, Option<setwright_set::Id>), Refusal> {
    let Some(focus) = focus else { return Ok((None, None)) };
    let word = focus.trim().to_lowercase();
    if let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.as_str() == word) {
        return Ok((Some(kind), None));
    }
    match set.resolve_object(focus).map_err(|blocked| blocked.unmet(set)) {
        Ok(object) if object.kind == ObjectKind::Track => Ok((None, Some(object.id))),
        _ if ["all", "audit", "song"].contains(&word.as_str()) => Ok((None, None)),
        Err(refusal) if refusal.code == Code::Ambiguous => Err(refusal),
        _ => {
            let choices = Kind::ALL
                .map(Kind::as_str)
                .into_iter()
                .chain(["harmony"])
                .chain(set.tracks.iter().map(|track| track.name.as_str()));
            Err(Refusal::not_found(
                format!("the focus `{focus}` is neither a track nor a kind of finding"),
                focus,
                choices,
            ))
        }
    }
}

fn answer(
    report: &Report,
    plans: &[Option<String>],
    data_source: &str,
    warnings: &[String],
    mut room: usize,
) -> Answer {
    let planned = || {
        report
            .findings
            .iter()
            .enumerate()
            .map(|(index, finding)| (finding, plans.get(index).cloned().flatten()))
    };
    let mut lines = vec![format!("findings={} data_source={data_source}", report.findings.len())];
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    for (index, (Finding { kind, target, evidence, fix, .. }, plan)) in planned().enumerate() {
        let plan = plan.map_or(String::new(), |plan| format!(" [plan={plan}]"));
        let line =
            format!("{}. {} {target}: {evidence}. Fix: {fix}{plan}", index + 1, kind.as_str());
        match room.checked_sub(line.len()) {
            None if index > 0 => {
                lines.push(left_out(&report.findings[index..]));
                break;
            }
            left => room = left.unwrap_or_default(),
        }
        lines.push(line);
    }
    lines.extend(report.not_checked.iter().map(|what| format!("not checked: {what}")));
    let findings = planned().map(|(finding, plan)| {
        let Finding { kind, target, evidence, beats, range, fix, .. } = finding;
        json!({"kind": kind, "target": target, "evidence": evidence, "beats": beats, "range": range, "fix": fix, "plan": plan})
    });
    Answer::done(
        lines,
        json!({"findings": findings.collect::<Vec<_>>(), "not_checked": report.not_checked, "warnings": warnings, "data_source": data_source}),
    )
}

fn left_out(findings: &[Finding]) -> String {
    let counted = |kind: Kind| {
        let count = findings.iter().filter(|finding| finding.kind == kind).count();
        (count > 0).then(|| format!("{count} {}", kind.as_str()))
    };
    let counts: Vec<String> = Kind::ALL.into_iter().filter_map(counted).collect();
    format!("Ranked lower: {}. A kind or a track as `focus` lists them.", counts.join(", "))
}
