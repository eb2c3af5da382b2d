//! Reading what people type: numbers, the words of a name, and near misses.

/// Up to three candidates that `wanted` may have meant, closest first.
pub fn near_matches<'a>(
    wanted: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    let wanted = comparable(wanted);
    let mut near: Vec<(f64, &str)> = candidates
        .into_iter()
        .filter_map(|candidate| Some((likeness(&wanted, &comparable(candidate))?, candidate)))
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut names: Vec<String> = Vec::new();
    for (_, name) in near {
        if names.len() < 3 && !names.iter().any(|seen| seen == name) {
            names.push(name.to_owned());
        }
    }
    names
}

/// The words and numbers of a name, in lower case: `HiHat_01` is `hi`, `hat`, `01`.
pub fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            let continues = last.is_alphanumeric()
                && last.is_numeric() == letter.is_numeric()
                && !(last.is_lowercase() && letter.is_uppercase());
            match words.last_mut() {
                Some(word) if continues => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        last = letter;
    }
    words
}

/// Outside text made fit for a message: on one line, and cut after this many characters.
pub fn excerpt(text: &str, most: usize) -> String {
    let mut letters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() { start + "..." } else { start }
}

/// A short excerpt in quotes.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", excerpt(text.trim(), 60))
}

/// Lower case with no spaces, and typographic signs as their ASCII forms.
pub fn squeeze(text: &str) -> String {
    text.chars().map(plain).filter(|&c| c != ' ').flat_map(char::to_lowercase).collect()
}

/// At most this many decimals, with no trailing zeros and no negative zero.
pub fn trimmed_decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    let text =
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".to_owned() } else { text.to_owned() }
}

pub(crate) fn plain(letter: char) -> char {
    match letter {
        '♭' => 'b',
        '♯' => '#',
        '−' | '–' | '—' | '‑' => '-',
        '\u{feff}' | '\u{200b}' => ' ',
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    }
}

/// A finite number in digits: no `NaN`, `inf` or exponent, all of which Rust would read.
pub(crate) fn decimal(text: &str) -> Option<f64> {
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,".contains(&byte)) {
        return None;
    }
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// From 0 to 1: `40%`, `40` or `0.4`. A bare 1 is the whole.
pub(crate) fn share(text: &str) -> Option<f64> {
    let number = decimal(text.strip_suffix('%').unwrap_or(text))?;
    let share = if text.ends_with('%') || number > 1.0 { number / 100.0 } else { number };
    (0.0..=1.0).contains(&share).then_some(share)
}

/// The shortest decimal form of `number` that `reads_back` accepts.
pub(crate) fn shortest(number: f64, reads_back: impl Fn(f64) -> bool) -> String {
    (0..12)
        .map(|decimals| trimmed_decimal(number, decimals))
        .find(|text| text.parse().is_ok_and(&reads_back))
        .unwrap_or_else(|| number.to_string())
}

/// Cut short because the cost of comparing grows with the square of the length.
fn comparable(name: &str) -> String {
    name.trim().chars().take(64).flat_map(char::to_lowercase).collect()
}

fn likeness(wanted: &str, candidate: &str) -> Option<f64> {
    let length = wanted.chars().count();
    if length == 0 || candidate.is_empty() {
        return None;
    }
    let longest = length.max(candidate.chars().count());
    let edits = strsim::osa_distance(wanted, candidate);
    let score = 1.0 - edits as f64 / longest as f64;
    let slips = (length / 3).max(1);
    let inside = |part: &str, whole: &str| part.chars().count() >= 2 && whole.contains(part);
    if edits <= slips && edits < longest {
        Some(1.0 + score)
    } else if inside(wanted, candidate) || (candidate.len() >= 3 && inside(candidate, wanted)) {
        Some(0.75 + score)
    } else {
        let close = |a: &String, b: &String| {
            a.len() >= 3 && b.len() >= 3 && strsim::osa_distance(a, b) <= usize::from(a.len() > 3)
        };
        let theirs = words(candidate);
        words(wanted).iter().any(|a| theirs.iter().any(|b| close(a, b))).then_some(score)
    }
}

/// A file's text as editors save it: UTF-8 or UTF-16, with or without a byte order mark.
pub fn decoded(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).ok()?,
    };
    Some(text.trim_start_matches('\u{feff}').to_owned())
}
