//! The branches of an experiment against the unchanged set, and against each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use setwright_dsp::sketch::{Gauge, Hearing, Measure};

use super::options::tenths;
use super::{Aim, HIGHS, LOWS, Latitude, Reading, Verdict, WHOLE};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    /// Nothing without an aim.
    pub verdict: Option<Verdict>,
    pub differences: Vec<String>,
    /// Over the unchanged set.
    pub louder_db: f64,
    /// Of each track, by its id.
    pub lufs: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking {
    /// Places in the list that was given, the best first.
    pub order: Vec<usize>,
    pub winner: Option<usize>,
    /// Those that the noise does not tell from the first, if there are any.
    pub tied: Vec<usize>,
    pub reason: String,
}

/// The two `unchanged` hearings show the noise.
pub fn stand(
    unchanged: [&Hearing; 2],
    branch: &Hearing,
    aim: Option<&Aim>,
    predicted: &[Option<f64>],
    latitude: &Latitude,
) -> Standing {
    let [first, second] = unchanged;
    let change = |gauge: &Gauge, other: &Hearing| Some(gauge.read(other)? - gauge.read(first)?);
    // One pair of hearings understates the spread as often as not.
    let noise = |gauge: &Gauge| 2.0 * change(gauge, second).unwrap_or_default().abs();
    let louder_db = change(&Measure::Loudness.of_mix(), branch).unwrap_or_default();
    let matched = branch.louder(-louder_db);
    let verdict = aim.map(|aim| {
        let judge = |heard: &Hearing| {
            aim.judge(aim.forecast(first, predicted, latitude), [first, heard], noise)
        };
        // A guard on a level holds if either the level or the balance does.
        let (mut verdict, as_played) = (judge(&matched), judge(branch));
        for (own, played) in verdict.readings.iter_mut().zip(as_played.readings) {
            if !own.is_goal && played.is_met == Some(true) {
                *own = played;
            }
        }
        verdict
    });
    let facts = [
        Measure::Centroid,
        Measure::Band(LOWS),
        Measure::Band(HIGHS),
        Measure::Punch,
        Measure::Width(WHOLE),
    ];
    let fact = |gauge: Gauge| {
        let by = change(&gauge, &matched).filter(|by| by.abs() > noise(&gauge).max(0.3))?;
        Some(format!(
            "{} {by:+.1} {}",
            gauge.describe(&|id| latitude.name(id), &[]).replace(" at matched loudness", ""),
            gauge.unit()
        ))
    };
    let loudness = (louder_db.abs() >= 0.1)
        .then(|| format!("loudness {louder_db:+.1} LU, which was taken out"));
    let lufs = branch
        .sources
        .iter()
        .filter_map(|it| Some((it.id.clone(), Measure::Loudness.of(&it.id).read(branch)?)));
    Standing {
        verdict,
        differences: facts
            .map(Measure::of_mix)
            .into_iter()
            .filter_map(fact)
            .chain(loudness)
            .collect(),
        louder_db: tenths(louder_db),
        lufs: lufs.collect(),
    }
}

/// Each branch has its name, and a verdict if it was measured against an aim.
pub fn rank(branches: &[(&str, Option<&Verdict>)]) -> Ranking {
    let judged: Vec<(usize, &Verdict, &Reading)> = (branches.iter().enumerate())
        .filter_map(|(place, (_, verdict))| {
            Some((place, (*verdict)?, (*verdict)?.readings.first()?))
        })
        .collect();
    let Some((_, _, goal)) =
        judged.first().filter(|(.., goal)| judged.iter().all(|it| it.2.measure == goal.measure))
    else {
        let reason = match judged.is_empty() {
            true => "no branch has been measured against a goal, so none is ranked: run it with a `goal`, or choose by ear with switch",
            false => "the branches have no goal in common, so none is ranked: choose by ear with switch",
        }
        .to_owned();
        return Ranking { reason, ..Ranking::default() };
    };
    let gain = |reading: &Reading| {
        reading.measured.unwrap_or_default() * if reading.wants_less { -1.0 } else { 1.0 }
    };
    let mut ranked = judged.clone();
    ranked.sort_by(|a, b| {
        b.1.is_harmless().cmp(&a.1.is_harmless()).then(gain(b.2).total_cmp(&gain(a.2)))
    });
    let (first, best, reading) = ranked[0];
    let noise = judged.iter().filter_map(|it| it.2.noise).fold(0.0, f64::max);
    let is_level = |it: &&(usize, &Verdict, &Reading)| {
        it.1.is_harmless() == best.is_harmless() && gain(reading) - gain(it.2) <= noise
    };
    let level: Vec<usize> = ranked.iter().filter(is_level).map(|it| it.0).collect();
    let names = level.iter().map(|place| branches[*place].0).collect::<Vec<_>>().join(" and ");
    let (moved, unit) = (reading.measured.unwrap_or_default(), &goal.unit);
    let figure = format!("{} {moved:+.1} {unit}, with a noise of {noise:.1}", goal.measure);
    let is_better = best.objection().is_none();
    let reason = match (is_better, level.len(), ranked.get(1)) {
        (false, ..) => format!(
            "no branch beats the unchanged set; the nearest, {names}: {figure}; {}",
            best.objection().unwrap_or_default()
        ),
        (_, 1, Some(next)) if next.1.is_harmless() => format!(
            "{names} wins: {figure}, against {:+.1} for {}",
            next.2.measured.unwrap_or_default(),
            branches[next.0].0
        ),
        (_, 1, _) => format!("{names} wins: {figure}, and no other moved it without harm"),
        _ => format!("a tie between {names}: {figure}"),
    };
    Ranking {
        order: ranked.iter().map(|it| it.0).collect(),
        winner: (is_better && level.len() == 1).then_some(first),
        tied: if level.len() > 1 { level } else { Vec::new() },
        reason,
    }
}
