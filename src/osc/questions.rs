//! The getters that are more than one member of one object.

use serde_json::{Value as Json, json};
use setwright_actors::live_bridge::surface::{Query, Way};

use super::actions::window;
use super::order::{Arguments, Fault, wrong};
use super::table::{Kind, Thing};

const MIXERS: &[Kind] = &[Kind::Track, Kind::Return, Kind::Main];
/// The address's end, who has it, the way from there, and the members that may follow the address.
const LISTS: &[(&str, &[Kind], &str, &str)] = &[
    ("clips", &[Kind::Track], "clip_slots.*.clip", "name length color"),
    ("arrangement_clips", &[Kind::Track], "arrangement_clips.*", "name length start_time"),
    ("devices", MIXERS, "devices.*", "name type class_name can_have_chains"),
    ("parameters", &[Kind::Device], "parameters.*", "name value min max is_quantized"),
];
const COUNTS: &[(&str, &[Kind], &str)] = &[
    ("num_tracks", &[Kind::Song], "tracks"),
    ("num_returns", &[Kind::Song], "return_tracks"),
    ("num_scenes", &[Kind::Song], "scenes"),
    ("num_devices", MIXERS, "devices"),
    ("num_parameters", &[Kind::Device], "parameters"),
];

/// Every getter of a kind, for wildcards.
pub fn names(kind: Kind) -> Vec<String> {
    let lists = LISTS.iter().filter(|list| list.1.contains(&kind));
    let listed = lists
        .flat_map(|(list, .., members)| members.split(' ').map(move |it| format!("{list}/{it}")));
    let counts = COUNTS.iter().filter(|count| count.1.contains(&kind)).map(|count| count.0);
    let others: &[&str] = match kind {
        Kind::Song => &["track_names", "scenes/name", "cue_points"],
        Kind::Clip => &["notes"],
        _ => &[],
    };
    kind.names()
        .chain(counts)
        .chain(others.iter().copied())
        .map(str::to_owned)
        .chain(listed)
        .collect()
}

/// Ids that come after the thing's own are added to them.
pub fn query(thing: &mut Thing, name: &str, arguments: &mut Arguments) -> Result<Query, Fault> {
    let (kind, way) = (thing.kind, thing.way.clone());
    if let Some(member) = thing.member(name) {
        return Ok(member.query());
    }
    if let Some((.., list)) = COUNTS.iter().find(|it| it.0 == name && it.1.contains(&kind)) {
        return Ok(way.then(list).query().shown_as("count"));
    }
    let (list, member) = name.split_once('/').unwrap_or_default();
    if let Some((_, _, each, _)) = LISTS
        .iter()
        .find(|it| it.0 == list && it.1.contains(&kind) && it.3.split(' ').any(|it| it == member))
    {
        return Ok(way.then(each).then(member).query());
    }
    let offered =
        name.strip_prefix("available_").and_then(|it| thing.member(it.strip_suffix('s')?)?.menu);
    if let Some(menu) = offered {
        return Ok(way.then(menu).at("*").query().shown_as("name"));
    }
    Ok(match (kind, name) {
        (Kind::Song, "track_names") => Way::of("tracks").at(range(arguments)?).then("name").query(),
        (Kind::Song, "scenes/name") => Way::of("scenes").at(range(arguments)?).then("name").query(),
        (Kind::Song, "cue_points") => fields("cue_points.*", &["name", "time"]),
        (Kind::Song, "track_data") => {
            let tracks = Way::of("tracks").at(range(arguments)?).query();
            tracks.with("then", arguments.rest(|rest| track_field(&rest.text("a field")?))?)
        }
        (Kind::Clip, "notes") => way.query().shown_as("notes").with("args", window(arguments)?),
        (Kind::Track | Kind::Return, "send") => {
            let index = arguments.whole("the send")?;
            thing.ids.push(index);
            thing.send(index).query()
        }
        (Kind::Device, "parameter/value" | "parameter/value_string" | "parameter/name") => {
            let index = arguments.whole("the parameter")?;
            thing.ids.push(index);
            match member {
                "value" => thing.parameter(index).query(),
                "name" => way.then("parameters").at(index).then("name").query(),
                _ => thing.parameter(index).query().shown_as("label"),
            }
        }
        _ => return Err(Fault::Unknown),
    })
}

pub fn fields(each: &str, members: &[&str]) -> Query {
    let members: Vec<Query> = members.iter().map(|member| Way::of(member).query()).collect();
    Way::of(each).query().with("then", members)
}

/// The end is not included, and -1 is the very end.
fn range(arguments: &mut Arguments) -> Result<Json, Fault> {
    if arguments.0.len() < 2 {
        return Ok(json!("*"));
    }
    let (from, to) = (arguments.whole("the first index")?, arguments.whole("the last index")?);
    Ok(json!([from.max(0), (to >= 0).then_some(to)]))
}

fn track_field(field: &str) -> Result<Query, Fault> {
    let (of, member) = field.split_once('.').unwrap_or_default();
    let each = match (of, member) {
        ("track", "num_devices") => return Ok(Way::of("devices").query().shown_as("count")),
        ("track", "group_track") => {
            return Ok(Way::of(member).query().position_among(&Way::of("tracks")));
        }
        ("track", _) => "",
        ("clip", _) => "clip_slots.*.clip",
        ("clip_slot", _) => "clip_slots.*",
        ("device", _) => "devices.*",
        _ => return Err(wrong("a field is track.X, clip.X, clip_slot.X or device.X")),
    };
    Ok(Way::of(each).at(member).query())
}
