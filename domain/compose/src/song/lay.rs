//! The clips of a form: one for as long as a part goes on unchanged, and fills and gaps between.

use setwright_critic::music::voices;
use setwright_critic::{Role, listed};
use setwright_music::{Beats, Dice, Note, Span};
use setwright_plan::{Drawing, Request};
use setwright_set::{ClipKind, Refusal, Set, Track};
use setwright_theory::Voice;

use super::part::{Manner, Part};
use super::{Kind, Section, SongOrder, Transitions};
use crate::parts::drums::{Drummer, Kit};
use crate::{Style, dice, grid};

const SHORTEST_FOR_AN_ENDING: usize = 4;
const LONGEST_SWEEP_BARS: usize = 8;

#[derive(Default)]
pub struct Laid {
    pub requests: Vec<Request>,
    /// For each section, what marks its end.
    pub endings: Vec<Vec<String>>,
    pub remarks: Vec<String>,
}

struct Stretch<'a> {
    part: Part<'a>,
    span: Span,
    /// A bar of its own, in place of the clip.
    fill: Option<Vec<Note>>,
}

/// What a boundary leads into.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Arrival,
    Fall,
    Step,
}

pub fn lay(
    set: &Set,
    sections: &[Section],
    casts: &[Vec<Part>],
    order: &SongOrder,
    style: &Style,
) -> Result<Laid, Refusal> {
    let (mut laid, mut stretches, mut sweeps) =
        (Laid::default(), Vec::<Stretch>::new(), Vec::new());
    let (drummer, mut dice) = (Drummer::of(style, &order.habits)?, dice(order.seed, "fills"));
    // Music without drums flows on, and only draws breath before its peak.
    let has_drums = casts.iter().flatten().any(|part| part.role == Role::Drums);
    for (index, (section, cast)) in sections.iter().zip(casts).enumerate() {
        let mut own: Vec<Stretch> = cast
            .iter()
            .map(|part| Stretch { part: *part, span: section.span, fill: None })
            .collect();
        let mut ending = Vec::new();
        let next = sections.get(index + 1).filter(|next| {
            order.transitions != Transitions::None
                && section.bars >= SHORTEST_FOR_AN_ENDING
                && (has_drums || next.kind == Some(Kind::Peak))
        });
        if let Some(next) = next {
            let meter = set.meter_map().meter_at(section.span.end - Beats(0.01));
            let last_bar = Span::new(section.span.end - meter.bar(), section.span.end);
            let is_arrival = next.kind == Some(Kind::Peak) && section.kind != next.kind;
            let turn = match next.kind {
                _ if is_arrival => Turn::Arrival,
                Some(Kind::Break | Kind::Bridge) => Turn::Fall,
                _ => Turn::Step,
            };
            ending = pause(set, &mut own, last_bar, turn, &drummer, &mut dice);
            let carrier =
                [Role::Harmony, Role::Melody, Role::Unknown].into_iter().find_map(|role| {
                    cast.iter()
                        .find(|part| part.role == role && part.track.timeline().next().is_none())
                });
            if let Some(part) =
                carrier.filter(|_| is_arrival && order.transitions == Transitions::Sweeps)
            {
                let span = Span::new(
                    section.span.end
                        - Beats(meter.bar().0 * section.bars.min(LONGEST_SWEEP_BARS) as f64),
                    section.span.end,
                );
                ending.push(format!("a sweep on {}", set.address(&part.track.id)));
                sweeps.push(sweep(set, part.track, span));
            }
        }
        laid.endings.push(ending);
        own.into_iter().for_each(|stretch| join(&mut stretches, stretch));
    }
    if stretches.iter().any(|stretch| stretch.fill.is_some()) {
        laid.requests.push(Request::Evidence(drummer.fill_evidence(style)));
    }
    if order.transitions == Transitions::Sweeps && sweeps.is_empty() {
        laid.remarks.push("no sweep was drawn: one goes on a track of chords or a tune that is new to the timeline, before a drop or chorus".to_owned());
    }
    // Before the clips, since Live writes a lane by replacing what lies under it.
    laid.requests.extend(sweeps);
    stretches.sort_by_key(|stretch| {
        set.tracks.iter().position(|track| track.id == stretch.part.track.id)
    });
    for stretch in &stretches {
        laid.requests.extend(
            free(stretch.part.track, stretch.span)
                .into_iter()
                .filter_map(|room| place(set, stretch, room)),
        );
    }
    Ok(laid)
}

/// Ends a section with a fill and a gap, and says so.
fn pause(
    set: &Set,
    own: &mut Vec<Stretch>,
    last_bar: Span,
    turn: Turn,
    drummer: &Drummer,
    dice: &mut Dice,
) -> Vec<String> {
    let is_arrival = turn == Turn::Arrival;
    let meter = set.meter_map().meter_at(last_bar.end - Beats(0.01));
    let mut ending = Vec::new();
    let is_free = |part: &Part| free(part.track, last_bar) == [last_bar];
    let filled = own.iter().enumerate().filter(|(_, stretch)| is_free(&stretch.part)).find_map(
        |(index, stretch)| Some((index, fill(set, stretch, last_bar, is_arrival, drummer, dice)?)),
    );
    let has = |roles: &[Role]| own.iter().any(|stretch| roles.contains(&stretch.part.role));
    // Without a fill, the bottom alone drops out for a bar, under drums that play on.
    let parts = || own.iter().map(|stretch| stretch.part);
    let has_cover = parts().any(|part| !matches!(part.role, Role::Drums | Role::Bass));
    let drops_bottom = filled.is_none()
        && (turn == Turn::Step || is_arrival && !has_cover)
        && parts().any(|part| part.is_bottom())
        && parts().any(|part| part.role == Role::Drums && !part.is_bottom());
    let resting = |stretch: &Stretch| match (&filled, stretch.part.role) {
        _ if drops_bottom => stretch.part.is_bottom(),
        (Some(_), Role::Bass) => is_arrival,
        (Some(_), Role::Harmony) => is_arrival && !has(&[Role::Bass]),
        (Some(_), _) => false,
        (None, Role::Drums | Role::Bass) => true,
        (None, role) => is_arrival && !role.is_occasional() && !has(&[Role::Drums, Role::Bass]),
    };
    let rests: Vec<usize> = (0..own.len())
        .filter(|index| resting(&own[*index]) && is_free(&own[*index].part))
        .collect();
    // A whole bar only while something else plays on.
    let (gap, length) = if (is_arrival || drops_bottom) && rests.len() < own.len() {
        (meter.bar(), "a bar")
    } else {
        (meter.pulse(), "a beat")
    };
    rests.iter().for_each(|index| own[*index].span.end = last_bar.end - gap);
    if let Some((index, notes)) = filled {
        own[index].span.end = last_bar.start;
        ending.push(format!("a fill on {}", set.address(&own[index].part.track.id)));
        own.push(Stretch { part: own[index].part, span: last_bar, fill: Some(notes) });
    }
    let names: Vec<String> =
        rests.iter().map(|index| set.address(&own[*index].part.track.id)).collect();
    ending
        .extend((!names.is_empty()).then(|| format!("a gap of {length} on {}", listed(&names, 4))));
    ending
}

/// Lengthens an earlier stretch if this one only carries it on.
fn join<'a>(stretches: &mut Vec<Stretch<'a>>, stretch: Stretch<'a>) {
    let goes_on = |last: &&mut Stretch| {
        last.part.sound() == stretch.part.sound()
            && last.fill.is_none()
            && stretch.fill.is_none()
            && last.span.end.same(stretch.span.start)
            && is_whole_loops(last)
    };
    match stretches.iter_mut().find(goes_on) {
        Some(last) => last.span.end = stretch.span.end,
        None => stretches.push(stretch),
    }
}

fn is_whole_loops(stretch: &Stretch) -> bool {
    let loops = stretch.span.length().0 / stretch.part.clip.region.body.length().0;
    stretch.part.clip.kind != ClipKind::UnwarpedAudio && (loops - loops.round()).abs() < 1e-6
}

/// What the track's own clips leave of a span.
fn free(track: &Track, span: Span) -> Vec<Span> {
    let (mut rooms, mut from) = (Vec::new(), span.start);
    for taken in
        track.timeline().filter_map(|clip| clip.span()).filter(|taken| taken.overlaps(span))
    {
        rooms.extend(from.before(taken.start).then(|| Span::new(from, taken.start)));
        from = from.max(taken.end);
    }
    rooms.extend(from.before(span.end).then(|| Span::new(from, span.end)));
    rooms
}

/// After a clip of the producer's, a part comes back where it would have been by then.
fn place(set: &Set, stretch: &Stretch, room: Span) -> Option<Request> {
    let (part, meters) = (stretch.part, set.meter_map());
    let (cycle, name) = (part.clip.region.body.length(), part.clip.props.name());
    let named = |addition: &str| {
        format!("{}{addition}", if name.is_empty() { &part.track.name } else { name })
    };
    let at = |time: Beats| set.address_at(&part.track.id, time);
    if let Some(notes) = &stretch.fill {
        return Some(Request::Clip {
            at: at(room.start),
            name: named(" fill"),
            notes: notes.clone(),
            cycle: room.length(),
            length: room.length(),
        });
    }
    // A bar's rest beside a clip that is already there is a gap that someone meant.
    if room != stretch.span && !meters.meter_at(room.start).bar().before(room.length()) {
        return None;
    }
    let next_loop = stretch.span.start
        + Beats(
            (((room.start - stretch.span.start).0 - Beats::TOLERANCE) / cycle.0).ceil() * cycle.0,
        );
    let next_bar = meters.after_bars((meters.bars(room.start) - Beats::TOLERANCE).ceil());
    let start = if part.can_be_rewritten() { next_bar.min(next_loop) } else { next_loop };
    let length =
        Some(room.end - start).filter(|length| length.0 >= meters.meter_at(start).bar().0 / 2.0)?;
    if part.manner != Manner::Whole || !start.same(next_loop) {
        let into = Beats((start - stretch.span.start).0.rem_euclid(cycle.0));
        let turned = |note: Note| Note {
            start: if note.start.before(into) {
                note.start + cycle - into
            } else {
                note.start - into
            },
            ..note
        };
        return Some(Request::Clip {
            at: at(start),
            name: named(part.manner.words()),
            notes: grid::tidied(
                part.notes(cycle).into_iter().map(turned).collect(),
                cycle.min(length),
            ),
            cycle: cycle.min(length),
            length,
        });
    }
    // What does not loop is a one-shot, and plays once.
    let own_length = match part.clip.kind {
        ClipKind::UnwarpedAudio => Some(Beats(cycle.0 * set.tempo() / 60.0)),
        _ => (!part.clip.region.looping && part.role.is_occasional()).then_some(cycle),
    };
    let length = format!("{} beats", own_length.map_or(length, |own| own.min(length)).0);
    Some(Request::Copy {
        from: part.clip.id.to_string(),
        to: Some(at(start)),
        is_move: false,
        length: Some(length),
    })
}

/// The bar as the part would play it, giving way to a fill on the kit's own pads.
fn fill(
    set: &Set,
    stretch: &Stretch,
    bar: Span,
    is_long: bool,
    drummer: &Drummer,
    dice: &mut Dice,
) -> Option<Vec<Note>> {
    let part =
        Some(stretch.part).filter(|part| part.role == Role::Drums && part.can_be_rewritten())?;
    let kit = Kit::of(set, part.track).ok()?;
    let voice_of = voices(part.track);
    let (_, snare) = kit.play(Voice::Snare)?;
    // Without a rack, only notes that keep to General MIDI show that the instrument does.
    let is_known = setwright_critic::music::kit(part.track).is_some()
        || part
            .clip
            .notes
            .seen()
            .iter()
            .any(|note| note.pitch == snare || voice_of(note.pitch) == Some(Voice::Clap));
    let into = bar.start - stretch.span.start;
    let own = part
        .notes(into + bar.length())
        .into_iter()
        .filter(|note| !note.start.before(into))
        .map(|note| Note { start: note.start - into, ..note });
    let meter = set.meter_map().meter_at(bar.start);
    let fill = drummer.fill_in(own.collect(), part.track, &kit, meter, is_long, dice);
    is_known.then(|| grid::tidied([fill.kept, fill.played].concat(), bar.length()))
}

fn sweep(set: &Set, track: &Track, span: Span) -> Request {
    let drawing = Drawing {
        target: track.id.to_string(),
        range: Some(set.meter_map().format_range(span)),
        ..Drawing::default()
    };
    Request::Draw(Box::new(Drawing { recipe: Some("build_rise".to_owned()), ..drawing }))
}
