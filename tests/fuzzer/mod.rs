//! Seeded damage to good input, for the fuzz tests of every crate.
//!
//! `SETWRIGHT_FUZZ_CASES` sets how many cases each test runs. A case's number is its seed.

#![allow(dead_code, reason = "each crate that includes this uses a part of it")]

use std::fmt::{Debug, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};

const USUAL_CASES: usize = 1000;

/// Split at spaces.
const NUMBERS: &str = "0 -0 -1 1 0.5 ,5 1,200 127 128 255 65536 394201 1576800 2147483647 \
    -2147483648 4294967295 9223372036854775807 -9223372036854775808 99999999999999999999 0.000001 \
    0.0000000000001 1e11 1e39 -1e308 1e999 nan NaN inf -inf ∞ 0x10 ٣ ½";
/// Among them, letters that change length with their case, and marks that have no width.
const LETTERS: &str = " \t\n\r\0\u{1b}\u{7f}\u{85}\u{a0}\u{2028}\u{200b}\u{202e}\u{feff}\u{301}\
    \u{fffd}\u{10ffff}éßİ\u{212a}ǅΣ♭♯−–°Δø音🎹\"'\\/|:;,.-+*#@%=<>[](){}&_";

/// Checks inputs that `make` gives. `check` asserts, and says whether the input was accepted.
/// A test whose cases are slow runs one for every `cost` of the others'.
pub fn run<T: Debug>(
    name: &str,
    cost: usize,
    make: impl Fn(&mut Fuzzer) -> T,
    check: impl Fn(&T) -> bool,
) {
    let asked = std::env::var("SETWRIGHT_FUZZ_CASES");
    let cases = asked.map_or(USUAL_CASES, |it| it.parse().expect("a number of cases")) / cost;
    let is_accepted = |case: &usize| {
        let input = make(&mut Fuzzer(*case as u64));
        catch_unwind(AssertUnwindSafe(|| check(&input)))
            .unwrap_or_else(|_| panic!("{name}, case {case}: {:.4000}", format!("{input:?}")))
    };
    let accepted = (0..cases).filter(is_accepted).count();
    println!("{name}: {cases} cases, {accepted} accepted");
    assert!(accepted * 50 >= cases, "too few cases get past the first check to test the rest");
}

/// A refusal is one line of bounded length, whatever it quotes, and holds one of these phrases.
#[track_caller]
pub fn assert_explains(error: impl Display, phrases: &[&str]) {
    let message = error.to_string();
    assert!(message.len() < 3000 && !message.contains(char::is_control), "{message:?}");
    assert!(phrases.iter().any(|phrase| message.contains(phrase)), "{message}");
}

pub struct Fuzzer(u64);

impl Fuzzer {
    /// By SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn number(&mut self) -> String {
        match self.below(16) {
            0 => "9".repeat(self.pick(&[40, 308, 400])),
            1 => format!("0.{}1", "0".repeat(self.pick(&[40, 320, 400]))),
            2..6 => self.below(20).to_string(),
            _ => self.pick(&NUMBERS.split(' ').collect::<Vec<_>>()).to_owned(),
        }
    }

    pub fn letter(&mut self) -> char {
        self.pick(&LETTERS.chars().collect::<Vec<_>>())
    }

    /// One of the samples with up to three changes. The others give the grammar's words.
    pub fn text(&mut self, samples: &[&str]) -> String {
        let mut parts: Vec<String> = tokens(self.pick(samples)).map(String::from).collect();
        for _ in 0..=self.below(3) {
            if parts.is_empty() {
                parts.push(String::new());
            }
            let at = self.below(parts.len());
            let end = parts.len().min(at + 1 + self.below(6));
            let other: Vec<&str> = tokens(self.pick(samples)).collect();
            let from = self.below(other.len());
            match self.below(12) {
                0..4 => {
                    let is_number = |at: &usize| parts[*at].starts_with(char::is_numeric);
                    let at = (at..parts.len()).chain(0..at).find(is_number).unwrap_or(at);
                    parts[at] = self.number();
                }
                4 => parts[at] = other[from].to_owned(),
                5 => parts.insert(at, other[from..other.len().min(from + 8)].concat()),
                6 => parts.insert(at, self.letter().into()),
                7 => parts[at] = parts[at].to_uppercase(),
                8 => drop(parts.drain(at..end)),
                9 => parts.truncate(end),
                10 => {
                    let times = if self.below(8) == 0 { 300 } else { 2 };
                    let run = parts[at..end].concat();
                    parts.insert(at, run.repeat(if run.len() < 200 { times } else { 1 }));
                }
                _ => {
                    let (open, close) = self.pick(&[("[", "]"), ("(", ")"), ("\"", "\"")]);
                    let depth = self.pick(&[1, 1, 2, 200]);
                    parts.insert(end, close.repeat(depth));
                    parts.insert(at, open.repeat(depth));
                }
            }
        }
        parts.concat()
    }

    /// The sample with up to three changes.
    pub fn bytes(&mut self, sample: &[u8]) -> Vec<u8> {
        let mut bytes = sample.to_vec();
        for _ in 0..=self.below(3) {
            if bytes.is_empty() {
                break;
            }
            let at = self.below(bytes.len());
            let end = bytes.len().min(at + 4);
            match self.below(10) {
                0 => drop(bytes.remove(at)),
                1 => bytes.truncate(at),
                2 => drop(bytes.splice(at..at, bytes[at..end].repeat(self.pick(&[1, 2, 300])))),
                3 => bytes[at..end].fill(self.pick(&[0, 0x7f, 0x80, 0xff])),
                4 => bytes[at] = self.pick(sample),
                5 | 6 => bytes[at] ^= 1 << self.below(8),
                _ => bytes[at] = self.below(256) as u8,
            }
        }
        bytes
    }
}

/// Numbers, words and single signs.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let continues = |letter: char| {
            first.is_alphabetic() && letter.is_alphabetic()
                || first.is_numeric() && (letter.is_numeric() || letter == '.')
        };
        let rest = text[first.len_utf8()..].trim_start_matches(continues);
        let token = &text[..text.len() - rest.len()];
        text = rest;
        Some(token)
    })
}
