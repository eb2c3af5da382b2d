//! Stretching a form to a length, in whole phrases.

use super::{Kind, Section};

pub const PHRASE: usize = 4;
/// A form is repeated, not stretched, beyond this.
const MOST_STRETCH: f64 = 1.6;
const LEAST_STRETCH: f64 = 0.55;

/// The result is within half a phrase of `bars`. A phrase is the loop, where the song has room for that.
pub fn fitted(mut sections: Vec<Section>, bars: Option<f64>, loop_bars: usize) -> Vec<Section> {
    let total =
        |sections: &[Section]| sections.iter().map(|section| section.bars as f64).sum::<f64>();
    let bars = bars.unwrap_or(total(&sections));
    let middle = sections.get(1..sections.len() - 1).unwrap_or_default().to_vec();
    for again in middle.iter().cycle().take(48) {
        let is_whole = sections[sections.len() - 2].kind == middle[middle.len() - 1].kind;
        if total(&sections) * MOST_STRETCH >= bars && is_whole {
            break;
        }
        sections.insert(sections.len() - 1, again.clone());
    }
    while sections.len() > 1
        && ((sections.len() * PHRASE) as f64 > bars + 2.0
            || (sections.len() > 5 && total(&sections) * LEAST_STRETCH > bars))
    {
        sections.remove(least_needed(&sections));
    }
    sections.dedup_by(|next, last| {
        let is_same = (&next.name, &next.roles) == (&last.name, &last.roles);
        last.bars += if is_same { next.bars } else { 0 };
        is_same
    });
    let phrase = if loop_bars >= 2 * PHRASE && bars >= (sections.len() * 3 * PHRASE) as f64
        || bars >= (sections.len() * 4 * PHRASE) as f64
    {
        2 * PHRASE
    } else {
        PHRASE
    };
    let count = ((bars / phrase as f64).round() as usize).max(sections.len());
    let shares: Vec<f64> = sections
        .iter()
        .map(|section| section.bars as f64 / total(&sections) * count as f64)
        .collect();
    let mut phrases = vec![1; sections.len()];
    for _ in sections.len()..count {
        // Among equals the later one grows, as a last chorus does.
        let owed = |index: &usize| shares[*index] - phrases[*index] as f64;
        let neediest =
            (0..sections.len()).max_by(|a, b| owed(a).total_cmp(&owed(b))).unwrap_or_default();
        phrases[neediest] += 1;
    }
    sections.iter_mut().zip(phrases).for_each(|(section, phrases)| section.bars = phrases * phrase);
    sections
}

/// The last repeat of something, before anything that comes once; a peak goes last of all.
fn least_needed(sections: &[Section]) -> usize {
    let need = |index: &usize| {
        let kind = sections[*index].kind;
        let is_first = sections[..*index].iter().all(|earlier| earlier.kind != kind);
        let is_edge = *index == 0 || index + 1 == sections.len();
        (is_first, kind == Some(Kind::Peak), is_edge, std::cmp::Reverse(*index))
    };
    (0..sections.len()).min_by_key(need).unwrap_or_default()
}
