//! Notation to notes: single notes, chords, drum lanes and repeats.

use std::collections::BTreeMap;

use super::chord;
use super::drums::{Kit, Pad};
use crate::text::{decimal, plain};
use crate::{Beats, Meter, MeterMap, Note, ParseError, quote, sort_notes};

const MAX_TEXT_BYTES: usize = 4 << 20;
pub const MAX_NOTES: usize = 50_000;
/// Each `repeat` looks through every note so far, so their number needs a limit of its own.
const MAX_REPEATS: usize = 256;
/// As many as a kit can have pads. Each keeps an error that lists those it has.
const MAX_PADLESS: usize = 128;

const NOTE_FORM: &str = "write bar|beat, pitch and length, as in 1|1 C3 1/4 v100";
const LANE_FORM: &str = "write a drum, a step and a pattern, as in kick 1/16: x... x...";
const REPEAT_FORM: &str = "write repeat bars 1-2 through 8";

/// The notes by start, then pitch; those in one place stay in the order written. Drum names are
/// looked up in `pads`, or in General MIDI if there are none.
pub fn parse(text: &str, meter: Meter, pads: &[Pad]) -> Result<Vec<Note>, ParseError> {
    let (notes, mut padless) = parse_for_kit(text, meter, pads)?;
    padless.pop_first().map_or(Ok(notes), |(_, error)| Err(error))
}

/// The drums that a kit has no pad for, each with the error that lists the pads it has.
pub type Padless = BTreeMap<String, ParseError>;

/// The same, but a drum that the kit lacks is left out, and named.
pub fn parse_for_kit(
    text: &str,
    meter: Meter,
    pads: &[Pad],
) -> Result<(Vec<Note>, Padless), ParseError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ParseError::too_large(format!(
            "the notation is {} bytes and the limit is {MAX_TEXT_BYTES}; use repeat, or write it in parts",
            text.len()
        )));
    }
    let bars = MeterMap::new(meter, &[]);
    let mut reader = Reader {
        meter,
        bars,
        kit: Kit::new(pads),
        notes: Vec::new(),
        padless: Padless::new(),
        repeats: 0,
    };
    for (line_number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line: String = line.chars().map(plain).collect();
        let mut symbols = false;
        for (item_number, item) in (1..).zip(line.split(';').map(str::trim)) {
            reader.item(item, &mut symbols).map_err(|error| {
                error.at(format!("line {line_number}, item {item_number} ({})", quote(item)))
            })?;
        }
    }
    sort_notes(&mut reader.notes);
    Ok((reader.notes, reader.padless))
}

struct Reader<'a> {
    meter: Meter,
    bars: MeterMap,
    kit: Kit<'a>,
    notes: Vec<Note>,
    padless: Padless,
    repeats: usize,
}

impl Reader<'_> {
    /// `symbols` is on from `chords:` to the end of its line.
    fn item(&mut self, item: &str, symbols: &mut bool) -> Result<(), ParseError> {
        let is_chords =
            |head: &str| ["chords", "chord"].contains(&head.trim().to_lowercase().as_str());
        if let Some((_, first)) = item.split_once(':').filter(|(head, _)| is_chords(head)) {
            *symbols = true;
            if first.trim().is_empty() {
                let form = "write them on the same line, as in chords: 1|1 Cm7 2bar; 3|1 Ab 2bar";
                return Err(ParseError::new(format!("no chords follow; {form}")));
            }
            self.event(first, true)
        } else if let Some((head, pattern)) = item.rsplit_once(':') {
            self.lane(head, pattern)
        } else if item.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("repeat")) {
            self.repeat(&item[6..].to_lowercase())
        } else if item.is_empty() {
            Ok(())
        } else {
            self.event(item, *symbols)
        }
    }

    fn event(&mut self, item: &str, symbols: bool) -> Result<(), ParseError> {
        let tokens = tokens(item);
        let missing = |part: &str| ParseError::new(format!("the {part} is missing; {NOTE_FORM}"));
        let start = self.bars.parse_position(tokens.first().ok_or_else(|| missing("position"))?)?;
        let sound = tokens.get(1).ok_or_else(|| missing("pitch"))?;
        let pitches = match sound.strip_prefix('[') {
            Some(chord) => self.bracketed(chord)?,
            None if symbols => chord::pitches(sound)?,
            None => self.pitch(sound)?.into_iter().collect(),
        };
        let length = self.meter.parse_length(tokens.get(2).ok_or_else(|| missing("length"))?)?;
        let note = with_options(Note::new(0, start, length), &tokens[3..])?;
        pitches.into_iter().try_for_each(|pitch| self.add(Note { pitch, ..note }))
    }

    /// Nothing for a drum that the kit lacks.
    fn pitch(&mut self, name: &str) -> Result<Option<u8>, ParseError> {
        if self.padless.contains_key(&name.to_lowercase()) {
            return Ok(None);
        }
        match self.kit.note(name) {
            Err(error) if self.kit.lacks(name) => {
                if self.padless.len() == MAX_PADLESS {
                    return Err(ParseError::too_large(format!(
                        "the kit lacks more than {MAX_PADLESS} of these drums, the limit; name its pads"
                    )));
                }
                self.padless.insert(name.to_lowercase(), error);
                Ok(None)
            }
            note => note.map(Some),
        }
    }

    fn bracketed(&mut self, chord: &str) -> Result<Vec<u8>, ParseError> {
        let form = "write pitches in brackets, as in [C3 Eb3 G3]";
        let inside = chord
            .strip_suffix(']')
            .ok_or_else(|| ParseError::new(format!("the [ is never closed; {form}")))?;
        let names = inside.split([' ', ',']).filter(|name| !name.is_empty());
        let pitches = names.map(|name| self.pitch(name)).collect::<Result<Vec<_>, _>>()?;
        if pitches.is_empty() {
            return Err(ParseError::new(format!("the chord is empty; {form}")));
        }
        Ok(pitches.into_iter().flatten().collect())
    }

    fn lane(&mut self, head: &str, pattern: &str) -> Result<(), ParseError> {
        let tokens = tokens(head);
        let (start, rest) = match tokens.split_first() {
            Some((first, rest)) if is_position(first) => (self.bars.parse_position(first)?, rest),
            _ => (Beats::ZERO, tokens.as_slice()),
        };
        let (step, name) = match rest.split_last() {
            Some((step, name)) if !name.is_empty() && !pattern.trim().is_empty() => (step, name),
            _ => return Err(ParseError::new(format!("the lane is incomplete; {LANE_FORM}"))),
        };
        let step = self.meter.parse_length(step)?;
        let Some(pitch) = self.pitch(name.join(" ").trim_matches('"'))? else { return Ok(()) };
        let mut sounding = false;
        for (index, mark) in pattern.chars().filter(|mark| !" |".contains(*mark)).enumerate() {
            let velocity = match mark {
                'X' => 127.0,
                'x' => 100.0,
                'o' | 'O' => 50.0,
                '_' if sounding => {
                    if let Some(held) = self.notes.last_mut() {
                        held.duration = held.duration + step;
                        check_end(held)?;
                    }
                    continue;
                }
                '.' | '-' | '_' => {
                    sounding = false;
                    continue;
                }
                _ => {
                    return Err(ParseError::new(format!(
                        "step {} is {mark:?}; write x for a hit, X an accent, o a ghost note, \
                         . a rest, _ to hold",
                        index + 1
                    )));
                }
            };
            sounding = true;
            let start = start + Beats(step.0 * index as f64);
            self.add(Note { velocity, ..Note::new(pitch, start, step) })?;
        }
        Ok(())
    }

    /// Copies the notes written so far that start in the range, until the end of the last bar.
    fn repeat(&mut self, rest: &str) -> Result<(), ParseError> {
        self.repeats += 1;
        if self.repeats > MAX_REPEATS {
            return Err(ParseError::too_large(format!(
                "the limit is {MAX_REPEATS} repeats in one text"
            )));
        }
        let malformed =
            || ParseError::new(format!("the last bar to fill is not given; {REPEAT_FORM}"));
        let (range, last) = rest.rsplit_once("through").ok_or_else(malformed)?;
        let last: i32 =
            last.trim().trim_start_matches("bar").trim().parse().map_err(|_| malformed())?;
        let source = self.bars.parse_range(range)?;
        let end = self.bars.bar_start(i64::from(last) + 1);
        if !source.end.before(end) {
            return Err(ParseError::new(format!(
                "bar {last} is not after the bars to repeat; {REPEAT_FORM}"
            )));
        }
        let pattern: Vec<Note> =
            self.notes.iter().filter(|note| source.contains(note.start)).copied().collect();
        if pattern.is_empty() && self.padless.is_empty() {
            let range = self.bars.format_range(source);
            return Err(ParseError::new(format!(
                "no note before this starts in {range}; write the notes first"
            )));
        }
        let shifts = (1..).map(|round| Beats(source.length().0 * f64::from(round)));
        for shift in
            shifts.take_while(|shift| !pattern.is_empty() && (source.start + *shift).before(end))
        {
            for note in pattern.iter().filter(|note| (note.start + shift).before(end)) {
                let start = note.start + shift;
                self.add(Note { start, duration: note.duration.min(end - start), ..*note })?;
            }
        }
        Ok(())
    }

    fn add(&mut self, note: Note) -> Result<(), ParseError> {
        if self.notes.len() == MAX_NOTES {
            return Err(ParseError::too_large(format!(
                "this makes more than {MAX_NOTES} notes, the limit; write fewer bars and let the clip loop"
            )));
        }
        check_end(&note)?;
        self.notes.push(note);
        Ok(())
    }
}

fn check_end(note: &Note) -> Result<(), ParseError> {
    if Beats::LIMIT.before(note.span().end) {
        return Err(ParseError::too_large(format!(
            "a note ends after Live's timeline of {} beats; make it shorter or earlier",
            Beats::LIMIT.0
        )));
    }
    Ok(())
}

fn with_options(mut note: Note, options: &[String]) -> Result<Note, ParseError> {
    let mut seen = Vec::new();
    for option in options {
        let lower = option.to_lowercase();
        let (letter, rest) = lower.split_at_checked(1).unwrap_or_default();
        let number = |rest: &str, low: f64, high: f64, meaning: &str| {
            decimal(rest)
                .filter(|number| (low..=high).contains(number))
                .ok_or_else(|| ParseError::about(option, format!("is not {meaning}")))
        };
        match letter {
            "v" => {
                let meaning = "a velocity above 0 and at most 127, as in v100";
                note.velocity = number(rest, f32::MIN_POSITIVE.into(), 127.0, meaning)? as f32;
            }
            "p" => {
                let meaning = "a chance from 0 to 100 percent, as in p50";
                note.probability =
                    (number(rest.trim_end_matches('%'), 0.0, 100.0, meaning)? / 100.0) as f32;
            }
            "d" => {
                let meaning = "a velocity deviation from -127 to 127, as in d-20";
                note.deviation = number(rest, -127.0, 127.0, meaning)? as f32;
            }
            "r" => {
                let meaning = "a release velocity from 0 to 127, as in r64";
                note.release_velocity = number(rest, 0.0, 127.0, meaning)? as f32;
            }
            "m" if rest == "uted" || rest == "ute" => note.muted = true,
            _ => {
                return Err(ParseError::about(
                    option,
                    "cannot follow a length; write v100 (velocity), p50 (chance), d-20 (deviation), \
                     r64 (release) or muted, and put ; between notes",
                ));
            }
        }
        if seen.iter().any(|earlier| earlier == letter) {
            return Err(ParseError::about(
                option,
                "sets the same thing twice; put ; between notes",
            ));
        }
        seen.push(letter.to_owned());
    }
    Ok(note)
}

fn is_position(token: &str) -> bool {
    let token = token.to_lowercase();
    let number = token.strip_prefix("bar ").or_else(|| token.split_once('|').map(|(bar, _)| bar));
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
}

/// Splits at spaces, but keeps `[C3 E3]`, `1 | 2`, `bar 3` and `2 bars` whole.
fn tokens(item: &str) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let is_any =
        |word: &str, names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
    for word in item.replace('[', " [").replace(']', "] ").split_whitespace() {
        let first = tokens.len() == 1;
        let joins = |last: &str| {
            last.starts_with('[') && !last.ends_with(']')
                || last.ends_with(['|', '/'])
                || word.starts_with(['|', '/'])
                || first && is_any(last, &["bar"]) && word.starts_with(|c: char| c.is_ascii_digit())
                || is_any(word, &["bar", "bars", "beat", "beats"]) && decimal(last).is_some()
        };
        match tokens.last_mut() {
            Some(last) if joins(last) => last.extend([" ", word]),
            _ => tokens.push(word.to_owned()),
        }
    }
    tokens
}
