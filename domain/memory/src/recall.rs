//! Finding by loose words: any may match, as itself, a synonym, a beginning or a near spelling.

use setwright_atlas::{terms, vocabulary};
use setwright_music::near_matches;

const MOST_WORDS: usize = 32;

pub struct Match {
    /// The words of the query that were found.
    pub words: Vec<String>,
    /// Only for ordering: an exact word counts 1, and a loose one half.
    pub weight: f64,
}

pub fn matching(query: &str, text: &str) -> Option<Match> {
    // `LoFi` is both one word and two.
    let own = [terms(text), terms(&text.to_lowercase())].concat();
    let weigh = |word: String| {
        let begins = |it: &String| {
            it.len().min(word.len()) >= 4
                && (it.starts_with(&word) || word.starts_with(it.as_str()))
        };
        let is_loose = vocabulary::same_as(&word).any(|same| own.iter().any(|it| it == same))
            || own.iter().any(begins)
            || (word.len() > 4
                && !near_matches(
                    &word,
                    own.iter().map(String::as_str).filter(|it| it.len().abs_diff(word.len()) < 2),
                )
                .is_empty());
        let weight = if own.contains(&word) { Some(1.0) } else { is_loose.then_some(0.5) };
        weight.map(|weight| (word, weight))
    };
    let wanted = terms(&query.to_lowercase())
        .into_iter()
        .filter(|word| !vocabulary::is_filler(word))
        .take(MOST_WORDS);
    let (words, weights): (Vec<String>, Vec<f64>) = wanted.filter_map(weigh).unzip();
    (!words.is_empty()).then(|| Match { words, weight: weights.iter().sum() })
}
