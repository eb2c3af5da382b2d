//! A Set's Arrangement as a picture, and `setwright inspect`.

use std::path::Path;

use serde_json::json;
use setwright_actors::saved;
use setwright_music::{Beats, Span};
use setwright_picture::{Arrangement, Axis, Block, Picture, Row, Tick};
use setwright_set::units::PALETTE;
use setwright_set::{Props, Refusal, Set, Track, TrackKind, property};

use super::{Answer, measure};

const UNCOLOURED: u32 = 0x00A9_A9A9;
const FEWEST_BARS: f64 = 8.0;

pub fn inspect_file(file: &Path, png: Option<&Path>) -> Result<Answer, Refusal> {
    let summary = saved::summary(file)?;
    let mut answer = Answer::done(vec![summary.to_string()], summary);
    if let Some(path) = png {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        measure::save(&picture(&saved::load(file)?.set, &name), path)?;
        answer.text += &format!("\npicture: {}", path.display());
        answer.json["png"] = json!(path.display().to_string());
    }
    Ok(answer)
}

pub fn picture(set: &Set, name: &str) -> Picture {
    let (meters, gaps) = (set.meter_map(), setwright_critic::track_gaps(set));
    let at = |time: Beats| meters.bars(time) + 1.0;
    let bars = |span: Span| [at(span.start), at(span.end)];
    let colour = |props: &Props| PALETTE.get(props.number(property::COLOR)? as usize).copied();
    let row = |track: &Track| {
        let (own_colour, is_group) =
            (colour(&track.props).unwrap_or(UNCOLOURED), track.kind == TrackKind::Group);
        let is_off = [track]
            .into_iter()
            .chain(set.groups_above(track))
            .any(|each| each.props.is(property::MUTE));
        let clips = track.timeline().chain(set.members(&track.id).flat_map(Track::timeline));
        let blocks = clips.filter_map(|clip| {
            let colour = colour(&clip.props).filter(|_| !is_group).unwrap_or(own_colour);
            Some(Block {
                bars: bars(clip.span()?),
                colour,
                is_muted: is_off || clip.props.is(property::CLIP_MUTE),
            })
        });
        let gaps = gaps
            .iter()
            .filter(|(id, _)| *id == track.id)
            .flat_map(|(_, gaps)| gaps)
            .copied()
            .map(bars);
        Row {
            name: track.name.clone(),
            depth: set.groups_above(track).count(),
            colour: own_colour,
            is_group,
            blocks: blocks.collect(),
            gaps: gaps.collect(),
        }
    };
    let length = meters.bars(set.arrangement_end()).ceil();
    let end = set
        .locators
        .last()
        .map_or(0.0, |locator| meters.bars(locator.time))
        .max(length)
        .max(FEWEST_BARS)
        .ceil();
    let locators = set
        .locators
        .iter()
        .map(|locator| Tick { at: at(locator.time), label: locator.props.name().to_owned() });
    let tempo = set
        .props
        .get(property::TEMPO)
        .map_or(String::new(), |tempo| format!("{}, ", property::TEMPO.unit.format(tempo)));
    let extent = if length > 0.0 {
        format!("{length} bars")
    } else {
        "nothing in the Arrangement".to_owned()
    };
    Picture {
        title: format!("{name}: {tempo}{}, {extent}", set.meter()),
        charts: Vec::new(),
        arrangement: Some(Arrangement {
            bars: Axis::bars(1.0, end),
            rows: set.numbered_tracks().map(row).collect(),
            locators: locators.collect(),
        }),
    }
}
