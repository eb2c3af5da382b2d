//! AbletonOSC's addresses: `/live/track/set/volume 3 0.7`.

use rosc::OscType;
use serde_json::json;
use setwright_actors::live_bridge::surface::{Query, Way};

use super::order::{Arguments, Fault, Feed, Form, Order, Orders, wrong};
use super::table::{KINDS, Kind, Thing};
use super::{actions, questions};

const LOG_LEVELS: [&str; 5] = ["debug", "info", "warning", "error", "critical"];

/// `address` comes without `/live/`; `tracks` is how many there were at the last look.
pub fn orders(address: &str, mut arguments: Arguments, tracks: usize) -> Orders {
    if address.contains('*') {
        return matching(address, arguments, tracks);
    }
    let reply = |ids, queries| Order::Ask { address: format!("/live/{address}"), ids, queries };
    let application = |method| Way::application(method).query();
    Ok(vec![match address {
        // They are ours, come back. Answering them could go on for ever.
        "error" | "startup" | "song/get/beat" => return Ok(Vec::new()),
        "test" => reply(vec!["ok".into()], Vec::new()),
        "api/reload" => Order::Reload,
        "api/get/log_level" => Order::LogLevel(None),
        "api/set/log_level" => match arguments.text("the level")? {
            level if LOG_LEVELS.contains(&level.as_str()) => Order::LogLevel(Some(level)),
            _ => return Err(wrong(format!("the level is one of {}", LOG_LEVELS.join(", ")))),
        },
        "api/show_message" => {
            Order::Press(Way::default().step("say").with("value", arguments.text("the message")?))
        }
        "application/get/version" => reply(
            Vec::new(),
            ["get_major_version", "get_minor_version"]
                .map(|it| application(it).shown_as("answer"))
                .into(),
        ),
        "application/get/average_process_usage" => {
            reply(Vec::new(), vec![application("average_process_usage")])
        }
        "song/export/structure" => Order::Export,
        "song/start_listen/beat" => Order::Listen { feed: beats(), afresh: true },
        "song/stop_listen/beat" => Order::Unlisten(beats()),
        "scene/fire_selected" if arguments.is_release() => return Ok(Vec::new()),
        "scene/fire_selected" => {
            Order::Press(Way::of("view.selected_scene.fire_as_selected").step("call"))
        }
        "clips/filter" | "clips/unfilter" => {
            return actions::filter(address == "clips/filter", arguments);
        }
        "midimap/map_cc" => {
            return Err(wrong("Setwright has no MIDI port; use Live's own MIDI mapping"));
        }
        _ => {
            let (object, rest) = address.split_once('/').ok_or(Fault::Unknown)?;
            return match KINDS.iter().find(|(name, _)| *name == object) {
                Some((_, kind)) => of_things(object, *kind, rest, arguments, tracks),
                None if object == "view" => view(rest, arguments),
                None => Err(Fault::Unknown),
            };
        }
    }])
}

/// Only getters are matched, and those that the arguments do not fit are passed over.
fn matching(pattern: &str, arguments: Arguments, tracks: usize) -> Orders {
    let of_kind = |(object, kind)| {
        questions::names(kind).into_iter().map(move |it| format!("{object}/get/{it}"))
    };
    let fits = |address: &String| {
        let mut parts = address.split('/');
        pattern.split('/').all(|wanted| parts.next().is_some_and(|part| is_like(wanted, part)))
    };
    let getters: Vec<String> = KINDS.into_iter().flat_map(of_kind).filter(fits).collect();
    let found =
        getters.iter().flat_map(|address| orders(address, arguments, tracks).unwrap_or_default());
    if getters.is_empty() { Err(Fault::Unknown) } else { Ok(found.collect()) }
}

fn is_like(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    middle.split('*').fold(inner, |text, part| Some(text?.split_once(part)?.1)).is_some()
}

fn of_things(
    object: &str,
    kind: Kind,
    rest: &str,
    mut arguments: Arguments,
    tracks: usize,
) -> Orders {
    // An address that does not exist is that, whatever its arguments lack.
    let any = Thing::new(kind, vec![0; kind.ids().len()]);
    if of_thing(object, any, rest, Arguments(&[])) == Err(Fault::Unknown) {
        return Err(Fault::Unknown);
    }
    if kind == Kind::Track && arguments.clone().text("").is_ok_and(|id| id == "*") {
        let each = |track| {
            of_thing(object, Thing::new(kind, vec![track]), rest, Arguments(&arguments.0[1..]))
        };
        return Ok((0..tracks as i32).map(each).collect::<Result<Vec<_>, _>>()?.concat());
    }
    let ids = kind.ids().iter().map(|what| arguments.whole(what)).collect::<Result<_, _>>()?;
    of_thing(object, Thing::new(kind, ids), rest, arguments)
}

fn of_thing(object: &str, mut thing: Thing, rest: &str, mut arguments: Arguments) -> Orders {
    let (verb, name) = rest.split_once('/').unwrap_or_default();
    let mut feed = |name: &str, mut arguments: Arguments| -> Result<Feed, Fault> {
        thing.ids.truncate(thing.kind.ids().len());
        let query = questions::query(&mut thing, name, &mut arguments)?;
        let ids = thing.ids.iter().copied().map(OscType::Int).collect();
        Ok(Feed { address: format!("/live/{object}/get/{name}"), ids, query, form: Form::AsIs })
    };
    match verb {
        "get" => {
            let Feed { address, ids, query, .. } = feed(name, arguments)?;
            Ok(vec![Order::Ask { address, ids, queries: vec![query] }])
        }
        "start_listen" | "stop_listen" => {
            let label = (name == "parameter/value").then_some("parameter/value_string");
            let order = |feed| match verb {
                "stop_listen" => Order::Unlisten(feed),
                _ => Order::Listen { feed, afresh: true },
            };
            [name].into_iter().chain(label).map(|name| feed(name, arguments).map(order)).collect()
        }
        "set" if thing.kind == Kind::Device && name == "parameters/value" => {
            let values = arguments.rest(|rest| rest.number("a value"))?;
            Ok((0..)
                .zip(values)
                .map(|(index, value)| thing.parameter(index).set(json!(value), None))
                .collect())
        }
        "set" => {
            let member = match (thing.kind, name) {
                (Kind::Track | Kind::Return, "send") => thing.send(arguments.whole("the send")?),
                (Kind::Device, "parameter/value") => {
                    thing.parameter(arguments.whole("the parameter")?)
                }
                _ => thing.member(name).filter(|it| it.is_writable).ok_or(Fault::Unknown)?,
            };
            Ok(vec![member.set(arguments.value()?, None)])
        }
        _ => actions::act(&thing, rest, arguments),
    }
}

fn view(rest: &str, mut arguments: Arguments) -> Orders {
    let (verb, name) = rest.split_once('/').ok_or(Fault::Unknown)?;
    let chosen = |member: &str, list: &str| Way::of(member).query().position_among(&Way::of(list));
    let (track, scene) =
        (chosen("view.selected_track", "tracks"), chosen("view.selected_scene", "scenes"));
    let queries: Vec<Query> = match name {
        "selected_track" => vec![track],
        "selected_scene" => vec![scene],
        "selected_clip" => vec![track, scene],
        "selected_device" => vec![
            track,
            chosen("view.selected_track.view.selected_device", "view.selected_track.devices"),
        ],
        _ => return Err(Fault::Unknown),
    };
    let address = format!("/live/view/get/{name}");
    let query = Way::default().query().with("then", &queries);
    let feed = Feed { address: address.clone(), ids: Vec::new(), query, form: Form::AsIs };
    let mut select = |what: &str| -> Result<Order, Fault> {
        let one = Way::of(&format!("{what}s")).at(arguments.whole(&format!("the {what}"))?);
        Ok(Order::Press(
            Way::of(&format!("view.selected_{what}")).step("set").with("value", one.reference()),
        ))
    };
    Ok(match (verb, name) {
        ("get", _) => vec![Order::Ask { address, ids: Vec::new(), queries }],
        ("start_listen", _) => vec![Order::Listen { feed, afresh: true }],
        ("stop_listen", _) => vec![Order::Unlisten(feed)],
        ("set", "selected_clip") => vec![select("track")?, select("scene")?],
        ("set", "selected_device") => {
            let ids = vec![arguments.whole("the track")?, arguments.whole("the device")?];
            let device = Thing::new(Kind::Device, ids);
            let step =
                Way::of("view.select_device").step("call").with("args", [device.way.reference()]);
            let ids = device.ids.into_iter().map(OscType::Int).collect();
            vec![
                Order::Press(step),
                Order::Ask { address: format!("/live/view/{rest}"), ids, queries: Vec::new() },
            ]
        }
        ("set", _) => vec![select(name.trim_start_matches("selected_"))?],
        _ => return Err(Fault::Unknown),
    })
}

fn beats() -> Feed {
    let query = questions::fields("", &["is_playing", "current_song_time"]);
    Feed { address: "/live/song/get/beat".to_owned(), ids: Vec::new(), query, form: Form::Beat }
}
