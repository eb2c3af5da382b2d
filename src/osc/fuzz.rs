//! Damaged packets and mappings are dropped or refused, or ask only for what can be sent on.

use rosc::{OscArray, OscMessage, OscPacket, OscType};
use setwright_actors::live_bridge::surface::Way;

use super::mapping::{Effect, Mapping};
use super::order::{Arguments, Order, Orders};
use super::{packet, paths};
use crate::fuzzer::{Fuzzer, assert_explains, run};

const ADDRESSES: &[&str] = &[
    "/live/track/set/volume",
    "/live/clip/add/notes",
    "/live/clip/get/notes",
    "/live/song/get/track_data",
    "/live/song/delete_scene",
    "/live/clip_slot/duplicate_clip_to",
    "/live/device/set/parameters/value",
    "/live/view/set/selected_device",
    "/live/scene/get/n*",
    "/track/3/device/0/parameter/2",
    "/track/1/slot/2/delete_clip",
    "/return/0/send/1",
];

fn argument(fuzzer: &mut Fuzzer) -> OscType {
    let number: f64 = fuzzer.number().parse().unwrap_or_default();
    match fuzzer.below(16) {
        0 => fuzzer.text(&["*", "track.name"]).replace('\0', "").into(),
        1 => fuzzer.pick(&[OscType::Nil, true.into(), OscType::Blob(vec![1, 2, 3])]),
        2 => OscArray { content: vec![argument(fuzzer)] }.into(),
        3 => OscType::Long(number as i64),
        4 | 5 => OscType::Double(number),
        6 | 7 => OscType::Float(number as f32),
        _ => OscType::Int(number as i32),
    }
}

fn encoded(message: &OscMessage) -> Vec<u8> {
    rosc::encoder::encode(&OscPacket::Message(message.clone())).unwrap()
}

/// By their bytes, since NaN differs from itself.
#[track_caller]
fn assert_arrives(message: &OscMessage) {
    let sent = encoded(message);
    assert_eq!(packet::messages(&sent).unwrap().iter().map(encoded).collect::<Vec<_>>(), [sent]);
}

/// JSON has no number that is not finite, so one would reach the script as null.
fn check_orders(orders: Orders) -> bool {
    for order in orders.iter().flatten() {
        if let Order::Press(step) | Order::Fader(step, _) = order {
            assert!(!serde_json::to_string(step).unwrap().contains("\"value\":null"), "{step:?}");
        }
    }
    orders.map_err(|fault| assert_explains(fault.text("/"), &["OSC"])).is_ok()
}

#[test]
fn a_damaged_packet_is_dropped_or_holds_whole_messages() {
    let make = |fuzzer: &mut Fuzzer| {
        let addr = if fuzzer.below(2) == 0 {
            fuzzer.text(ADDRESSES)
        } else {
            fuzzer.pick(ADDRESSES).into()
        };
        let args = (0..fuzzer.below(8)).map(|_| argument(fuzzer)).collect();
        let mut packet = encoded(&OscMessage { addr, args });
        for _ in 0..fuzzer.pick(&[0, 0, 1, 3, 9]) {
            let element = [&(packet.len() as u32).to_be_bytes(), &packet[..]].concat();
            packet = [b"#bundle\0", &[0; 8][..], &element].concat();
        }
        if fuzzer.below(2) == 0 { fuzzer.bytes(&packet) } else { packet }
    };
    run("OSC packets", 1, make, |datagram| {
        let messages = packet::messages(datagram).unwrap_or_default();
        assert!(messages.len() <= datagram.len() / 4);
        let checked =
            messages.iter().inspect(|message| assert_arrives(message)).filter(|message| {
                check_orders(paths::orders(&message.addr, Arguments(&message.args), 3))
            });
        checked.count() > 0
    });
}

const MAPPINGS: &[&str] = &[
    "device = \"127.0.0.1:0\"\nevery = 8\nkeep_alive = [[\"/hi\", \"$port\", 0.5, \"a\\u0001\"]]\n",
    "[[control]]\naddress = \"/a\"\nparameter = \"pan\"\nrange = [\"25L\", 3]\ninput = [0, 127]\n",
    "[[control]]\naddress = \"/a\"\narguments = [1]\nparameter = \"x\"\nstep = 0.01\nfeedback = \"/b\"\n",
    "format = 1\n[[control]]\naddress = \"/a\"\nsend = [\"/live/scene/fire\", 0]\n",
    "control = [{address = \"/a\", move = \"add_warmth\", bars = \"bars 1-4\"}]\n",
];

#[test]
fn a_damaged_mapping_is_refused_with_its_line_or_works() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("map.toml");
    let make = |fuzzer: &mut Fuzzer| (fuzzer.text(MAPPINGS), argument(fuzzer));
    run("OSC mappings", 1, make, |(text, value)| {
        std::fs::write(&file, text).unwrap();
        let read = Mapping::read(&file, 9000);
        let Ok(mapping) = read.map_err(|why| assert_explains(why, &[", line ", "is not text"]))
        else {
            return false;
        };
        mapping.start.iter().chain(&mapping.keep_alive).for_each(assert_arrives);
        for mut control in mapping.controls {
            if let Effect::Value(tie) = &mut control.effect {
                tie.found = Ok((Way::of("tempo"), Some([60.0, 180.0])));
            }
            if let Some(feed) = control.feed() {
                assert_arrives(&OscMessage { addr: feed.address, args: feed.ids });
            }
            let message = OscMessage { addr: "/a".into(), args: vec![1.into(), value.clone()] };
            control.orders(&message, 3).map(check_orders);
        }
        true
    });
}
