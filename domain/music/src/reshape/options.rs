//! The options of a reshaping as they are typed, and what they mean.

use super::{Axis, Humanize, Interval, Quantize, Reshaping, Swing, Velocity};
use crate::text::{decimal, share};
use crate::{Beats, Meter, ParseError, Scale, parse_pitch, squeeze};

/// What humanizing by 100% allows: a 64th note, and this much velocity.
const LOOSEST: (Beats, f64) = (Beats(1.0 / 16.0), 24.0);
const FINEST_GRID: Beats = Beats(1.0 / 64.0);
const USUAL_ACCENT: f64 = 20.0;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Options {
    pub transpose: Option<String>,
    pub scale: Option<String>,
    pub quantize: Option<String>,
    pub swing: Option<String>,
    pub humanize: Option<String>,
    pub seed: Option<u64>,
    pub legato: bool,
    pub velocity: Option<String>,
    pub chance: Option<String>,
    pub reverse: bool,
    pub invert: Option<String>,
    pub stretch: Option<String>,
}

/// What the options may refer to.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    pub meter: Meter,
    pub tempo: f64,
    pub song_scale: Option<Scale>,
}

impl Options {
    pub fn parse(&self, around: Surroundings) -> Result<Reshaping, ParseError> {
        let meter = around.meter;
        let fit = read("scale", &self.scale, |text| scale(text, around.song_scale))?;
        let quantize = read("quantize", &self.quantize, |text| quantize(text, meter))?;
        let usual_grid = quantize.map(|quantize| quantize.grid).filter(|grid| grid.0 < 1.0);
        let reshaping = Reshaping {
            stretch: read("stretch", &self.stretch, stretch)?,
            reverse: self.reverse,
            invert: read("invert", &self.invert, axis)?,
            transpose: read("transpose", &self.transpose, |text| {
                interval(text, fit.or(around.song_scale))
            })?,
            fit,
            quantize,
            swing: read("swing", &self.swing, |text| swing(text, usual_grid, meter))?,
            velocity: read("velocity", &self.velocity, |text| velocity(text, meter))?,
            chance: read("chance", &self.chance, amount)?,
            humanize: read("humanize", &self.humanize, |text| {
                humanize(text, self.seed.unwrap_or(1), around.tempo)
            })?,
            legato: self.legato,
        };
        if reshaping == Reshaping::default() {
            return Err(ParseError::new(
                "nothing was asked for; give transpose, scale, quantize, swing, humanize, legato, \
                 velocity, chance, reverse, invert or stretch",
            ));
        }
        Ok(reshaping)
    }
}

/// Clients fill unused options with empty text or `false`.
fn read<T>(
    name: &str,
    text: &Option<String>,
    parse: impl FnOnce(&str) -> Result<T, ParseError>,
) -> Result<Option<T>, ParseError> {
    let text = text.as_deref().filter(|text| !["", "false"].contains(&squeeze(text).as_str()));
    text.map(parse).transpose().map_err(|error| error.at(format!("`{name}`")))
}

fn is_yes(text: &str) -> bool {
    ["true", "yes", "on"].contains(&squeeze(text).as_str())
}

fn amount(text: &str) -> Result<f64, ParseError> {
    share(&squeeze(text)).ok_or_else(|| ParseError::about(text, "is not an amount from 0% to 100%"))
}

fn grid(text: &str, meter: Meter) -> Result<Beats, ParseError> {
    match meter.parse_length(text)? {
        grid if grid.before(FINEST_GRID) => {
            Err(ParseError::about(text, "is finer than the finest grid, 1/256"))
        }
        grid => Ok(grid),
    }
}

/// Splits off the word that is a note value.
fn grid_and_rest(text: &str, meter: Meter) -> Result<(Option<Beats>, String), ParseError> {
    let (grids, rest): (Vec<&str>, Vec<&str>) = text
        .split_whitespace()
        .map(|word| word.trim_end_matches(','))
        .filter(|word| !["at", "on", "by"].contains(word))
        .partition(|word| word.contains('/') || word.contains("bar"));
    let grid = (!grids.is_empty()).then(|| grid(&grids.join(" and "), meter)).transpose()?;
    Ok((grid, squeeze(&rest.concat())))
}

fn scale(text: &str, song: Option<Scale>) -> Result<Scale, ParseError> {
    if is_yes(text) || squeeze(text) == "song" {
        return song.ok_or_else(no_song_scale);
    }
    Scale::parse(text, song.map_or(0, |song| song.root))
}

fn no_song_scale() -> ParseError {
    ParseError::new("the song's scale is not a known one; give `scale`, as in D Dorian")
}

fn interval(text: &str, scale: Option<Scale>) -> Result<Interval, ParseError> {
    let typed = squeeze(text);
    let (number, unit) = typed.split_at(typed.find(char::is_alphabetic).unwrap_or(typed.len()));
    let count = decimal(number).filter(|count| count.fract() == 0.0 && count.abs() <= 1000.0);
    match (count.map(|count| count as i32), unit.strip_suffix('s').unwrap_or(unit)) {
        (Some(count), "" | "st" | "semi" | "semitone") => Ok(Interval::Semitones(count)),
        (Some(count), "oct" | "octave") => Ok(Interval::Semitones(12 * count)),
        (Some(count), "step" | "scalestep" | "degree") => {
            Ok(Interval::Steps(count, scale.ok_or_else(no_song_scale)?))
        }
        _ => Err(ParseError::about(
            text,
            "is not an interval; write whole semitones (-5), octaves (1 octave) or steps of the \
             scale (2 steps)",
        )),
    }
}

fn axis(text: &str) -> Result<Axis, ParseError> {
    if is_yes(text) {
        return Ok(Axis::Middle);
    }
    parse_pitch(text).map(Axis::Pitch).map_err(|_| {
        ParseError::about(text, "is neither true nor a pitch to turn around, such as C3")
    })
}

fn stretch(text: &str) -> Result<f64, ParseError> {
    let factor = match squeeze(text).as_str() {
        "halftime" | "half-time" => Some(2.0),
        "doubletime" | "double-time" => Some(0.5),
        typed => match typed.split_once('/') {
            Some((above, below)) => decimal(above).zip(decimal(below)).map(|(a, b)| a / b),
            None => factor(typed).or_else(|| decimal(typed)),
        },
    };
    factor.filter(|factor| (1.0 / 16.0..=16.0).contains(factor)).ok_or_else(|| {
        ParseError::about(text, "is not a factor from 1/16 to 16; 2 is twice as long, 0.5 half")
    })
}

/// `80%`, `x0.8` or `0.8x`.
fn factor(typed: &str) -> Option<f64> {
    let signs = ['x', '×', '*'];
    match typed.strip_suffix('%') {
        Some(percent) => decimal(percent).map(|percent| percent / 100.0),
        None => decimal(typed.strip_prefix(signs).or_else(|| typed.strip_suffix(signs))?),
    }
}

fn quantize(text: &str, meter: Meter) -> Result<Quantize, ParseError> {
    let (grid, own) = match text.trim().rsplit_once(' ') {
        _ if is_yes(text) => (Beats(0.25), None),
        Some((grid_text, last)) if last.ends_with('%') => {
            (grid(grid_text, meter)?, Some(amount(last)?))
        }
        _ => (grid(text, meter)?, None),
    };
    Ok(Quantize { grid, strength: own.unwrap_or(1.0) })
}

fn swing(text: &str, usual_grid: Option<Beats>, meter: Meter) -> Result<Swing, ParseError> {
    let (grid, rest) = grid_and_rest(text, meter)?;
    let amount = match rest.as_str() {
        "straight" | "off" | "none" => Some(0.0),
        "triplet" | "shuffle" => Some(2.0 / 3.0),
        // A drum machine gives the first note's share of the pair.
        _ if rest.contains("mpc") => share(&rest.replace("mpc", ""))
            .filter(|first| (0.5..=0.75).contains(first))
            .map(|first| (first - 0.5) * 4.0),
        _ => share(&rest),
    };
    let amount = amount.ok_or_else(|| {
        ParseError::about(
            text,
            "is not a swing; write 0% (straight) to 100%, where 67% is a triplet feel, or mpc 50% \
             to mpc 75%, and if you like a grid, as in 40% 1/8",
        )
    })?;
    Ok(Swing { amount, grid: grid.or(usual_grid) })
}

fn humanize(text: &str, seed: u64, tempo: f64) -> Result<Humanize, ParseError> {
    let typed = squeeze(text);
    let rest = typed.replace("timing", "").replace("velocity", "");
    let limits = match rest.strip_suffix("ms") {
        Some(ms) => decimal(ms)
            .filter(|ms| (0.0..=250.0).contains(ms) && !typed.contains("velocity"))
            .map(|ms| (ms / 1000.0 * tempo / 60.0, 0.0)),
        None => if rest.is_empty() || is_yes(&rest) { Some(0.5) } else { share(&rest) }
            .map(|amount| (LOOSEST.0.0 * amount, LOOSEST.1 * amount)),
    };
    let (timing, velocity) = limits.ok_or_else(|| {
        ParseError::about(
            text,
            "is not an amount; write 0% to 100%, alone or with `timing` or `velocity`, or up to \
             250 ms",
        )
    })?;
    let only = |word: &str, other: &str| typed.contains(word) && !typed.contains(other);
    Ok(Humanize {
        timing: Beats(if only("velocity", "timing") { 0.0 } else { timing }),
        velocity: if only("timing", "velocity") { 0.0 } else { velocity },
        seed,
    })
}

fn velocity(text: &str, meter: Meter) -> Result<Velocity, ParseError> {
    let lower = text.trim().to_lowercase();
    let level = |text: &str| {
        decimal(text.trim_start_matches('v')).filter(|level| (1.0..=127.0).contains(level))
    };
    let change = |text: &str| decimal(text).filter(|by| by.abs() <= 126.0);
    let shape = if let Some(rest) = lower.strip_prefix("accent") {
        let (grid, by) = grid_and_rest(rest, meter)?;
        let by = if by.is_empty() { Some(USUAL_ACCENT) } else { change(&by) };
        by.map(|by| Velocity::Accent(grid.unwrap_or(meter.pulse()), by))
    } else if let Some(by) = lower.strip_prefix("range").or(lower.strip_prefix("deviation")) {
        change(&squeeze(by)).map(Velocity::Deviation)
    } else {
        let words = lower.split_whitespace();
        let words: Vec<&str> =
            words.filter(|word| !["set", "scale", "ramp", "from"].contains(word)).collect();
        let typed = match words[..] {
            [from, to] if level(from).and(level(to)).is_some() => format!("{from}-{to}"),
            _ => squeeze(&words.concat()).replace("to", "-").replace("..", "-"),
        };
        let is_signed = typed.starts_with(['+', '-']);
        let scaling = factor(&typed).or(decimal(&typed).filter(|_| lower.starts_with("scale")));
        match (scaling, typed.split_once('-')) {
            (Some(factor), _) => Some(if is_signed { 1.0 + factor } else { factor })
                .filter(|factor| *factor > 0.0)
                .map(Velocity::Scale),
            _ if is_signed => change(&typed).map(Velocity::Shift),
            (_, Some((from, to))) => level(from).zip(level(to)).map(|(a, b)| Velocity::Ramp(a, b)),
            _ => level(&typed).map(Velocity::Set),
        }
    };
    shape.ok_or_else(|| {
        ParseError::about(
            text,
            "is not a velocity shape; write 1 to 127, +10, 80%, ramp 40 to 120, accent 1/4 +20 or range -20",
        )
    })
}
