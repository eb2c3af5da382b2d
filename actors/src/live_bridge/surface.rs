//! What surfaces send to the script, and the ledger in which it keeps what they did.
//! `handlers/surfaces.py` and `queries.py` say what the fields mean.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use setwright_journal::surfaces::Bookmark;
use setwright_plan::{Edit, Gesture};
use setwright_set::property::Access;
use setwright_set::{Field, Id, Object, ObjectKind, Property, Refusal, Scope, Set, Value};

use super::batch::Member;
use super::shapes::{path, read_request};
use super::{Exchange, Identity, Live, decode};

/// A way to a member. With no id it starts at the song.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Way {
    #[serde(skip_serializing_if = "Option::is_none")]
    on: Option<Id>,
    path: Vec<Json>,
}

impl Way {
    pub fn of(member: &str) -> Way {
        Way::default().then(member)
    }

    pub fn application(member: &str) -> Way {
        Way { on: Some(Id::new("app")), ..Way::of(member) }
    }

    /// It follows the object wherever the producer moves it.
    pub fn field(set: &Set, object: &Object, field: &Field) -> Option<Way> {
        let path = Member::field(set, object, field)?.reference()["path"].as_array()?.clone();
        Some(Way { on: Some(object.id.clone()), path })
    }

    pub fn then(&self, member: &str) -> Way {
        let mut way = self.clone();
        way.path.extend(if member.is_empty() { Vec::new() } else { path(member) });
        way
    }

    pub fn at(&self, part: impl Serialize) -> Way {
        let mut way = self.clone();
        way.path.push(json!(part));
        way
    }

    pub fn is_parameter(&self) -> bool {
        self.ends_with(&["value"])
    }

    pub fn ends_with(&self, members: &[&str]) -> bool {
        self.path.last().and_then(Json::as_str).is_some_and(|last| members.contains(&last))
    }

    /// As an argument or a value.
    pub fn reference(&self) -> Json {
        json!({"id": self.on.clone().unwrap_or_else(Id::song), "path": self.path})
    }

    pub fn query(&self) -> Query {
        Query { way: self.clone(), options: Default::default() }
    }

    pub fn step(&self, action: &'static str) -> Step {
        Step { action, way: self.clone(), options: Default::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Query {
    #[serde(flatten)]
    pub way: Way,
    #[serde(flatten)]
    options: serde_json::Map<String, Json>,
}

impl Query {
    pub fn shown_as(self, kind: &str) -> Query {
        self.with("as", kind)
    }

    pub fn position_among(self, list: &Way) -> Query {
        self.shown_as("position").with("among", &list.path)
    }

    pub fn with(mut self, option: &str, value: impl Serialize) -> Query {
        self.options.insert(option.to_owned(), json!(value));
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    #[serde(rename = "do")]
    action: &'static str,
    #[serde(flatten)]
    pub way: Way,
    #[serde(flatten)]
    options: serde_json::Map<String, Json>,
}

impl Step {
    pub fn get(queries: &[Query]) -> Step {
        Way::default().step("get").with("queries", queries)
    }

    pub fn with(mut self, option: &str, value: impl Serialize) -> Step {
        self.options.insert(option.to_owned(), json!(value));
        self
    }

    pub fn with_menu(self, menu: &str) -> Step {
        self.with("menu", path(menu))
    }

    /// In the scope, any id under `within` stands for the object that it is `about`.
    pub fn witnessed(self, gesture: Gesture, scope: &Scope, about: &Way) -> Step {
        self.with("witness", read_request(scope)).with("what", gesture).with("about", &about.path)
    }

    pub fn number(&self) -> Option<f64> {
        self.options.get("value")?.as_f64()
    }
}

pub fn exchange(steps: &[&Step], watch: &[&Query]) -> Exchange {
    let reads = steps.iter().any(|step| step.options.contains_key("witness"));
    Exchange(json!({"op": "surface", "steps": steps, "watch": watch, "reads": reads}))
}

#[derive(Deserialize)]
pub struct Served {
    pub done: Vec<Done>,
    /// Null for what is not there.
    pub watched: Vec<Json>,
    /// Of the ledger.
    pub revision: u64,
    pub tracks: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Done {
    Ok(Json),
    Error(String),
}

pub(crate) struct Ledger {
    pub identity: Identity,
    pub revision: u64,
    pub has_more: bool,
    /// By serial.
    pub entries: Vec<(u64, Deed)>,
}

pub(crate) enum Deed {
    Value(Box<Written>),
    Witnessed { gesture: Gesture, sets: Box<[Set; 2]> },
}

#[derive(Deserialize)]
pub(crate) struct Written {
    pub owner: Id,
    class: String,
    member: Vec<Json>,
    before: Value,
    after: Value,
    was_automated: bool,
    /// Of a device's parameter.
    name: Option<String>,
    labels: Option<[String; 2]>,
    /// Of a send.
    to: Option<Id>,
}

impl Written {
    pub fn edits(&self, set: &Set) -> Vec<Edit> {
        if self.before.same(&self.after) && !self.was_automated {
            return Vec::new();
        }
        let kind = match self.class.as_str() {
            "Song" => ObjectKind::Song,
            "Track" => ObjectKind::Track,
            "Scene" => ObjectKind::Scene,
            "CuePoint" => ObjectKind::Locator,
            "Clip" => ObjectKind::Clip,
            "Chain" | "DrumChain" => ObjectKind::Chain,
            "Groove" => ObjectKind::Groove,
            _ => ObjectKind::Device,
        };
        let object = kind.with(&self.owner);
        let parts = self.member.iter().map(|it| it.as_str().map_or(it.to_string(), str::to_owned));
        let member = parts.collect::<Vec<_>>().join(".");
        let row = Property::of(set.owner(&object))
            .find(|row| row.member == member && row.access == Access::Write && row.menu.is_none());
        let field = match (row, &self.name, &self.to) {
            (Some(row), ..) => row.into(),
            (_, Some(name), _) => Field::Parameter {
                index: self.member[1].as_u64().unwrap_or_default() as usize,
                name: name.clone(),
            },
            (.., Some(to)) => Field::Send(to.clone()),
            _ => Field::Member(member.clone()),
        };
        let edit = |field, before, after, labels| Edit::Set {
            object: object.clone(),
            field,
            before,
            after,
            labels,
        };
        let state = Field::Member(member.trim_end_matches("value").to_owned() + "automation_state");
        let overridden =
            self.was_automated.then(|| edit(state, Value::Int(1), Value::Int(2), None));
        let value = edit(field, self.before.clone(), self.after.clone(), self.labels.clone());
        overridden.into_iter().chain([value]).collect()
    }
}

impl Live<'_> {
    pub(crate) async fn ledger(
        &self,
        Bookmark { run, revision, .. }: &Bookmark,
    ) -> Result<Ledger, Refusal> {
        let reply = self.0.live(json!({"op": "ledger", "run": run, "known": revision})).await?;
        let deed = |entry: &Json| match entry.get("what") {
            None => Written::deserialize(entry).ok().map(|it| Deed::Value(Box::new(it))),
            Some(what) => Some(Deed::Witnessed {
                gesture: Gesture::deserialize(what).ok()?,
                sets: Box::new([
                    decode::set(&entry["reads"][0])?,
                    decode::set(&entry["reads"][1])?,
                ]),
            }),
        };
        let entries = reply.body["entries"].as_array().into_iter().flatten();
        Ok(Ledger {
            revision: reply.body["revision"].as_u64().unwrap_or_default(),
            has_more: reply.body["has_more"] == true,
            entries: entries.filter_map(|it| Some((it["serial"].as_u64()?, deed(it)?))).collect(),
            identity: reply.identity,
        })
    }
}
