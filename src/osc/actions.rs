//! The addresses that call something, and how much of the set each can change.

use serde_json::{Value as Json, json};
use setwright_actors::live_bridge::surface::{Step, Way};
use setwright_plan::Gesture::{
    CaptureMidi, Create, Delete, EditClip, FilterClips, TapTempo, WalkHistory,
};
use setwright_set::{Id, Scope};

use super::order::{Arguments, Fault, Order, Orders, wrong};
use super::table::{Kind, Member, Thing};

/// They play, and leave the set as it is.
const PLAYED: &str = "continue_playing force_link_beat_time jump_to_prev_cue jump_to_next_cue re_enable_automation start_playing stop_all_clips stop_playing";
const EVERY_NOTE: [f64; 4] = [0.0, 128.0, -1_576_800.0, 3_153_600.0];

pub fn act(thing: &Thing, name: &str, mut arguments: Arguments) -> Orders {
    let arguments = &mut arguments;
    let call = |values: Json| thing.way.then(name).step("call").with("args", values);
    let witnessed =
        |gesture, step: Step, scope: Scope| step.witnessed(gesture, &scope, &Way::default());
    let nothing = json!([]);
    let order = match (thing.kind, name) {
        (Kind::Song, "trigger_session_record") | (Kind::Slot, "fire") => {
            // A button's 1 is no length to record for.
            let length = arguments.clone().number("").ok().filter(|beats| *beats != 1.0);
            Order::Press(call(json!(Vec::from_iter(length))))
        }
        (Kind::Song, _) if PLAYED.split(' ').any(|it| it == name) => Order::Press(call(nothing)),
        (Kind::Track, "stop_all_clips")
        | (Kind::Slot | Kind::Clip, "fire" | "stop")
        | (Kind::Scene, "fire" | "fire_as_selected") => Order::Press(call(nothing)),
        (Kind::Song, "jump_by") => Order::Press(call(json!([arguments.number("the beats")?]))),
        (Kind::Song, "tap_tempo") => {
            Order::Press(witnessed(TapTempo, call(nothing), Scope::default()))
        }
        (Kind::Song, "capture_and_insert_scene") => {
            Order::Press(witnessed(Create, call(nothing), everything()))
        }
        (Kind::Song, "capture_midi") => {
            Order::Press(witnessed(CaptureMidi, call(nothing), everything()))
        }
        (Kind::Song, "undo" | "redo") => {
            Order::Press(witnessed(WalkHistory, call(nothing), everything()))
        }
        (Kind::Song, "set_or_delete_cue" | "cue_point/add_or_delete") => Order::Delete(witnessed(
            Delete,
            Way::of("set_or_delete_cue").step("call"),
            Scope::default(),
        )),
        (Kind::Song, "create_return_track") => {
            Order::Press(witnessed(Create, call(nothing), Scope::overview()))
        }
        (Kind::Song, "create_audio_track" | "create_midi_track" | "create_scene") => {
            let index = if arguments.is_empty() { -1 } else { arguments.whole("the index")? };
            Order::Press(witnessed(Create, call(json!([index])), Scope::overview()))
        }
        (Kind::Song, "duplicate_track" | "duplicate_scene") => Order::Press(witnessed(
            Create,
            call(json!([arguments.whole("the index")?])),
            everything(),
        )),
        (Kind::Song, "delete_track" | "delete_return_track" | "delete_scene") => {
            let (index, mut scope) = (arguments.whole("the index")?, everything());
            let doomed = Way::of(&format!("{}s", name.trim_start_matches("delete_"))).at(index);
            scope.envelopes.within.insert(Id::song());
            scope
                .envelopes
                .positions
                .extend((name == "delete_scene").then_some(index.max(0) as usize + 1));
            Order::Delete(call(json!([index])).witnessed(Delete, &scope, &doomed))
        }
        (Kind::Song, "cue_point/jump") => Order::Press(match arguments.clone().text("") {
            Ok(name) => Way::of("cue_points").at(json!({"named": name})).then("jump").step("call"),
            Err(_) => {
                Way::of("cue_points").at(arguments.whole("the locator")?).then("jump").step("call")
            }
        }),
        (Kind::Song, "cue_point/set/name") => {
            let name = Way::of("cue_points").at(arguments.whole("the locator")?).then("name");
            Member::kept(name).set(json!(arguments.text("the name")?), None)
        }
        (Kind::Track | Kind::Return | Kind::Main, "delete_device") => {
            let mut scope = Scope::overview();
            scope.values.within.insert(Id::song());
            Order::Delete(
                call(json!([arguments.whole("the device")?])).witnessed(Delete, &scope, &thing.way),
            )
        }
        (Kind::Track, "delete_clip") => {
            let slot = Thing::new(Kind::Slot, vec![thing.ids[0], arguments.whole("the slot")?]);
            return act(&slot, name, *arguments);
        }
        (Kind::Slot, "delete_clip") => {
            Order::Delete(witnessed(Delete, call(nothing), slots(&[thing], true)))
        }
        (Kind::Slot, "create_clip") => Order::Press(witnessed(
            Create,
            call(json!([arguments.number("the length")?])),
            slots(&[thing], true),
        )),
        (Kind::Slot, "duplicate_clip_to") => {
            let to = Thing::new(
                Kind::Slot,
                vec![arguments.whole("the track")?, arguments.whole("the slot")?],
            );
            Order::Delete(witnessed(
                Create,
                call(json!([to.way.reference()])),
                slots(&[thing, &to], true),
            ))
        }
        (Kind::Clip, "duplicate_loop") => {
            Order::Press(witnessed(EditClip, call(nothing), slots(&[thing], false)))
        }
        (Kind::Clip, "add/notes") => {
            let step = thing.way.step("notes").with("args", arguments.rest(note)?);
            Order::Press(witnessed(EditClip, step, slots(&[thing], false)))
        }
        (Kind::Clip, "remove/notes") => {
            let step = thing
                .way
                .then("remove_notes_extended")
                .step("call")
                .with("args", window(arguments)?);
            Order::Delete(witnessed(EditClip, step, slots(&[thing], false)))
        }
        (Kind::Clip, "remove_notes_by_id") => {
            let ids = arguments.rest(|rest| rest.whole("a note's id"))?;
            Order::Delete(witnessed(EditClip, call(json!([ids])), slots(&[thing], false)))
        }
        _ => return Err(Fault::Unknown),
    };
    Ok(if arguments.is_release() { Vec::new() } else { vec![order] })
}

pub fn filter(is_on: bool, mut arguments: Arguments) -> Orders {
    let step = Way::of("tracks").step("filter");
    let step = match (
        is_on,
        arguments.rest(|rest| {
            if is_on {
                rest.text("a note").map(Json::from)
            } else {
                rest.whole("a track").map(Json::from)
            }
        })?,
    ) {
        (true, notes) => step.with("args", notes),
        (false, ends) => step.with("ends", [ends.first(), ends.get(1)]),
    };
    Ok(vec![Order::Press(step.witnessed(FilterClips, &Scope::overview(), &Way::default()))])
}

/// Pitch, pitch span, start and time span.
pub fn window(arguments: &mut Arguments) -> Result<Json, Fault> {
    let [pitch, pitches, start, beats] = match arguments.rest(|rest| rest.number("a note range"))?[..]
    {
        [] => EVERY_NOTE,
        [pitch, pitches, start, beats] => [pitch, pitches, start, beats],
        _ => return Err(wrong("give no range, or pitch, pitch span, start and time span")),
    };
    Ok(json!([pitch as i32, pitches as i32, start, beats]))
}

fn note(rest: &mut Arguments) -> Result<Json, Fault> {
    let (pitch, start, duration) =
        (rest.whole("a pitch")?, rest.number("a start")?, rest.number("a duration")?);
    Ok(json!([
        pitch,
        start,
        duration,
        rest.number("a velocity")?,
        rest.number("a note's mute")? != 0.0
    ]))
}

fn everything() -> Scope {
    let mut scope = Scope::default();
    scope.add_everything();
    scope
}

fn slots(slots: &[&Thing], with_envelopes: bool) -> Scope {
    let mut scope = Scope::default();
    for slot in slots {
        let [track, scene] = [0, 1].map(|id| slot.ids[id].max(0) as usize + 1);
        scope.clips.positions.insert(track);
        scope.notes.seats.insert((track, scene));
        scope.envelopes.seats.extend(with_envelopes.then_some((track, scene)));
    }
    scope
}
