//! A drum fill at the end of given bars of a clip that is already there.

use setwright_critic::music::kit;
use setwright_music::{Beats, Note, Span, counted, notation, words};
use setwright_plan::Request;
use setwright_set::{Blocked, Clip, ClipKind, Code, Refusal, Set, Target, Track};

use super::{MOST_BARS, PartOrder};
use crate::parts::Role;
use crate::parts::drums::{Drummer, Kit};
use crate::{dice, grid};

const FORMS: &str = "Give `target` as Drums/bar 16 in the song's bars, or as a clip with `generator` \"fill bar 8\" in its own.";
/// A lower `density` leaves a fill one beat.
const LONG_FROM: f64 = 0.35;

struct Spot<'a> {
    track: &'a Track,
    clip: &'a Clip,
    bars: Span,
    /// The bars are the song's, of a clip that repeats, so they become a clip of their own.
    is_cut_out: bool,
}

impl PartOrder {
    /// What follows the word, if the generator is `fill`.
    pub(super) fn fill_bars(&self) -> Option<&str> {
        let text = self.generator.as_deref()?.trim();
        let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
        (words(name) == ["fill"]).then(|| rest.trim().trim_start_matches("in "))
    }

    pub(super) fn fill(&self, set: &Set, own_bars: &str) -> Result<Vec<Request>, Blocked> {
        let Spot { track, clip, bars, is_cut_out } = Spot::find(set, &self.target, own_bars)?;
        if kit(track).is_none() && self.role(set, track, None)? != Role::Drums {
            let message = format!("a fill is for drums, and {} has none", set.address(&track.id));
            return Err(Refusal::invalid(message).then("If it has, give `role` drums.").into());
        }
        let style = self.habits.style(self.style.as_deref())?;
        let (drummer, kit) = (Drummer::of(style, &self.habits)?, Kit::of(set, track)?);
        let mut requests = vec![Request::Evidence(drummer.fill_evidence(style))];
        requests.extend(kit.remark.clone().map(Request::Remark));
        let (meters, beat, origin) = match clip.span().filter(|_| is_cut_out) {
            Some(span) => (set.meter_map(), clip.performed(bars.end - span.start), span.start),
            None => (clip.meters(set), clip.notes.seen().to_vec(), Beats::ZERO),
        };
        let numbers = meters.bar_at(bars.start)..=meters.bar_at(bars.end - Beats(0.01));
        if numbers.clone().count() > MOST_BARS {
            return Err(Refusal::invalid(format!("at most {MOST_BARS} bars can get a fill")).into());
        }
        let is_long = self.density.is_none_or(|density| density >= LONG_FROM);
        let (mut dice, mut count) = (dice(self.seed, "fills"), 0);
        for number in numbers {
            let bar = Span::new(meters.bar_start(number), meters.bar_start(number + 1));
            let meter = meters.meter_at(bar.start);
            let own = beat.iter().filter(|note| bar.contains(note.start + origin));
            let own = own.map(|note| Note { start: note.start + origin - bar.start, ..*note });
            let fill = drummer.fill_in(own.collect(), track, &kit, meter, is_long, &mut dice);
            count += fill.played.len();
            let notes = [fill.kept, fill.played].concat();
            requests.push(if is_cut_out {
                Request::Clip {
                    at: set.address_at(&track.id, bar.start),
                    name: "fill".to_owned(),
                    notes: grid::tidied(notes, bar.length()),
                    cycle: bar.length(),
                    length: bar.length(),
                }
            } else {
                let replaced = notes.iter().filter(|note| !note.start.before(fill.from));
                let notes: Vec<Note> =
                    replaced.map(|note| Note { start: note.start + bar.start, ..*note }).collect();
                Request::Notes {
                    target: clip.id.to_string(),
                    notes: notation::format(&notes, meter),
                    replace: true,
                    range: Some(meters.format_range(Span::new(bar.start + fill.from, bar.end))),
                }
            });
        }
        if count == 0 {
            let message =
                format!("{} has no snare, clap or tom for a fill", set.address(&track.id));
            let refusal = Refusal::new(Code::NoEvidence, message);
            return Err(refusal.then("Add one with load_sound, or use write_notes.").into());
        }
        let whose = if is_cut_out {
            "the song, cut out of the clip that repeats there"
        } else {
            "the clip"
        };
        requests.push(Request::Remark(format!(
            "seed {}: a fill of {} ends {} of {whose}; under it only the kick goes on",
            self.seed,
            counted(count, "hit"),
            meters.format_range(bars)
        )));
        Ok(requests)
    }
}

impl<'a> Spot<'a> {
    /// Without bars of the clip's or of the song's, it is the clip's last.
    fn find(set: &'a Set, address: &str, own_bars: &str) -> Result<Spot<'a>, Blocked> {
        let is_selection = address.trim().eq_ignore_ascii_case("selected");
        let (target, song_bars) =
            match set.resolve(if is_selection { "selected clip" } else { address })? {
                Target::Range { track, span } => {
                    (Target::Time { track, at: span.start }, Some(span))
                }
                Target::Time { track, at } => {
                    (Target::Time { track, at }, Some(Span::new(at, at + Beats(grid::STEP))))
                }
                other => (other, None),
            };
        let invalid = |message: String| Blocked::from(Refusal::invalid(message).then(FORMS));
        let (track, clip) = (set.clip_at(&target)?)
            .filter(|clip| clip.kind == ClipKind::Midi)
            .and_then(|clip| set.clip(&clip.id))
            .ok_or_else(|| {
                invalid(format!("a fill goes into a MIDI clip, and {address} is none"))
            })?;
        let (meters, played) = (clip.meters(set), clip.played());
        let whole_bars = |meters: &setwright_music::MeterMap, span: Span| {
            let last = meters.bar_at(span.end - Beats(0.01));
            Span::new(meters.bar_start(meters.bar_at(span.start)), meters.bar_start(last + 1))
        };
        let (bars, is_cut_out) = match (own_bars, song_bars.zip(clip.span())) {
            ("", Some((bars, span))) => {
                let bars = whole_bars(&set.meter_map(), bars);
                if bars.start.before(span.start) || span.end.before(bars.end) {
                    let extent = clip.extent(set);
                    return Err(invalid(format!("the clip there covers only {extent}")));
                }
                let by = clip.region.markers.start - span.start;
                let own = Span::new(bars.start + by, bars.end + by);
                let is_plain = !clip.region.body.end.before(span.end + by)
                    && whole_bars(&meters, own).same(own);
                if is_plain { (own, false) } else { (bars, true) }
            }
            ("", None) => {
                (whole_bars(&meters, Span::new(played.end - Beats(0.02), played.end)), false)
            }
            (text, _) => {
                let is_bare = text.starts_with(|letter: char| letter.is_ascii_digit());
                let text = if is_bare { format!("bars {text}") } else { text.to_owned() };
                let bars = meters.parse_range(&text).map_err(|it| invalid(it.to_string()))?;
                if !bars.overlaps(played) {
                    let range = meters.format_range(played);
                    return Err(invalid(format!("the clip plays only its {range}")));
                }
                let inside = Span::new(bars.start.max(played.start), bars.end.min(played.end));
                (whole_bars(&meters, inside), false)
            }
        };
        Ok(Spot { track, clip, bars, is_cut_out })
    }
}
