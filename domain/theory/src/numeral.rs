//! Roman numerals, and progressions written as numerals or symbols.
//!
//! A plain numeral is a degree of the key's own scale, so in a minor key VI is the flat sixth. One
//! with a flat or a sharp counts from the major scale.

use setwright_music::{ParseError, Scale, pitch_class_name};

use crate::Chord;

const NUMERALS: [&str; 7] = ["I", "II", "III", "IV", "V", "VI", "VII"];
const MAJOR: [u8; 7] = [0, 2, 4, 5, 7, 9, 11];
const MOST_BARS: usize = 256;

impl Chord {
    pub fn numeral(&self, key: Scale) -> String {
        let above = (self.root + 12 - key.root) % 12;
        let in_major = |semitones: u8| MAJOR.iter().position(|step| *step == semitones);
        let (sign, degree) = match (self.degree(key), in_major(above)) {
            (Some(degree), _) => ("", degree),
            (None, Some(degree)) => (if key.intervals.len() == 7 { "#" } else { "" }, degree),
            (None, None) => ("b", in_major(above + 1).unwrap_or_default()),
        };
        let quality = self.quality().unwrap_or_default();
        let (is_small, figure) = match quality {
            "dim" => (true, "°"),
            "dim7" => (true, "°7"),
            "m7b5" => (true, "ø7"),
            "aug" => (false, "+"),
            _ => quality
                .strip_prefix('m')
                .filter(|rest| !rest.starts_with("aj"))
                .map_or((false, quality), |rest| (true, rest)),
        };
        let numeral =
            if is_small { NUMERALS[degree].to_lowercase() } else { NUMERALS[degree].to_owned() };
        format!("{sign}{numeral}{figure}")
    }

    fn from_numeral(text: &str, key: Scale) -> Option<Chord> {
        // V/V is counted from the chord that it leads to.
        if let Some((own, goal)) = text.split_once('/').filter(|(_, goal)| !goal.starts_with('9')) {
            return Chord::from_numeral(
                own,
                Scale::named(
                    Chord::from_numeral(goal, key).filter(|_| !goal.contains('/'))?.root,
                    "major",
                )?,
            );
        }
        let rest = text.strip_prefix(['b', '♭', '#', '♯']).unwrap_or(text);
        let (numeral, figure) =
            rest.split_at(rest.find(|letter| !"IViv".contains(letter)).unwrap_or(rest.len()));
        let degree = NUMERALS
            .iter()
            .position(|known| *known == numeral || known.to_lowercase() == numeral)?;
        let own = if key.intervals.len() == 7 { key.intervals[degree] } else { MAJOR[degree] };
        let above = match text.chars().next()? {
            'b' | '♭' => MAJOR[degree] + 11,
            '#' | '♯' => own + 1,
            _ => own,
        };
        let figure =
            figure.strip_prefix('o').map_or(figure.to_owned(), |rest| format!("dim{rest}"));
        let has_third = figure.starts_with(['°', 'ø'])
            || figure.starts_with("dim")
            || figure.starts_with('m') && !figure.starts_with("maj");
        let third = if numeral.starts_with(char::is_lowercase) && !has_third { "m" } else { "" };
        Chord::parse(&format!("{}{third}{figure}", pitch_class_name((key.root + above) % 12))).ok()
    }
}

/// The chords of each bar. Without a `|`, each chord is a bar.
pub fn parse_progression(text: &str, key: Scale) -> Result<Vec<Vec<Chord>>, ParseError> {
    let one = |word: &str| Chord::from_numeral(word, key).map_or_else(|| Chord::parse(word), Ok);
    let (mut bars, mut count) = (Vec::new(), 0);
    for bar in text.trim_start_matches('\u{feff}').split('|') {
        let words = bar
            .split(|letter: char| letter.is_whitespace() || ",;>–—→".contains(letter))
            .filter(|word| !["", "-"].contains(word));
        // A hyphen joins chords, unless it is the minus of C-7.
        let words = words.flat_map(|word| {
            if one(word).is_ok() {
                vec![word]
            } else {
                word.split('-').filter(|part| !part.is_empty()).collect()
            }
        });
        let mut chords = Vec::new();
        for word in words.take(4 * MOST_BARS) {
            count += 1;
            let wrong = |_| {
                ParseError::about(
                    word,
                    format!(
                        "(chord {count}) is neither a symbol, as Cm7, F#dim, Bbmaj9 or C/E, nor a numeral, as i, IV, V7, bVII or V/V"
                    ),
                )
            };
            chords.push(one(word).map_err(wrong)?);
        }
        match text.contains('|') {
            true => bars.extend((!chords.is_empty()).then_some(chords)),
            false => bars.extend(chords.into_iter().map(|chord| vec![chord])),
        }
    }
    if bars.is_empty() || bars.len() > MOST_BARS {
        return Err(ParseError::about(
            text,
            format!(
                "must hold 1 to {MOST_BARS} bars of chords, as in Cm7 Ab Eb Bb or i VI III VII"
            ),
        ));
    }
    Ok(bars)
}
