//! Addresses with the index in the path and one value: `/track/3/volume 0.7`.

use super::order::{Arguments, Button, Fault, Feed, Form, Order, Orders, UNIT, wrong};
use super::table::{Kind, Member, Thing};
use super::{ableton, actions};

/// What a surface gets without asking: so many strips, with these.
const TRACKS_SHOWN: usize = 16;
const RETURNS_SHOWN: usize = 4;
const STRIP: [&str; 6] = ["name", "volume", "pan", "mute", "solo", "arm"];

/// Any address but a mapped one.
pub fn orders(address: &str, mut arguments: Arguments, tracks: usize) -> Orders {
    if let Some(rest) = address.strip_prefix("/live/") {
        return ableton::orders(rest, arguments, tracks);
    }
    let pressed = |order| Ok(Vec::from_iter((!arguments.is_release()).then_some(order)));
    match address {
        "/ping" => Ok(vec![Order::Subscribe { afresh: false }]),
        "/setwright/subscribe" => pressed(Order::Subscribe { afresh: true }),
        "/setwright/unsubscribe" => pressed(Order::Unsubscribe),
        "/setwright/revert" => pressed(Order::Tool(Button::RevertLast)),
        "/setwright/perform" => {
            Ok(vec![Order::Tool(Button::perform(arguments.number("the switch")? != 0.0))])
        }
        "/setwright/reply_port" => {
            let port = u16::try_from(arguments.whole("the port")?);
            Ok(vec![Order::ReplyPort(port.map_err(|_| wrong("a port is at most 65535"))?)])
        }
        "/setwright/done" => Ok(Vec::new()),
        _ => {
            let (thing, rest) = walk(address).ok_or(Fault::Unknown)?;
            let mut orders = match member(&thing, &rest) {
                None if rest == ["fire"] && !arguments.is_release() => {
                    actions::act(&thing, "fire", Arguments(&[]))?
                }
                None => actions::act(&thing, &rest.join("/"), arguments)?,
                Some(member) if arguments.is_empty() || !member.is_writable => {
                    vec![Order::Listen {
                        feed: feed(address, &member),
                        afresh: arguments.is_empty(),
                    }]
                }
                Some(member) => vec![
                    Order::Listen { feed: feed(address, &member), afresh: false },
                    member.set(arguments.value()?, member.way.is_parameter().then_some("unit")),
                ],
            };
            orders.push(Order::Subscribe { afresh: false });
            Ok(orders)
        }
    }
}

pub fn overview() -> Vec<Feed> {
    let strips = |kind: &'static str, count, members: &'static [&str]| {
        (0..count)
            .flat_map(move |index| members.iter().map(move |it| format!("/{kind}/{index}/{it}")))
    };
    strips("track", TRACKS_SHOWN, &STRIP)
        .chain(strips("return", RETURNS_SHOWN, &STRIP[..5]))
        .chain(["/main/volume", "/main/pan", "/song/tempo", "/song/is_playing"].map(str::to_owned))
        .filter_map(|address| {
            let (thing, rest) = walk(&address)?;
            Some(feed(&address, &member(&thing, &rest)?))
        })
        .collect()
}

fn walk(address: &str) -> Option<(Thing, Vec<&str>)> {
    let parts: Vec<&str> = address.split('/').skip(1).collect();
    let (thing, rest) = match parts[..] {
        ["song", ref rest @ ..] => (Thing::new(Kind::Song, Vec::new()), rest),
        ["main" | "master", ref rest @ ..] => (Thing::new(Kind::Main, Vec::new()), rest),
        ["return", index, ref rest @ ..] => {
            (Thing::new(Kind::Return, vec![index.parse().ok()?]), rest)
        }
        ["scene", index, ref rest @ ..] => {
            (Thing::new(Kind::Scene, vec![index.parse().ok()?]), rest)
        }
        ["track", track, part @ ("slot" | "clip"), index, ref rest @ ..] => {
            let kind = if part == "slot" { Kind::Slot } else { Kind::Clip };
            (Thing::new(kind, vec![track.parse().ok()?, index.parse().ok()?]), rest)
        }
        ["track", index, ref rest @ ..] => {
            (Thing::new(Kind::Track, vec![index.parse().ok()?]), rest)
        }
        _ => return None,
    };
    match rest {
        ["device", index, rest @ ..] if thing.is_mixer() => {
            let way = thing.way.then("devices").at(index.parse::<i32>().ok()?);
            Some((Thing { kind: Kind::Device, ids: Vec::new(), way }, rest.to_vec()))
        }
        _ => Some((thing, rest.to_vec())),
    }
}

fn member(thing: &Thing, rest: &[&str]) -> Option<Member> {
    match (thing.kind, rest) {
        (Kind::Track | Kind::Return, ["send", index]) => Some(thing.send(index.parse().ok()?)),
        (Kind::Device, ["parameter", index]) => Some(thing.parameter(index.parse().ok()?)),
        (Kind::Song, [name @ ("selected_track_name" | "selected_scene_name")]) => {
            let selected = thing.way.then("view").then(name.trim_end_matches("_name"));
            let mut name = Member::kept(selected.then("name"));
            name.is_writable = false;
            Some(name)
        }
        (_, [name]) => thing.member(name),
        _ => None,
    }
}

fn feed(address: &str, member: &Member) -> Feed {
    let query =
        if member.way.is_parameter() { member.query().shown_as("unit") } else { member.query() };
    let form = if member.way.is_parameter() {
        Form::Scaled { from: UNIT, to: UNIT, is_whole: false }
    } else {
        Form::Plain
    };
    Feed { address: address.to_owned(), ids: Vec::new(), query, form }
}
