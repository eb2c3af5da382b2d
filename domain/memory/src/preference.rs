//! The producer's standing wishes, and those among them that Setwright can hold itself to.

use serde::{Deserialize, Serialize};
use setwright_atlas::terms;
use setwright_critic::moves::heard::Named;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preference {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub no_octave_jumps: bool,
    /// Ways of treating a track, and moves.
    pub barred: Vec<String>,
    /// Every preference, for the agent to heed.
    pub texts: Vec<String>,
}

const NEGATIONS: [&str; 7] = ["never", "no", "not", "avoid", "without", "dont", "don"];
const IDLE: [&str; 12] =
    ["t", "do", "use", "add", "any", "ever", "please", "i", "want", "like", "a", "the"];
const WAYS: [(&str, &[&str]); 7] = [
    ("eq", &["eq"]),
    ("compression", &["compression", "compressor", "compress"]),
    ("sidechain", &["sidechain", "sidechaining", "ducking", "pumping"]),
    ("reverb", &["reverb"]),
    ("saturation", &["saturation", "saturator", "distortion"]),
    ("width", &["widening", "widener"]),
    ("pan", &["pan", "panning"]),
];

impl Preference {
    /// Only a plain "never X" is understood: one with a condition is left to the agent.
    pub fn rules(&self) -> Rules {
        let mut rules = Rules { texts: vec![self.text.clone()], ..Rules::default() };
        for clause in self.text.split([';', '.', ',', '\n']).map(terms) {
            let Some(at) = clause.iter().position(|word| NEGATIONS.contains(&word.as_str())) else {
                continue;
            };
            let rest: Vec<&str> = clause[at + 1..]
                .iter()
                .map(String::as_str)
                .filter(|it| !IDLE.contains(it))
                .collect();
            let is_leap = |word: &&str| ["jump", "leap", "skip"].contains(word);
            rules.no_octave_jumps |= rest.contains(&"octave") && rest.iter().any(is_leap);
            let way = WAYS
                .iter()
                .find(|(_, words)| words.contains(&rest.concat().as_str()))
                .map(|(way, _)| *way);
            let is_it = |it: &&Named| {
                terms(it.name).iter().filter(|word| !IDLE.contains(&word.as_str())).eq(&rest)
            };
            rules
                .barred
                .extend(way.or(Named::all().find(is_it).map(|it| it.name)).map(str::to_owned));
        }
        rules
    }

    /// What holds it up.
    pub fn force(&self) -> String {
        let Rules { no_octave_jumps, barred, .. } = self.rules();
        let leaps =
            no_octave_jumps.then(|| "compose_part keeps a line's leaps under an octave".to_owned());
        let all: Vec<String> = leaps
            .into_iter()
            .chain(barred.iter().map(|it| format!("moves and fixes leave out {it}")))
            .collect();
        if all.is_empty() {
            "shown to the agent, and not enforced".to_owned()
        } else {
            format!("enforced: {}", all.join("; "))
        }
    }
}

impl Rules {
    pub fn of(preferences: &[Preference]) -> Rules {
        preferences.iter().map(Preference::rules).fold(Rules::default(), |all, own| Rules {
            no_octave_jumps: all.no_octave_jumps || own.no_octave_jumps,
            barred: [all.barred, own.barred].concat(),
            texts: [all.texts, own.texts].concat(),
        })
    }

    /// A line for a reply that they bear on.
    pub fn reminder(&self) -> Option<String> {
        (!self.texts.is_empty()).then(|| {
            format!(
                "the producer's preferences: {}",
                setwright_critic::listed(
                    &self.texts.iter().map(|it| setwright_music::quote(it)).collect::<Vec<_>>(),
                    8
                )
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_prohibitions_become_rules() {
        let cases: [(&str, bool, &[&str]); 7] = [
            ("Never octave jumps", true, &[]),
            ("I don't want leaps of an octave; no reverb.", true, &["reverb"]),
            ("please never use side-chain", false, &["sidechain"]),
            ("avoid add_texture", false, &["add_texture"]),
            ("no reverb on the bass", false, &[]),
            ("I love octave jumps and reverb", false, &[]),
            ("no EQ, more octave jumps", false, &["eq"]),
        ];
        for (text, no_octave_jumps, barred) in cases {
            let rules = Preference { name: String::new(), text: text.to_owned() }.rules();
            assert_eq!(
                (rules.no_octave_jumps, rules.barred),
                (no_octave_jumps, barred.iter().map(|it| it.to_string()).collect()),
                "{text}"
            );
        }
    }
}
