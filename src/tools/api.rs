//! `call_api`: any public member of Live's, short of those that would get round a guard.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use setwright_actors::Edge;
use setwright_actors::live_bridge::{Inspection, Live, Query};
use setwright_actors::writer::Source;
use setwright_plan::{Argument, Request};
use setwright_set::{Code, Id, Refusal, Scope, Value, beyond_the_api};

use super::writes::{Commit, given, write};
use super::{Access, Answer, Arguments, Context};

const MAX_MEMBER_BYTES: usize = 500;
const MAX_ARGUMENTS: usize = 16;

/// Members that are not offered: why, and what to use instead.
const GUARDED: &[(&[&str], &str, &str)] = &[
    (
        &["browser", "load_item"],
        "walking the browser in one go has crashed Live",
        "find_sounds and load_sound",
    ),
    (&["control_surfaces"], "other scripts are not part of the set", "their own controls"),
    (&["duplicate_clip_to_arrangement"], "onto another clip it has crashed Live", "copy_objects"),
    (
        &["duplicate_clip_slot", "duplicate_clip_to", "copy_pad"],
        "it overwrites what is there without a word",
        "copy_objects",
    ),
    (
        &["create_midi_clip", "create_audio_clip"],
        "it overwrites what is there without a word",
        "create_objects",
    ),
    (
        &["set_notes", "remove_notes", "replace_selected_notes"],
        "it opens a dialog that blocks Live",
        "write_notes",
    ),
    (
        &["add_new_notes", "apply_note_modifications"],
        "it takes objects that only a script can make",
        "write_notes and reshape_notes",
    ),
    (
        &["set_or_delete_cue"],
        "it deletes a locator that is already there",
        "create_objects and delete_objects",
    ),
    (&["undo", "redo"], "it must say what is at risk", "control_playback"),
    (
        &["begin_undo_step", "end_undo_step"],
        "each change is an undo step already",
        "apply_plan with steps",
    ),
    (
        &["show_message", "show_on_the_fly_message", "press_current_dialog_button"],
        "dialogs are the producer's to answer",
        "the conversation",
    ),
];

/// Methods that only answer, besides those that begin with `get_` or `is_`.
const QUESTIONS: &[&str] = &[
    "str_for_value",
    "find_device_position",
    "automation_envelope",
    "available_main_views",
    "has_option",
    "guess_playback_length",
    "note_number_to_name",
    "gain_display_string",
    "beat_to_sample_time",
    "sample_to_beat_time",
    "seconds_to_sample_time",
];

#[derive(Deserialize, JsonSchema)]
pub struct CallApi {
    /// Default get. Without `member` it lists the members.
    action: Option<Verb>,
    /// Any address, or "app"; default "song".
    target: Option<String>,
    /// A path in Live's Python API from there, as "view.follow_song" or "clip_slots.0.has_stop_button". Positions count from 0.
    member: Option<String>,
    /// For set: JSON, in Live's raw units.
    value: Option<String>,
    /// For call: a JSON array. An object of Live's is {"target": address, "member": path}.
    arguments: Option<String>,
    /// true writes; otherwise this is a preview that returns a plan id.
    apply: Option<bool>,
    /// Any unique text, so that a repeated call writes once.
    key: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Get,
    Set,
    Call,
}

impl Arguments for CallApi {
    const NAME: &'static str = "call_api";
    const DESCRIPTION: &'static str = "For what no other tool reaches: get, set or call any public member of this Live's API. A set is previewed and revertible. A call needs confirmation.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let edge = &context.edge;
        let verb = self.action.unwrap_or(match (&self.value, given(&self.arguments)) {
            (_, Some(_)) => Verb::Call,
            (Some(_), _) => Verb::Set,
            _ => Verb::Get,
        });
        let (on, member) =
            way(edge, given(&self.target).as_deref(), given(&self.member).as_deref()).await?;
        let found = inspect(edge, &on, &member, None).await?;
        let method = member.rsplit('.').next().unwrap_or_default();
        let (target, rest) = (found.owner.to_string(), found.member());
        let request = match verb {
            Verb::Get => return answer(edge, found).await,
            Verb::Set if found.is_method || member.is_empty() => {
                return Err(Refusal::invalid(format!("`{member}` is not a property"))
                    .then("Use action call for a method."));
            }
            Verb::Call if !found.is_method => {
                return Err(Refusal::invalid(format!("`{member}` is not a method"))
                    .then("Use action get or set for a property."));
            }
            Verb::Set => {
                let text =
                    self.value.as_deref().ok_or_else(|| Refusal::invalid("`value` is needed"))?;
                // Text that is not JSON, or that is meant for a text, is that text.
                let json = serde_json::from_str(text)
                    .ok()
                    .filter(|json: &Json| !found.value.is_string() || json.is_string())
                    .unwrap_or_else(|| json!(text));
                let Argument::Value(value) = argument(edge, &json).await? else {
                    return Err(Refusal::invalid(
                        "`value` must be plain, or an object with an address",
                    ));
                };
                Request::SetMember { target, member: rest, value }
            }
            Verb::Call => {
                let listed: Vec<Json> =
                    serde_json::from_str(given(&self.arguments).as_deref().unwrap_or("[]"))
                        .ok()
                        .filter(|listed: &Vec<Json>| listed.len() <= MAX_ARGUMENTS)
                        .ok_or_else(|| {
                            Refusal::invalid(format!(
                                "`arguments` must be a JSON array of at most {MAX_ARGUMENTS} values"
                            ))
                        })?;
                let mut arguments = Vec::new();
                for json in &listed {
                    arguments.push(argument(edge, json).await?);
                }
                if method.starts_with("get_")
                    || method.starts_with("is_")
                    || QUESTIONS.contains(&method)
                {
                    return answer(edge, inspect(edge, &on, &member, Some(&arguments)).await?)
                        .await;
                }
                match deleted_by(edge, &found, method, &arguments).await? {
                    Some(target) => Request::Delete { target },
                    None => Request::CallMember { target, member: rest, arguments },
                }
            }
        };
        let commit = Commit { apply: self.apply, key: self.key.clone(), ..Commit::default() };
        write::<Self>(context, Source::Steps(vec![vec![request]]), &commit).await
    }
}

/// The object to start from, and a path that touches nothing guarded.
async fn way(
    edge: &Edge,
    target: Option<&str>,
    member: Option<&str>,
) -> Result<(Id, String), Refusal> {
    let member = member.unwrap_or_default().trim().replace('[', ".").replace([']', '(', ')'], "");
    let is_name = |part: &str| {
        !part.is_empty()
            && !part.starts_with('_')
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    if member.len() > MAX_MEMBER_BYTES || !(member.is_empty() || member.split('.').all(is_name)) {
        return Err(Refusal::invalid(
            "`member` must be public names and positions, joined by dots",
        )
        .then("Write it like mixer_device.sends.0.value."));
    }
    for part in member.split('.') {
        let listener = part.ends_with("_listener").then_some((
            &[][..],
            "a listener would outlive the call",
            "get_status, which tells what changed",
        ));
        if let Some((_, why, instead)) =
            GUARDED.iter().copied().find(|(names, ..)| names.contains(&part)).or(listener)
        {
            return Err(Refusal::unsupported(format!("`{part}` is not offered: {why}"))
                .then(format!("Use {instead}.")));
        }
    }
    let target = target.unwrap_or("song");
    if ["app", "application"].contains(&target.trim().to_lowercase().as_str()) {
        return Ok((Id::new("app"), member));
    }
    let mut scope = Scope::default();
    scope.expect(target, false);
    Ok((
        Live(edge).read_for(scope, |snapshot, _| snapshot.set.resolve_object(target)).await?.0.id,
        member,
    ))
}

async fn inspect(
    edge: &Edge,
    on: &Id,
    member: &str,
    arguments: Option<&[Argument]>,
) -> Result<Inspection, Refusal> {
    let found = Live(edge)
        .inspect(Query { on, member, arguments, barred: &["browser", "control_surfaces"] })
        .await?;
    let last = member.rsplit('.').next().unwrap_or_default();
    match (&found.error, &found.names) {
        (None, _) => Ok(found),
        (Some(error), Some(names)) => Err(beyond_the_api(last).unwrap_or_else(|| {
            Refusal::not_found(
                format!("this Live has no `{member}` there ({error})"),
                last,
                names.iter().map(String::as_str),
            )
        })),
        (Some(error), None) => {
            Err(Refusal::new(Code::LiveError, format!("Live refused `{member}`: {error}"))
                .then("Leave `member` out to list what can be read."))
        }
    }
}

async fn argument(edge: &Edge, json: &Json) -> Result<Argument, Refusal> {
    let is_plain = |json: &Json| !json.is_object() && !json.is_array();
    if is_plain(json) || json.as_array().is_some_and(|items| items.iter().all(is_plain)) {
        return Value::deserialize(json)
            .map(Argument::Value)
            .map_err(|error| Refusal::invalid(error.to_string()));
    }
    let target = json["target"].as_str().or(json["id"].as_str()).ok_or_else(|| {
        Refusal::invalid("an object of Live's is written like {\"target\": \"Bass/scene 1\"}")
    })?;
    let (id, member) = way(edge, Some(target), json["member"].as_str()).await?;
    Ok(if member.is_empty() {
        Argument::Value(Value::Object { id })
    } else {
        Argument::Member(id, member)
    })
}

/// A deletion takes the way of `delete_objects`, which knows whose work it is and can bring it back.
async fn deleted_by(
    edge: &Edge,
    method: &Inspection,
    name: &str,
    arguments: &[Argument],
) -> Result<Option<String>, Refusal> {
    let holder = method.member().strip_suffix(name).unwrap_or_default().to_owned();
    let (on, path) = match (name, arguments) {
        ("delete_clip", [Argument::Value(Value::Object { id })]) => {
            return Ok(Some(id.to_string()));
        }
        ("delete_clip", [Argument::Member(on, path)]) => (on, path.clone()),
        ("delete_clip", []) => (&method.owner, holder + "clip"),
        ("delete_all_chains", []) => (&method.owner, holder + "chains.0"),
        (
            "delete_track" | "delete_return_track" | "delete_scene" | "delete_device",
            [Argument::Value(Value::Int(index))],
        ) => (&method.owner, format!("{holder}{}s.{index}", name.trim_start_matches("delete_"))),
        _ => return Ok(None),
    };
    let doomed = inspect(edge, on, &path, None).await?;
    doomed.value["id"]
        .as_str()
        .map(|id| Some(id.to_owned()))
        .ok_or_else(|| Refusal::new(Code::NotFound, "there is nothing there to delete"))
}

async fn answer(edge: &Edge, found: Inspection) -> Result<Answer, Refusal> {
    let data_source = Live(edge).identify().await?.data_source();
    let (methods, properties): (Vec<_>, Vec<_>) =
        found.members.iter().partition(|(_, value)| *value == "method");
    let mut lines = vec![format!("data_source={data_source}"), found.value.to_string()];
    lines.extend(properties.iter().map(|(name, value)| format!("{name} = {value}")));
    lines.extend((!methods.is_empty()).then(|| {
        format!(
            "methods: {}",
            methods.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
        )
    }));
    Ok(Answer::done(
        lines,
        json!({"value": found.value, "members": found.members, "data_source": data_source}),
    ))
}
