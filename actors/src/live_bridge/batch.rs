//! A batch under construction: the script's steps, each with the object that it is about.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value as Json, json};
use setwright_set::{Automated, Field, Id, Object, Property, Set};

use super::shapes::path;

#[derive(Default)]
pub struct Batch {
    pub steps: Vec<Json>,
    /// Run after any write, however it went, to put the playhead and selection back.
    pub tidy: Vec<Json>,
    /// For each edit of the plan, the position of its first step.
    pub starts: BTreeMap<usize, usize>,
    /// Whether it is made one step of Live's undo.
    pub is_undo_step: bool,
}

/// A member of a Live object: the id to start from, and the way there.
#[derive(Clone)]
pub struct Member {
    on: Id,
    path: Vec<Json>,
    /// The row of the table, where that names an accessor for it.
    property: Option<&'static Property>,
}

impl Member {
    pub fn of(on: &Id, member: &str) -> Member {
        // The application has no place in a Set, so its members count as the song's, after `app.`.
        let (on, member) =
            member.strip_prefix("app.").map_or((on.clone(), member), |rest| (Id::new("app"), rest));
        Member {
            on,
            path: if member.is_empty() { Vec::new() } else { path(member) },
            property: None,
        }
    }

    pub fn song(member: &str) -> Member {
        Member::of(&Id::song(), member)
    }

    /// Positions are looked up as the step runs, so reordering in Live cannot misdirect it.
    pub fn slot(track: &Id, scene: &Id) -> Member {
        Member {
            on: track.clone(),
            path: vec![json!("clip_slots"), index_of(scene, "scenes")],
            property: None,
        }
    }

    pub fn send(track: &Id, to: &Id) -> Member {
        let mut sends = Member::of(track, "mixer_device.sends");
        sends.path.push(index_of(to, "return_tracks"));
        sends
    }

    pub fn property(on: &Id, property: &'static Property) -> Member {
        Member { property: Some(property), ..Member::of(on, property.member) }
    }

    pub fn field(set: &Set, object: &Object, field: &Field) -> Option<Member> {
        let on = &object.id;
        Some(match field {
            Field::Property(name) => Member::property(on, Property::find(set.owner(object), name)?),
            Field::Member(path) => Member::of(on, path),
            Field::Parameter { index, .. } => Member::of(on, &format!("parameters.{index}.value")),
            Field::Send(to) => Member::send(on, to).then("value"),
        })
    }

    pub fn then(mut self, member: &str) -> Member {
        self.path.extend(path(member));
        self
    }

    pub fn is_at(&self, on: &Id, path: &[Json]) -> bool {
        self.on == *on && self.path == path
    }

    /// As an argument of another step.
    pub fn reference(&self) -> Json {
        json!({"id": self.on, "path": self.path})
    }

    pub fn step(&self, action: &str) -> Json {
        let step = json!({"do": action, "on": self.on, "path": self.path});
        self.property.into_iter().fold(step, with_accessor)
    }

    pub fn set(&self, value: impl Serialize) -> Json {
        self.step("set").with("value", value)
    }

    pub fn call(&self, arguments: Json) -> Json {
        self.step("call").with("args", arguments)
    }

    pub fn check(&self, value: impl Serialize) -> Json {
        self.step("check").with("equals", value)
    }

    pub fn wait(&self, value: impl Serialize) -> Json {
        self.step("wait").with("equals", value)
    }

    pub fn bind(&self, id: &Id) -> Json {
        self.step("get").with("bind", id)
    }
}

pub trait Step: Sized {
    fn with(self, option: &str, value: impl Serialize) -> Self;

    fn optional(self) -> Self {
        self.with("optional", true)
    }
}

impl Step for Json {
    fn with(mut self, option: &str, value: impl Serialize) -> Json {
        self[option] = json!(value);
        self
    }
}

pub fn with_accessor(mut json: Json, property: &Property) -> Json {
    if let Some(via) = property.via {
        json["via"] = json!(via);
    }
    if let Some(menu) = property.menu {
        json["menu"] = json!(path(menu));
    }
    json
}

/// The parameter that automation moves.
pub fn automated(owner: &Id, parameter: &Automated) -> Member {
    match parameter {
        Automated::Send(to) => Member::send(owner, to),
        Automated::Member(member) => Member::of(owner, member),
    }
}

pub fn object(id: &Id) -> Json {
    json!({"id": id})
}

pub fn index_of(id: &Id, list: &str) -> Json {
    json!({"index_of": id, "in": list})
}

/// Fails unless the object was really deleted.
pub fn gone(id: &Id) -> Json {
    Member::of(id, "").step("gone")
}
