//! `align_clips`: clips just off the beat, stray clip gains, and missing fades.

use std::collections::BTreeMap;

use setwright_music::{Beats, MeterMap, Span};
use setwright_plan::Request;
use setwright_set::units::Unit;
use setwright_set::{Blocked, Clip, ClipKind, Refusal, Set, Track, Value, property, saved};

use super::{Chore, Move, naming};
use crate::counted;

pub const CHORE: Chore = Chore {
    name: "align_clips",
    does: "onto the beat within `amount` (1/32)",
    takes_range: true,
    uses_levels: false,
    loads: &[],
    requests: |chore, set, _| requests(chore, set),
};

/// A thirty-second note. Anything that far off may be meant.
const REACH: Beats = Beats(0.125);
/// Live's own rounding leaves edges this far out.
const NEGLIGIBLE: f64 = 1e-4;
const FEWEST_ALIKE: usize = 3;

fn requests(chore: &Move, set: &Set) -> Result<Vec<Request>, Blocked> {
    let (is_covered, meters) = (chore.covering(set)?, set.meter_map());
    let range = chore.range.as_deref().map(|range| meters.parse_range(range)).transpose()?;
    let reach =
        chore.amount.as_deref().map_or(Ok(REACH), |amount| set.meter().parse_length(amount))?;
    if reach.0 > 0.5 {
        return Err(Refusal::invalid(
            "`amount` is how far off the beat a clip may be, and at most 1/8",
        )
        .then("Give it like 1/32.")
        .into());
    }
    let (frozen, tracks): (Vec<&Track>, Vec<&Track>) = set
        .tracks
        .iter()
        .filter(|track| is_covered(track))
        .partition(|track| track.props.is(property::FROZEN));
    let (mut nudges, mut gains, mut fades, mut total) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for track in tracks {
        let in_range = |clip: &&Clip| {
            range.is_none_or(|range| clip.span().is_some_and(|span| span.overlaps(range)))
        };
        let clips: Vec<&Clip> = track.timeline().filter(in_range).collect();
        total += clips.len();
        let (earlier, later): (Vec<_>, Vec<_>) = clips
            .iter()
            .filter_map(|clip| Some((clip.id.clone(), offset(clip, &meters, reach)?)))
            .partition(|(_, by)| by.0 < 0.0);
        // In this order each clip has left before its neighbour arrives.
        nudges.extend(
            earlier
                .into_iter()
                .chain(later.into_iter().rev())
                .map(|(clip, by)| Request::Nudge { clip, by }),
        );
        gains.extend(stray_gains(&clips));
        let unfaded = clips
            .iter()
            .filter(|clip| set.member(&clip.id, saved::FADES) == Some(&Value::Bool(false)));
        fades.extend(unfaded.map(|clip| Request::set_to(clip.id.to_string(), saved::FADES, "on")));
    }
    let faded = if set.is_saved() {
        format!("{} without a fade at each end", fades.len())
    } else {
        "Live's API shows no fades, which can be added in the saved set".to_owned()
    };
    let summary = format!(
        "of {}: {} just off the beat, {} at another gain than most clips of their sample, {faded}",
        counted(total, "Arrangement clip"),
        nudges.len(),
        gains.len()
    );
    let remarks = [
        Some(Request::Remark(summary)),
        naming(set, "frozen, and so left out", frozen.into_iter()),
    ];
    Ok(remarks.into_iter().flatten().chain(gains).chain(fades).chain(nudges).collect())
}

/// The way to the beat. A clip that was only trimmed there has its content in time, and stays.
fn offset(clip: &Clip, meters: &MeterMap, reach: Beats) -> Option<Beats> {
    let Span { start, .. } = clip.span()?;
    let bar = meters.bar_start(meters.bar_at(start));
    let off = |time: Beats, grid: f64| ((time - bar).0 / grid).round() * grid - (time - bar).0;
    let by = off(start, meters.meter_at(start).beat().0);
    let is_in_time = clip.kind != ClipKind::UnwarpedAudio
        && off(start - clip.region.markers.start, 0.25).abs() < NEGLIGIBLE;
    (by.abs() > NEGLIGIBLE && by.abs() < reach.0 - NEGLIGIBLE && !is_in_time).then_some(Beats(by))
}

/// Other samples may well need other gains, so only cuts of one sample are held to each other.
fn stray_gains(clips: &[&Clip]) -> Vec<Request> {
    let mut by_sample: BTreeMap<&str, Vec<(&Clip, String)>> = BTreeMap::new();
    for clip in clips {
        if let (Some(sample), Some(gain)) = (&clip.sample, clip.props.get(property::GAIN)) {
            by_sample.entry(&sample.name).or_default().push((clip, Unit::ClipGain.format(gain)));
        }
    }
    let strays = |cuts: Vec<(&Clip, String)>| {
        let is_usual = |gain: &&String| {
            cuts.iter().filter(|(_, other)| other == *gain).count() * 2 > cuts.len()
        };
        let usual = cuts
            .iter()
            .map(|(_, gain)| gain)
            .find(is_usual)
            .filter(|_| cuts.len() >= FEWEST_ALIKE)?;
        let others = cuts.iter().filter(|(_, gain)| gain != usual);
        Some(
            others
                .map(|(clip, _)| Request::set_to(clip.id.to_string(), "gain", usual))
                .collect::<Vec<_>>(),
        )
    };
    by_sample.into_values().filter_map(strays).flatten().collect()
}
