//! The outline of the whole set.

use setwright_music::{Beats, Span};
use setwright_set::{Id, ObjectKind, Property, Set, property};

use super::track::track_row;
use super::{View, row};

pub fn outline(set: &Set) -> View {
    let mut view = row(set, &ObjectKind::Song.with(&Id::song()), "song");
    let shown =
        |property: &Property| set.props.get(property).map(|value| property.unit.format(value));
    view.lines[0] =
        format!("song: {}", shown(property::TEMPO).unwrap_or_else(|| "no tempo".to_owned()));
    let changes = if set.meter_changes.len() > 1 { " at first" } else { "" };
    view.say("meter", format!("{}{changes}", set.meter()), set.meter().to_string());
    if let (Some(root), Some(scale)) = (shown(property::ROOT), shown(property::SCALE_NAME)) {
        view.say("scale", format!("scale setting {root} {scale}"), format!("{root} {scale}"));
    }
    let (meters, end) = (set.meter_map(), set.arrangement_end());
    let extent = if end == Beats::ZERO {
        "empty".to_owned()
    } else {
        meters.format_range(Span::new(Beats::ZERO, end))
    };
    view.say("arrangement_bars", format!("Arrangement {extent}"), meters.bars(end));
    if set.props.get(property::PLAYING).is_some() {
        view.say("transport", set.transport(), set.transport());
    }
    view.list(
        "locators",
        set.locators.iter().map(|locator| locator_row(set, &locator.id, locator.time)),
    );
    view.list("tracks", set.tracks.iter().map(|track| track_row(set, track)));
    let scenes: Vec<View> = set
        .scenes
        .iter()
        .map(|scene| row(set, &ObjectKind::Scene.with(&scene.id), "scene"))
        .collect();
    let is_named = |scene: &&View| {
        scene.json["name"]
            .as_str()
            .is_some_and(|name| !name.trim().is_empty() && name.trim().parse::<u32>().is_err())
    };
    view.lines.push(format!("scenes ({})", scenes.len()));
    view.lines.extend(scenes.iter().filter(is_named).flat_map(|scene| scene.lines.clone()));
    view.json["scenes"] = scenes.into_iter().map(|scene| scene.json).collect();
    if !set.grooves.is_empty() {
        view.list(
            "grooves",
            set.grooves
                .iter()
                .map(|groove| row(set, &ObjectKind::Groove.with(&groove.id), "groove")),
        );
    }
    if let Some(tuning) = set.props.text(property::TUNING) {
        view.say("tuning", format!("tuning {tuning}"), tuning);
    }
    view
}

pub fn locator_row(set: &Set, id: &Id, time: Beats) -> View {
    let mut view = row(set, &ObjectKind::Locator.with(id), "locator");
    let position = set.meter_map().format_position(time);
    view.say("at", &position, position.as_str());
    // Live's API does not show the tempo's automation.
    if let Some(seconds) = set.seconds_at(time).filter(|_| set.is_saved()) {
        view.say("computed_seconds", format!("{seconds:.2} s, computed"), seconds);
    }
    view
}
