//! The read request: which members the script is to fetch, built from the property table.

use std::sync::LazyLock;

use serde_json::{Value, json};
use setwright_plan::SELECTED_NOTES;
use setwright_set::{Id, LaneProbe, Owner, Pick, Property, Scope, property};

use super::batch::{Member, Step, automated, with_accessor};

/// The same for every read, so the link adds them as it sends one, and the log is spared them.
pub static SHAPES: LazyLock<Value> = LazyLock::new(shapes);

/// `a.0.b` as the script takes it: names, and numbers for positions.
pub fn path(member: &str) -> Vec<Value> {
    member
        .split('.')
        .map(|part| part.parse::<u64>().map_or_else(|_| json!(part), |index| json!(index)))
        .collect()
}

pub fn read_request(scope: &Scope) -> Value {
    let picks = [
        ("mixer", &scope.mixer),
        ("clips", &scope.clips),
        ("devices", &scope.devices),
        ("notes", &scope.notes),
        ("envelopes", &scope.envelopes),
        ("parameters", &scope.parameters),
        ("values", &scope.values),
    ];
    let picks: serde_json::Map<_, _> =
        picks.into_iter().map(|(name, pick)| (name.to_owned(), compact(pick))).collect();
    // The script hands back what it was asked, so a reply can be read without its request.
    let member = |(on, text): &(Id, String)| {
        let asked = Member::of(on, text).step("get").with("of", on).with("text", text);
        if text == SELECTED_NOTES { asked.with("via", text) } else { asked }
    };
    let lane = |probe: &LaneProbe| json!({"parameter": automated(&probe.owner, &probe.parameter).reference(), "times": probe.times, "probe": probe});
    json!({"op": "read", "picks": picks, "named": scope.parameter_names, "members": scope.members.iter().map(member).collect::<Value>(), "lanes": scope.lanes.iter().map(lane).collect::<Value>()})
}

fn compact(pick: &Pick) -> Value {
    if pick.all { json!({"all": true}) } else { json!(pick) }
}

struct Field(Value);

fn field(key: &str, member: &str) -> Field {
    Field(json!({"key": key, "path": path(member)}))
}

fn member(member: &str) -> Field {
    field(member, member)
}

fn special(kind: &str) -> Field {
    Field(json!({"key": kind, "as": kind}))
}

impl Field {
    fn with(mut self, option: &str, value: &str) -> Field {
        self.0[option] =
            if ["each", "if"].contains(&option) { json!(path(value)) } else { json!(value) };
        self
    }

    fn when(self, pick: &str) -> Field {
        self.with("when", pick)
    }

    fn shape(self, shape: &str) -> Field {
        self.with("shape", shape)
    }

    fn only_if(self, member: &str) -> Field {
        self.with("if", member)
    }
}

/// A member that this Live lacks reads as an error, and is then simply not known.
fn properties(owner: Owner) -> impl Iterator<Item = Field> {
    Property::of(owner).map(|property| {
        let mut read = Field(with_accessor(field(property.name, property.member).0, property));
        if !property.classes.is_empty() {
            read.0["on"] = json!(property.classes);
        }
        if property == property::WARP_MARKERS {
            read = read.when("notes");
        }
        property.only_if.into_iter().fold(read, Field::only_if)
    })
}

fn track(owner: Owner) -> Vec<Field> {
    let mut fields = vec![special("id"), member("name")];
    let groups_own = properties(Owner::Group)
        .filter(|field| owner == Owner::Track && field.0["key"] == property::FOLDED.name);
    let mut mixer: Vec<Field> =
        properties(owner).filter(|field| field.0["key"] != "name").chain(groups_own).collect();
    mixer.push(field("sends", "mixer_device.sends").with("each", "value"));
    if owner != Owner::Main {
        mixer.push(field("output_route", "output_routing_type").shape("routing"));
    }
    if owner == Owner::Track {
        fields.extend(["is_foldable", "has_midi_input", "group_track"].map(member));
        mixer.push(
            field("input_route", "input_routing_type").shape("routing").only_if("can_be_armed"),
        );
        fields.push(member("take_lanes").shape("take").only_if("can_be_armed"));
        fields.push(
            field("slots", "clip_slots")
                .with("each", "clip")
                .shape("clip")
                .when("clips")
                .only_if("can_be_armed"),
        );
        fields.push(
            field("timeline", "arrangement_clips")
                .shape("clip")
                .when("clips")
                .only_if("can_be_armed"),
        );
    }
    fields.extend(mixer.into_iter().map(|field| field.when("mixer")));
    fields.push(member("devices").shape("device").when("devices"));
    fields
}

fn shapes() -> Value {
    let with_id = |owner: Owner, more: Vec<Field>| {
        [special("id")].into_iter().chain(properties(owner)).chain(more).collect::<Vec<_>>()
    };
    let song = vec![
        member("tracks").shape("track"),
        member("return_tracks").shape("return"),
        member("master_track").shape("main"),
        member("scenes").shape("scene"),
        member("cue_points").shape("locator"),
        field("grooves", "groove_pool.grooves").shape("groove"),
    ];
    let mut clip: Vec<Field> =
        ["is_midi_clip", "looping", "loop_start", "loop_end", "start_marker", "end_marker"]
            .map(member)
            .into();
    clip.extend(["start_time", "end_time"].map(|name| member(name).only_if("is_arrangement_clip")));
    clip.extend([member("file_path").only_if("is_audio_clip")]);
    clip.push(special("notes").when("notes").only_if("is_midi_clip"));
    clip.push(special("envelopes").when("envelopes").only_if("has_envelopes"));
    // The class comes first, since it decides which properties are read.
    let mut device: Vec<Field> = ["class_name", "class_display_name", "type"].map(member).into();
    device.extend(with_id(Owner::Device, Vec::new()));
    device.extend([
        field("automation", "parameters").with("each", "automation_state").when("envelopes"),
        member("parameters").shape("parameter").when("parameters"),
        field("names", "parameters").with("each", "name").when("values"),
        field("values", "parameters").with("each", "value").when("values"),
        field("named", "parameters").shape("parameter").with("among", "names").when("values"),
        member("chains").shape("chain").only_if("can_have_chains"),
        member("return_chains").shape("chain").only_if("can_have_chains"),
        // Before Live 12.3 only the pad knows a chain's note.
        field("pads", "drum_pads").with("each", "chains").only_if("can_have_drum_pads"),
    ]);
    let mut parameter: Vec<Field> =
        ["name", "value", "min", "max", "is_enabled", "automation_state"].map(member).into();
    parameter.extend([special("label"), member("value_items").only_if("is_quantized")]);
    let shapes = [
        ("song", with_id(Owner::Song, song)),
        ("track", track(Owner::Track)),
        ("return", track(Owner::Return)),
        ("main", track(Owner::Main)),
        ("routing", ["display_name", "category", "attached_object"].map(member).into()),
        ("scene", with_id(Owner::Scene, Vec::new())),
        ("locator", with_id(Owner::Locator, vec![member("time")])),
        ("clip", with_id(Owner::Clip, clip)),
        ("device", device),
        ("groove", with_id(Owner::Groove, Vec::new())),
        (
            "take",
            with_id(
                Owner::Take,
                vec![field("timeline", "arrangement_clips").shape("clip").when("clips")],
            ),
        ),
        ("chain", with_id(Owner::Chain, vec![member("devices").shape("device")])),
        ("parameter", parameter),
    ];
    shapes
        .into_iter()
        .map(|(name, fields)| (name, fields.into_iter().map(|field| field.0).collect::<Value>()))
        .collect()
}
