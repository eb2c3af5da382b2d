//! `read_set`.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use setwright_actors::live_bridge::{Live, Snapshot};
use setwright_actors::saved;
use setwright_plan::saved::answering;
use setwright_plan::{automatable, read_automation};
use setwright_set::{Blocked, Refusal, Scope, Set};

use super::look::note_first_look;
use super::views::{View, view};
use super::writes::given;
use super::{Access, Answer, Arguments, Context, arrangement, compare, theory};

#[derive(Deserialize, JsonSchema)]
pub struct ReadSet {
    /// Default: the outline. A track ("Bass", "track 3", "return A", "main"), clip ("Bass/scene 2", "Bass/bar 33"), device ("Bass/EQ Eight"), "scene 2", "selected" or an @id.
    target: Option<String>,
    /// Reads its automation, as "volume" or "Auto Filter/Frequency"; "all" lists them.
    parameter: Option<String>,
    /// With `parameter`, as "bars 25-32".
    range: Option<String>,
    /// A saved set, clip, preset or MIDI file to read instead of the open set.
    set_file: Option<String>,
    /// A saved set: tells what has changed from it to the open set, or to `set_file`.
    compare: Option<String>,
    /// true adds a picture of the Arrangement to the outline.
    picture: Option<bool>,
    /// true gives the target's key, chords, numerals and motifs.
    theory: Option<bool>,
    /// Continues a long reply, of any tool.
    #[expect(dead_code, reason = "the front serves pages before a tool runs")]
    cursor: Option<String>,
}

impl Arguments for ReadSet {
    const NAME: &'static str = "read_set";
    const DESCRIPTION: &'static str = "Read the open set or a saved one: the outline, a track, a clip with its notes, a device with its parameters, or automation. Addresses and @ids in replies are valid input.";
    const ACCESS: Access = Access::Reads;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let (edge, target, set_file) = (&context.edge, given(&self.target), given(&self.set_file));
        let (parameter, range) = (given(&self.parameter), given(&self.range));
        let has_picture = self.picture == Some(true);
        if range.is_some() && parameter.is_none() {
            return Err(Refusal::invalid("`range` goes with `parameter`").then("Leave it out."));
        }
        let has_theory = self.theory == Some(true);
        if [parameter.is_some(), given(&self.compare).is_some(), has_picture, has_theory]
            .iter()
            .filter(|is_asked| **is_asked)
            .count()
            > 1
        {
            return Err(Refusal::invalid(
                "`parameter`, `compare`, `picture` and `theory` are different readings",
            )
            .then("Ask for one at a time."));
        }
        if let Some(earlier) = given(&self.compare) {
            return compare::against(edge, &earlier, set_file, target.as_deref()).await;
        }
        let target = target.as_deref().unwrap_or("song");
        let show = |context: &setwright_plan::Context| match &parameter {
            Some(parameter) => automation(context, target, parameter, range.as_deref()),
            None if has_theory => theory::view(context.set, target),
            None => view(context.set, &context.set.resolve_object(target)?),
        };
        let picture = |set: &Set, name: &str| has_picture.then(|| arrangement::picture(set, name));
        if let Some(path) = set_file {
            let saved = saved::read(edge, &path).await?;
            let picture = picture(
                &saved.set,
                &Path::new(&path).file_stem().unwrap_or_default().to_string_lossy(),
            );
            return Ok(Answer {
                picture,
                ..answer(answering(&saved.set, show)?, "file", &saved.warnings)
            });
        }
        let mut scope =
            if target == "song" || has_picture { Scope::overview() } else { Scope::default() };
        scope.expect(target, true);
        if has_theory {
            scope = Scope::overview().with_notes();
        }
        let read = |Snapshot { set, identity, .. }: &Snapshot, found: &[_]| {
            show(&setwright_plan::Context { set, version: identity.live, id_prefix: "", found })
        };
        let (view, snapshot) = Live(edge).read_for(scope, read).await?;
        note_first_look(edge, &snapshot.identity.run).await;
        Ok(Answer {
            picture: picture(&snapshot.set, "The open set"),
            ..answer(view, snapshot.identity.data_source(), &[])
        })
    }
}

fn automation(
    context: &setwright_plan::Context,
    target: &str,
    parameter: &str,
    range: Option<&str>,
) -> Result<View, Blocked> {
    if ["all", "*"].contains(&parameter.trim()) {
        let all = automatable(context, target)?;
        let rows = all.iter().map(|each| {
            format!(
                "{}: {}{}",
                each.parameter,
                each.value,
                if each.is_automated { " (automated)" } else { "" }
            )
        });
        let lines =
            [format!("can be automated ({}):", all.len())].into_iter().chain(rows).collect();
        return Ok(View { lines, json: json!({"parameters": all}) });
    }
    let reading = read_automation(context, target, parameter, range)?;
    let state = if reading.is_automated { reading.kind } else { "no automation" };
    let lines = vec![
        format!("{}, {}: {state}; {}", reading.parameter, reading.range, reading.method),
        reading.points.clone(),
    ];
    Ok(View { lines, json: json!(reading) })
}

fn answer(View { mut lines, mut json }: View, data_source: &str, warnings: &[String]) -> Answer {
    lines.splice(
        0..0,
        [format!("data_source={data_source}")]
            .into_iter()
            .chain(warnings.iter().map(|warning| format!("warning: {warning}"))),
    );
    (json["data_source"], json["warnings"]) = (json!(data_source), json!(warnings));
    Answer::done(lines, json)
}
