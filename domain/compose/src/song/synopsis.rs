//! A laid-out form in words: who plays in each section, and what may not sound as expected.

use setwright_critic::{listed, looping};
use setwright_music::{Span, counted};
use setwright_set::{Clip, Place, Set, Track};

use super::cast::Band;
use super::part::Part;
use super::{Section, bar_seconds};

pub fn synopsis(
    set: &Set,
    sections: &[Section],
    casts: &[Vec<Part>],
    endings: &[Vec<String>],
) -> Vec<String> {
    let meters = set.meter_map();
    let total: usize = sections.iter().map(|section| section.bars).sum();
    let seconds = (total as f64 * bar_seconds(set)).round() as u64;
    let mut lines = vec![format!(
        "form: {}, {total} bars, {}:{:02} at {} BPM",
        counted(sections.len(), "section"),
        seconds / 60,
        seconds % 60,
        setwright_music::trimmed_decimal(set.tempo(), 2)
    )];
    for ((section, cast), ending) in sections.iter().zip(casts).zip(endings) {
        let who: Vec<String> = cast
            .iter()
            .map(|part| format!("{}{}", set.address(&part.track.id), part.manner.words()))
            .collect();
        let who = if who.is_empty() { "silence".to_owned() } else { who.join(", ") };
        let ending = if ending.is_empty() {
            String::new()
        } else {
            format!("; ends with {}", ending.join(", "))
        };
        lines.push(format!(
            "{} {} ({}): {who}{ending}",
            meters.format_range(section.span),
            section.name,
            section.bars
        ));
    }
    lines
}

pub fn cautions(set: &Set, band: &Band, casts: &[Vec<Part>], form: Span) -> Vec<String> {
    let names = |tracks: Vec<&Track>| {
        let names: Vec<String> = tracks.iter().map(|track| set.address(&track.id)).collect();
        (!names.is_empty()).then(|| listed(&names, 8))
    };
    let is_idle = |track: &&Track| casts.iter().flatten().all(|part| part.track.id != track.id);
    let is_placed = |track: &&Track| track.timeline().next().is_some();
    let is_under = |track: &&Track| {
        track.timeline().filter_map(|clip| clip.span()).any(|span| span.overlaps(form))
    };
    let laid_out = || casts.iter().flatten().map(|part| &part.clip.place);
    let scene = laid_out().find_map(|place| match place {
        Place::Slot(scene) => Some(set.address(scene)),
        Place::Timeline(_) => None,
    });
    let is_at_hand = |clip: &Clip| laid_out().any(|place| *place == clip.place);
    let (uncast, elsewhere): (Vec<&Track>, Vec<&Track>) = (band.members().filter(is_idle))
        .partition(|track| scene.is_none() || track.clips.seen().iter().any(is_at_hand));
    let lines = [
        looping(set, form.end),
        names(elsewhere.clone()).map(|idle| {
            let first = elsewhere[0].clips.seen().iter().find(|clip| clip.span().is_none());
            format!(
                "in no section, as no scene that is laid out has a clip of theirs: {idle}. Copy their clips{} into {} with copy_objects, or name them as `tracks` in `sections`",
                first.map_or(String::new(), |clip| format!(", such as {},", set.address(&clip.id))),
                scene.unwrap_or_default()
            )
        }),
        names(uncast).map(|idle| {
            format!("in no section, as none calls for them: {idle}. Name them as `tracks` in `sections`, or add a section called Drop or Chorus")
        }),
        names(set.tracks.iter().filter(is_placed).collect()).map(|placed| {
            format!("what is on the timeline stays, and no clip is laid over it: {placed}")
        }),
        names(band.members().filter(is_under).collect()).map(|under| {
            format!("so it will not sound as listed: {under} also play where they do now. For this form alone, revert the earlier one, or give `at` a later bar")
        }),
    ];
    lines.into_iter().flatten().collect()
}
