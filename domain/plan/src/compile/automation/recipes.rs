//! Named moves of automation. Each finds its own parameters and starts from where they are.

use setwright_music::curve::{Curve, ducking};
use setwright_music::{Span, counted, near_matches};
use setwright_set::{Code, Device, DeviceKind, Id, Need, Refusal, property};

use super::between;
use super::canvas::Canvas;
use super::knob::{Knob, has_details};
use crate::Drawing;
use crate::compile::{Planned, Planner, gather, require};
use End::{At, By, Current, Share};
use Find::{
    Crackle, DelayMix, DelaySend, HighPass, LowPass, Pan, Pitch, ReverbMix, ReverbSend, Volume,
    Width,
};

struct Recipe {
    name: &'static str,
    /// For each part, the first of its moves whose parameter is there. The first part must be.
    parts: &'static [&'static [Move]],
    /// The device to load if it is not.
    needs: &'static str,
}

/// A parameter, a curve, its rate, and its two ends.
struct Move(Find, &'static str, &'static str, End, End);

#[derive(Clone, Copy)]
enum End {
    Current,
    /// From the current value, in octaves for a frequency.
    By(f64),
    At(&'static str),
    /// Of the knob's travel.
    Share(f64),
}

#[derive(Clone, Copy)]
enum Find {
    Volume,
    Pan,
    LowPass,
    HighPass,
    ReverbMix,
    ReverbSend,
    DelayMix,
    DelaySend,
    Pitch,
    Width,
    Crackle(&'static str),
}

/// Not curves: level only in the range's last `rate`, and down at each kick.
const THROW: &str = "throw";
const PUMP: &str = "pump";
/// Of the time between two pulses.
const PUMP_RELEASE: f64 = 0.75;

#[rustfmt::skip]
const RECIPES: [Recipe; 15] = [
    Recipe { name: "filter_sweep_up", needs: "Auto Filter", parts: &[&[Move(LowPass, "linear", "", At("200 Hz"), At("18 kHz")), Move(HighPass, "linear", "", At("30 Hz"), At("2 kHz"))]] },
    Recipe { name: "filter_sweep_down", needs: "Auto Filter", parts: &[&[Move(LowPass, "linear", "", At("18 kHz"), At("200 Hz")), Move(HighPass, "linear", "", At("2 kHz"), At("30 Hz"))]] },
    Recipe { name: "dub_throw", needs: "Delay or Echo, on this track or a return,", parts: &[&[Move(DelaySend, THROW, "1/4", At("0 dB"), At("0 dB")), Move(DelayMix, THROW, "1/4", At("50%"), At("50%"))]] },
    Recipe { name: "tape_stop", needs: "Shifter", parts: &[&[Move(Pitch, "exponential 2", "", Current, By(-36.0))], &[Move(Volume, "exponential 8", "", Current, Share(0.0))]] },
    Recipe { name: "build_rise", needs: "", parts: &[
        &[Move(Volume, "linear", "", By(-4.0), Current)],
        &[Move(LowPass, "linear", "", At("400 Hz"), At("18 kHz")), Move(HighPass, "exponential 2", "", At("30 Hz"), At("800 Hz"))],
        &[Move(ReverbMix, "exponential 2", "", Current, At("70%")), Move(ReverbSend, "logarithmic", "", Current, At("-8 dB"))]] },
    Recipe { name: "sidechain_pump", needs: "", parts: &[&[Move(Volume, PUMP, "", Current, By(-9.0))]] },
    Recipe { name: "fade_in", needs: "", parts: &[&[Move(Volume, "logarithmic", "", Share(0.0), Current)]] },
    Recipe { name: "fade_out", needs: "", parts: &[&[Move(Volume, "exponential", "", Current, Share(0.0))]] },
    Recipe { name: "tremolo", needs: "", parts: &[&[Move(Volume, "sine", "1/8", Current, By(-9.0))]] },
    Recipe { name: "auto_pan", needs: "", parts: &[&[Move(Pan, "sine 25%", "1bar", By(-35.0), By(35.0))]] },
    Recipe { name: "stutter", needs: "", parts: &[&[Move(Volume, "square", "1/16", Current, Share(0.0))]] },
    Recipe { name: "breathing", needs: "", parts: &[&[Move(LowPass, "sine", "2bar", Current, By(-1.5)), Move(Volume, "sine", "2bar", Current, By(-3.0))]] },
    Recipe { name: "washout", needs: "Reverb, on this track or a return,", parts: &[
        &[Move(ReverbMix, "exponential 2", "", Current, At("100%")), Move(ReverbSend, "logarithmic", "", Current, At("0 dB"))],
        &[Move(DelaySend, "logarithmic", "", Current, At("-6 dB"))],
        &[Move(HighPass, "exponential 2", "", Current, At("600 Hz"))]] },
    Recipe { name: "vinyl_crackle", needs: "Vinyl Distortion", parts: &[&[Move(Crackle("Crackle Volume"), "perlin", "", Share(0.3), Share(0.6))], &[Move(Crackle("Crackle Density"), "perlin", "1bar", Share(0.15), Share(0.5))]] },
    Recipe { name: "stereo_narrow", needs: "Utility", parts: &[&[Move(Width, "linear", "", Current, At("0%"))]] },
];

pub const RECIPE_NAMES: [&str; 15] = {
    let (mut names, mut index) = ([""; 15], 0);
    while index < RECIPES.len() {
        names[index] = RECIPES[index].name;
        index += 1;
    }
    names
};

const REVERBS: &[&str] = &["Reverb", "Hybrid"];
const DELAYS: &[&str] =
    &["Delay", "Echo", "GrainDelay", "FilterDelay", "PingPongDelay", "CrossDelay"];
/// Each filter's frequency, and the parameter that says what kind it is.
const FILTERS: [[&str; 2]; 6] = [
    ["Frequency", "Filter Type"],
    ["LP Freq", ""],
    ["Filter Freq", "Filter Type"],
    ["Flt 1 Freq", "Flt 1 Type"],
    ["F1 Freq", "F1 Type"],
    ["A Filter Freq", ""],
];

impl Planner<'_> {
    pub(super) fn follow_recipe(
        &mut self,
        canvas: &Canvas,
        name: &str,
        drawing: &Drawing,
    ) -> Planned {
        let key = name.trim().to_lowercase().replace([' ', '-'], "_");
        let recipe = RECIPES.iter().find(|recipe| recipe.name == key).ok_or_else(|| {
            let near = near_matches(name, RECIPE_NAMES)
                .first()
                .map_or(String::new(), |near| format!(" (did you mean {near}?)"));
            Refusal::invalid(format!("there is no recipe `{name}`{near}"))
                .then(format!("Choose from: {}.", RECIPE_NAMES.join(", ")))
        })?;
        let mut moves = Vec::new();
        if let Some(parameter) = &drawing.parameter {
            let knob = self.knob(canvas, parameter)?;
            let is_it = |each: &&Move| matches!(self.find(canvas, each.0), Ok(Some(found)) if found.name == knob.name);
            let own = recipe.parts.iter().copied().flatten().find(is_it);
            moves.push((own.unwrap_or(&recipe.parts[0][0]), knob));
        } else {
            let part = |ways: &'static [Move]| -> Planned<Option<(&Move, Knob)>> {
                let found = gather(
                    ways.iter().map(|each| Ok(self.find(canvas, each.0)?.map(|knob| (each, knob)))),
                )?;
                Ok(found.into_iter().flatten().next())
            };
            let parts = gather(recipe.parts.iter().copied().map(part))?;
            if parts[0].is_none() {
                let message = format!(
                    "nothing on {} has a parameter for {}",
                    self.draft.address(&canvas.track),
                    recipe.name
                );
                return Err(Refusal::new(Code::NotFound, message)
                    .then(format!("Load {} with load_sound, or give `parameter`.", recipe.needs))
                    .into());
            }
            moves.extend(parts.into_iter().flatten());
        }
        let plain = Drawing { seed: drawing.seed, ..Drawing::default() };
        let made: Vec<Planned> = moves
            .iter()
            .enumerate()
            .map(|(index, (each, knob))| {
                self.make_move(canvas, each, knob, if index == 0 { drawing } else { &plain })
            })
            .collect();
        gather(made).map(drop)
    }

    fn make_move(
        &mut self,
        canvas: &Canvas,
        Move(_, curve, rate, from, to): &Move,
        knob: &Knob,
        given: &Drawing,
    ) -> Planned {
        let mut canvas = canvas.clone();
        let timing = canvas.timing(
            given.rate.as_deref().or(Some(*rate).filter(|rate| !rate.is_empty())),
            given.seed,
        )?;
        if let (THROW, Some(length)) = (*curve, timing.rate) {
            canvas.span =
                Span::new(canvas.span.start.max(canvas.span.end - length), canvas.span.end);
        }
        let (law, earlier) = (self.law(knob), self.earlier(&canvas, knob));
        gather([law.clone().map(drop), earlier.clone().map(drop)])?;
        let (mut law, earlier) = (law?, earlier?);
        // What ends at the current value ends at the one that follows the range.
        let edge = setwright_set::LaneProbe::EDGE.0;
        let now = law.at_raw(if matches!(to, Current) {
            earlier.value_at(canvas.span.end.0 + edge)
        } else {
            earlier.value_at(canvas.span.start.0 - edge)
        });
        let typed = [
            given.from.as_ref().or(given.to.as_ref().filter(|_| *curve == THROW)),
            given.to.as_ref(),
        ];
        let end = |(typed, end): (Option<&String>, &End)| match (typed, *end) {
            (Some(text), _) => self.level(knob, &law, text),
            (None, Current) => Ok(now),
            (None, By(amount)) => Ok(law.shifted(now, amount)),
            (None, Share(share)) => Ok(law.at_share(share)),
            (None, At(text)) if law.estimate(text).is_some() => self.level(knob, &law, text),
            (None, At(text)) => law.nearest(text).ok_or_else(|| {
                Refusal::invalid(format!(
                    "{} is not in the unit of the recipe's own value, {text}",
                    knob.name
                ))
                .then("Give `from` and `to`.")
                .into()
            }),
        };
        let ends = gather(typed.into_iter().zip([from, to]).map(end))?;
        let strokes = match (*curve, timing.rate) {
            (THROW, _) => Curve::parse("linear")?.strokes(canvas.timing(None, None)?)?,
            (PUMP, Some(rate)) => {
                let pulses: Vec<_> =
                    timing.cycles(timing.origin, rate)?.iter().map(|cycle| cycle.start).collect();
                ducking(&pulses, setwright_music::Beats(rate.0 * PUMP_RELEASE), canvas.span)
            }
            (PUMP, None) => {
                let (track, hits) = self.kicks(&canvas, given.source.as_deref())?;
                let inside = hits.iter().filter(|hit| canvas.span.contains(**hit)).count();
                self.remark(format!(
                    "it ducks at the {} of {}, as they are now",
                    counted(inside, "kick"),
                    self.draft.address(&track)
                ));
                ducking(&hits, setwright_music::Beats(PUMP_RELEASE), canvas.span)
            }
            (curve, _) => Curve::parse(curve)?.strokes(timing)?,
        };
        let points = between(strokes, &mut law, ends[0], ends[1])?;
        self.paint(&canvas, knob, points)
    }

    fn find(&self, canvas: &Canvas, wanted: Find) -> Planned<Option<Knob>> {
        let devices = self.in_path(&canvas.track)?;
        let of_class = |classes: &[&str]| {
            devices
                .iter()
                .rev()
                .copied()
                .filter(|device| classes.contains(&device.class.as_str()))
                .collect::<Vec<_>>()
        };
        let instruments = || {
            devices
                .iter()
                .copied()
                .filter(|device| device.kind == DeviceKind::Instrument && !device.is_rack())
        };
        let (candidates, names): (Vec<&Device>, &[&str]) = match &wanted {
            Volume => return self.knob_of(&canvas.track, "volume"),
            Pan => return self.knob_of(&canvas.track, "pan"),
            ReverbSend => return self.send_to(canvas, REVERBS),
            DelaySend => return self.send_to(canvas, DELAYS),
            LowPass | HighPass => {
                return self.filter(
                    of_class(&["AutoFilter", "AutoFilter2"])
                        .into_iter()
                        .chain(instruments())
                        .collect(),
                    matches!(wanted, HighPass),
                );
            }
            ReverbMix => (of_class(REVERBS), &["Dry/Wet"]),
            DelayMix => (of_class(DELAYS), &["Dry/Wet", "Dry Wet", "DryWet"]),
            Pitch => (
                instruments().chain(of_class(&["Shifter"])).collect(),
                &["Transpose", "Semitone", "Pitch Coarse"],
            ),
            Width => (of_class(&["StereoGain"]), &["Stereo Width"]),
            Crackle(name) => (of_class(&["Vinyl"]), std::slice::from_ref(name)),
        };
        require_details(&candidates)?;
        Ok(candidates.iter().find_map(|device| {
            names.iter().find_map(|name| self.knob_of(&device.id, name).ok().flatten())
        }))
    }

    /// An Auto Filter of the other kind hides the instrument's own filter.
    fn filter(&self, candidates: Vec<&Device>, is_high: bool) -> Planned<Option<Knob>> {
        require_details(&candidates)?;
        let has_auto_filter = candidates.iter().any(|device| device.kind != DeviceKind::Instrument);
        let mut candidates = candidates
            .into_iter()
            .filter(|device| !has_auto_filter || device.kind != DeviceKind::Instrument);
        Ok(candidates.find_map(|device| {
            FILTERS.iter().find_map(|[frequency, kind]| {
                let shown = device
                    .parameters_called(kind)
                    .first()
                    .map(|index| device.parameters.seen()[*index].shown().to_lowercase());
                self.knob_of(&device.id, frequency)
                    .ok()
                    .flatten()
                    .filter(|_| shown.is_some_and(|shown| shown.starts_with("high")) == is_high)
            })
        }))
    }

    /// By what is on the return, not by its name.
    fn send_to(&self, canvas: &Canvas, classes: &[&str]) -> Planned<Option<Knob>> {
        let returns = gather(self.draft.returns().map(|track| self.in_path(&track.id)))?;
        let index = returns.iter().position(|devices| {
            devices.iter().any(|device| classes.contains(&device.class.as_str()))
        });
        index.map_or(Ok(None), |index| self.knob_of(&canvas.track, &format!("send {}", index + 1)))
    }

    /// The devices that are on and that all of a track's sound passes.
    fn in_path(&self, holder: &Id) -> Planned<Vec<&Device>> {
        let mut passed = Vec::new();
        for device in self
            .draft
            .devices_in(holder)
            .ok_or_else(|| Need::Devices(holder.clone()).blocked())?
            .iter()
            .filter(|device| !device.is_off())
        {
            passed.push(device);
            if let [only] = &device.chains[..]
                && !only.props.is(property::MUTE)
            {
                passed.extend(self.in_path(&only.id)?);
            }
        }
        Ok(passed)
    }
}

fn require_details(devices: &[&Device]) -> Planned {
    require(devices.iter().map(|device| (has_details(device), Need::Parameters(device.id.clone()))))
}
