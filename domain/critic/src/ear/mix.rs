//! The mix critic. `docs/critics.md` gives the limits and where they come from.

use setwright_dsp::FrequencyRange;
use setwright_dsp::sketch::{Effect, Filter, Measure, Shape, Source, Thirds, Treatment};

use super::fault::{Exam, Suspicion};
use super::options::{bands, core, each, fullest, gains, tenths, together, tone, treat};
use super::{ABOVE_LOWS, Aim, Attempt, HIGHS, LOWS, MIDS, WHOLE};
use crate::Kind;

/// A range that holds too much of the loudness: where it may lie, its limit, and what is usual.
#[rustfmt::skip]
const BULGES: [(Kind, &[Thirds], f64, f64); 4] = [
    (Kind::Mud, &[9..=11, 10..=12, 11..=13, 12..=14], -1.5, -6.5),
    (Kind::Harshness, &[20..=22, 21..=23, 22..=24, 23..=25], -2.6, -8.0),
    (Kind::LowEnd, &[0..=2], -17.0, -27.0),
    (Kind::LowEnd, &[LOWS], 7.0, 0.0),
];
/// A part's loudness over the other tracks', corrected to a mix of four: the limits, and the usual.
/// Under this a track is taken not to be playing.
const SILENT_DB: f64 = -80.0;
const BURIED_DB: f64 = -15.0;
const DOMINANT_DB: f64 = 5.0;
const USUAL_PART_DB: f64 = -6.0;
/// A part against one rival, where the part has its power.
const MASKED_DB: f64 = -2.5;
/// Side over mid: beyond this, mono loses over 4 dB.
const CANCELLING_DB: f64 = 2.0;
const OPPOSED: f64 = -0.5;
const LOPSIDED_DB: f64 = 3.0;
const SQUASHED_DB: f64 = 6.0;
/// What a speaker that starts at 180 Hz may lose.
const SMALL_SPEAKER_DB: f64 = 9.0;
const SMALL_SPEAKER: Thirds = 10..=30;

/// Without `judges_tone`, a reference has had the say on the spectrum.
pub fn examine(exam: &mut Exam, judges_tone: bool) {
    describe(exam);
    headroom(exam);
    stereo(exam);
    dominance(exam);
    if judges_tone {
        BULGES.into_iter().for_each(|bulge| self::bulge(exam, bulge));
    }
    opposed_layers(exam);
    depth(exam);
    dynamics(exam);
    small_speakers(exam);
    match exam.cast.players.len() {
        0 | 1 => exam.found.not_checked.push(
            "balance and masking, which need two or more tracks: listen with targets all"
                .to_owned(),
        ),
        _ => exam.cast.players.clone().into_iter().for_each(|source| audibility(exam, source)),
    }
}

fn describe(exam: &mut Exam) {
    let read = |measure: Measure| exam.read(measure.of_mix());
    let mono_loss = |thirds| 10.0 * (1.0 + 10f64.powf(read(Measure::Width(thirds)) / 10.0)).log10();
    let part = |source: &&Source| {
        let [level, clarity] =
            [Measure::Prominence, Measure::Clarity].map(|it| exam.read(it.of(&source.id)));
        format!("{} ({}) {level:+.0}/{clarity:+.0}", exam.name(source), exam.cast.role(source))
    };
    let parts: Vec<String> = exam.cast.players.iter().map(part).collect();
    let lines = [
        format!(
            "dynamics: {:.1} LUFS, peak {:.1} dBFS, peak over loudness {:.1} dB, punch {:.1} dB",
            read(Measure::Loudness),
            read(Measure::Peak),
            read(Measure::Crest),
            read(Measure::Punch)
        ),
        format!(
            "stereo: side over mid {:.0} dB, right over left {:+.1} dB; mono loses {:.1} dB, and {:.1} dB under 140 Hz; a small speaker loses {:.1} dB",
            read(Measure::Width(WHOLE)),
            read(Measure::Lean),
            mono_loss(WHOLE),
            mono_loss(LOWS),
            small_speaker_loss(exam)
        ),
        format!(
            "tracks, in dB over the others in loudness/where each has its power: {}",
            crate::listed(&parts, 24)
        ),
    ];
    exam.found.readings.extend(lines.into_iter().take(if parts.len() > 1 { 3 } else { 2 }));
    let is_left_out = |it: &&Source| {
        !exam.latitude.returns.contains(&it.id)
            && exam.cast.players.iter().all(|own| own.id != it.id)
    };
    let faint: Vec<String> = (exam.hearing.sources.iter().filter(is_left_out))
        .filter_map(|it| {
            Some((
                it,
                Measure::Prominence.of(&it.id).read(exam.hearing).filter(|db| *db > SILENT_DB)?,
            ))
        })
        .map(|(it, db)| format!("{} {db:.0}", exam.name(it)))
        .collect();
    exam.found.readings.extend((!faint.is_empty()).then(|| {
        format!("inaudible, and not judged, in dB over the others: {}", crate::listed(&faint, 24))
    }));
}

fn headroom(exam: &mut Exam) {
    let peak = exam.read(Measure::Peak.of_mix());
    // A recording of fewer than 32 bits stops just short of full scale. A limiter's ceiling is lower.
    if peak < -0.02 {
        return;
    }
    let own_peaks = exam.hearing.sources.iter().map(|it| exam.read(Measure::Peak.of(&it.id)));
    let highest = own_peaks.chain([peak, exam.hearing.likely_peak_db()]).fold(0.0, f64::max);
    let by = tenths(-highest - 3.0).max(-35.0);
    let evidence = match highest > peak + 0.5 && peak < 0.02 {
        true => format!(
            "the mix clips at 0 dBFS, and its tracks add up to a peak of about {highest:+.1} dBFS"
        ),
        false => format!("the mix peaks at {peak:+.1} dBFS"),
    };
    let trim = Treatment { track: exam.latitude.main.clone(), effect: Effect::Gain(by) };
    let suspicion = Suspicion {
        kind: Kind::Clipping,
        tracks: Vec::new(),
        thirds: None,
        evidence,
        excess_db: highest + 2.0,
    };
    exam.report_blind(suspicion, Aim::of(Measure::Peak.of_mix(), by), vec![trim]);
}

fn stereo(exam: &mut Exam) {
    for source in exam.cast.players.clone() {
        let width = |thirds: &Thirds| exam.read(Measure::Width(thirds.clone()).of(&source.id));
        let matters = exam.read(Measure::Prominence.of(&source.id)) > -20.0;
        let has_lows = exam.read(Measure::Band(LOWS).of(&source.id)) > -10.0;
        let thirds = if has_lows && width(&LOWS) > CANCELLING_DB { LOWS } else { WHOLE };
        let side = width(&thirds);
        if side > CANCELLING_DB && matters {
            let loss = 10.0 * (1.0 + 10f64.powf(side / 10.0)).log10();
            let evidence = format!(
                "its sides are out of phase at {}: mono loses {loss:.0} dB of it",
                FrequencyRange::of_thirds(&thirds)
            );
            let aim = Aim::of(Measure::Width(thirds.clone()).of(&source.id), -side)
                .not_lowering(Measure::Loudness.of(&source.id), 2.0);
            let options = each(&[source], [Effect::InvertRight, Effect::MonoBass]);
            let suspicion = Suspicion {
                kind: Kind::MonoCancellation,
                tracks: vec![source],
                thirds: Some(thirds),
                evidence,
                excess_db: side - CANCELLING_DB,
            };
            exam.report(suspicion, Attempt::new(aim, options).in_one_step());
        }
    }
    let lean = exam.read(Measure::Lean.of_mix());
    let pull = |it: &Source| {
        let ratio = 10f64.powf(exam.read(Measure::Lean.of(&it.id)) * lean.signum() / 10.0);
        10f64.powf(exam.read(Measure::Level(WHOLE).of(&it.id)) / 10.0) * (ratio - 1.0)
            / (ratio + 1.0)
    };
    if lean.abs() > LOPSIDED_DB {
        let culprit = exam.cast.players.iter().copied().max_by(|a, b| pull(a).total_cmp(&pull(b)));
        let side = if lean > 0.0 { "right" } else { "left" };
        let evidence = format!("the mix is {:.1} dB louder on the {side}", lean.abs());
        let pans = (-8..=8).map(|step| Effect::Pan(f64::from(step) / 10.0));
        let aim =
            Aim::of(Measure::Lean.of_mix(), -0.8 * lean).keeping(Measure::Loudness.of_mix(), 3.0);
        let suspicion = Suspicion {
            kind: Kind::Lopsided,
            tracks: Vec::from_iter(culprit),
            thirds: None,
            evidence,
            excess_db: lean.abs() - LOPSIDED_DB,
        };
        exam.report(
            suspicion,
            Attempt::new(aim, each(&fullest(exam.hearing, &exam.cast.players, &WHOLE), pans)),
        );
    }
}

/// Against the others, as if there were three of them.
fn standing(exam: &Exam, source: &Source) -> f64 {
    let others = (exam.cast.players.len() - 1) as f64;
    exam.read(Measure::Prominence.of(&source.id)) + 10.0 * (others / 3.0).log10()
}

fn dominance(exam: &mut Exam) {
    let is_over = |it: &&Source| exam.read(Measure::Prominence.of(&it.id)) > DOMINANT_DB;
    let Some(source) =
        exam.cast.players.iter().copied().find(is_over).filter(|_| exam.cast.players.len() > 2)
    else {
        return;
    };
    // One swollen range is a matter for EQ.
    let swollen = |(_, places, limit, _): &(Kind, &[Thirds], f64, f64)| {
        places.iter().any(|it| exam.read(Measure::Bulge(it.clone()).of_mix()) > limit + 3.0)
    };
    if BULGES.iter().any(swollen) {
        return;
    }
    let over = exam.read(Measure::Prominence.of(&source.id));
    let evidence = format!("it is {over:.1} LU louder than all the other tracks together");
    let attempt = Attempt::new(
        Aim::of(Measure::Prominence.of(&source.id), -over - 2.0),
        each(&[source], (2..=24).map(|db| Effect::Gain(-f64::from(db)))),
    );
    exam.report(
        Suspicion {
            kind: Kind::Dominant,
            tracks: vec![source],
            thirds: None,
            evidence,
            excess_db: over - DOMINANT_DB,
        },
        attempt,
    );
}

fn bulge(exam: &mut Exam, (kind, places, limit, usual): (Kind, &[Thirds], f64, f64)) {
    let measured = places.iter().map(|it| (exam.read(Measure::Bulge(it.clone()).of_mix()), it));
    let Some((over, thirds)) = measured.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let suspects = fullest(exam.hearing, &exam.cast.players, thirds);
    // One track alone has whatever spectrum its instrument has.
    if over <= limit
        || exam.cast.players.len() == 1
        || suspects.first().is_some_and(|it| exam.blames(it))
    {
        return;
    }
    let percent = |db: f64| 100.0 / (1.0 + 10f64.powf(-db / 10.0));
    let evidence = format!(
        "{} holds {:.0}% of the loudness, {:+.0} dB against the usual{}",
        FrequencyRange::of_thirds(thirds),
        percent(over),
        over - usual,
        mostly(exam, &suspects, thirds)
    );
    let by = (usual - over).max(-12.0);
    let mut options = tone(exam.hearing, &exam.cast.players, thirds, by);
    if *thirds.end() < 3 {
        options.extend(each(
            &suspects,
            [35.0, 45.0, 55.0, 70.0].map(|hz| Effect::Eq(Filter::pass(Shape::HighPass, hz))),
        ));
    }
    let aim = Aim::of(Measure::Bulge(thirds.clone()).of_mix(), by);
    let aim = spare_the_rest(aim, thirds, by);
    let suspicion = Suspicion {
        kind,
        tracks: suspects.into_iter().take(1).collect(),
        thirds: Some(thirds.clone()),
        evidence,
        excess_db: over - limit,
    };
    exam.report(suspicion, Attempt::new(aim, options));
}

/// Guards the far side of the spectrum from a cut or a boost here.
pub(super) fn spare_the_rest(aim: Aim, thirds: &Thirds, by: f64) -> Aim {
    let far = if *thirds.end() < 16 {
        thirds.end() + 6..=30
    } else {
        0..=thirds.start().saturating_sub(6)
    };
    aim.keeping(Measure::Level(far).of_mix(), 1.0 + by.abs() / 6.0)
}

pub(super) fn mostly(exam: &Exam, suspects: &[&Source], thirds: &Thirds) -> String {
    let power =
        |it: &Source| 10f64.powf(exam.read(Measure::Level(thirds.clone()).of(&it.id)) / 10.0);
    let all: f64 = exam.hearing.sources.iter().map(power).sum();
    suspects.first().map_or(String::new(), |first| match power(first) / all {
        share @ 0.5.. => format!(", mostly {} ({:.0}%)", exam.name(first), share * 100.0),
        share => format!(", led by {} ({:.0}%)", exam.name(first), share * 100.0),
    })
}

fn opposed_layers(exam: &mut Exam) {
    let deep = fullest(exam.hearing, &exam.cast.players, &LOWS);
    for (louder, quieter) in
        deep.iter().enumerate().flat_map(|(at, a)| deep[at + 1..].iter().map(move |b| (*a, *b)))
    {
        let level = |it: &Source| exam.read(Measure::Level(LOWS).of(&it.id));
        let correlation = exam.hearing.low_correlation(louder, quieter);
        let is_deep = exam.read(Measure::Band(LOWS).of(&quieter.id)) > -15.0;
        if correlation < OPPOSED && level(louder) - level(quieter) < 12.0 && is_deep {
            let ratio = 10f64.powf((level(quieter) - level(louder)) / 20.0);
            let sum = |sign: f64| {
                10.0 * (1.0 + ratio * ratio + 2.0 * sign * ratio * correlation).max(1e-4).log10()
            };
            let lost = sum(-1.0) - sum(1.0);
            let evidence = format!(
                "its lows cancel those of {} (correlation {correlation:.2}), which costs {lost:.0} dB",
                exam.name(louder)
            );
            let attempt = Attempt::new(
                Aim::of(Measure::Level(LOWS).of_mix(), 1.0),
                each(&[quieter], [Effect::InvertBoth]),
            );
            exam.report(
                Suspicion {
                    kind: Kind::PhaseCancellation,
                    tracks: vec![quieter, louder],
                    thirds: Some(LOWS),
                    evidence,
                    excess_db: lost / 2.0,
                },
                attempt,
            );
            return;
        }
    }
}

fn depth(exam: &mut Exam) {
    let rooms = exam.hearing.sources.iter().filter(|it| exam.latitude.returns.contains(&it.id));
    let wet = rooms
        .map(|room| (exam.read(Measure::Prominence.of(&room.id)), room))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((over, room)) = wet.filter(|(over, _)| *over > -39.0) else {
        return exam.found.readings.push(
            "depth: no return was heard; reverb within a track cannot be told from its sound"
                .to_owned(),
        );
    };
    exam.found.readings.push(format!(
        "depth: the loudest return, {}, is {over:+.0} LU against the rest",
        exam.name(room)
    ));
    if over > -3.0 {
        let evidence = format!(
            "this return is {over:+.1} LU against everything else, which pushes the whole mix back"
        );
        let attempt = Attempt::new(
            Aim::of(Measure::Prominence.of(&room.id), -12.0 - over),
            each(&[room], (3..=24).map(|db| Effect::Gain(-f64::from(db)))),
        );
        exam.report(
            Suspicion {
                kind: Kind::WashedOut,
                tracks: vec![room],
                thirds: None,
                evidence,
                excess_db: over + 3.0,
            },
            attempt,
        );
    }
}

fn dynamics(exam: &mut Exam) {
    let (crest, lost) = (exam.read(Measure::Crest.of_mix()), exam.hearing.lost_crest_db());
    // Held tones have little crest by nature, so it counts only if the tracks had more.
    if crest < SQUASHED_DB
        && lost > 3.0
        && exam.found.faults.iter().all(|it| it.kind != Kind::Clipping)
    {
        let evidence = format!(
            "the mix peaks {crest:.1} dB over its loudness, {lost:.0} dB less than its tracks add up to: something on main or a group flattens it"
        );
        let eased = together(&exam.cast.players, [Effect::Gain(tenths(-lost).max(-12.0))]).concat();
        exam.report_blind(
            Suspicion {
                kind: Kind::Squashed,
                tracks: Vec::new(),
                thirds: None,
                evidence,
                excess_db: SQUASHED_DB - crest,
            },
            Aim::of(Measure::Crest.of_mix(), 2.0),
            eased,
        );
    }
}

fn small_speaker_loss(exam: &Exam) -> f64 {
    10.0 * (1.0 + 10f64.powf(-exam.read(Measure::Bulge(SMALL_SPEAKER).of_mix()) / 10.0)).log10()
}

fn small_speakers(exam: &mut Exam) {
    let loss = small_speaker_loss(exam);
    let deep = fullest(exam.hearing, &exam.cast.players, &LOWS);
    if loss > SMALL_SPEAKER_DB && deep.first().is_some_and(|it| !exam.blames(it)) {
        let evidence = format!(
            "a speaker that starts at 180 Hz loses {loss:.0} dB of the loudness{}",
            mostly(exam, &deep, &LOWS)
        );
        let options =
            [each(&deep, bands(&LOWS, -6.0)), tone(exam.hearing, &exam.cast.players, &MIDS, 4.0)]
                .concat();
        let aim = Aim::of(Measure::Band(ABOVE_LOWS).of_mix(), 3.0)
            .not_raising(Measure::Band(HIGHS).of_mix(), 6.0);
        let suspicion = Suspicion {
            kind: Kind::SmallSpeakers,
            tracks: deep[..1].to_vec(),
            thirds: Some(LOWS),
            evidence,
            excess_db: loss - SMALL_SPEAKER_DB,
        };
        exam.report(suspicion, Attempt::new(aim, options));
    }
}

fn audibility<'a>(exam: &mut Exam<'a>, source: &'a Source) {
    let (level, clarity) = (standing(exam, source), exam.read(Measure::Clarity.of(&source.id)));
    let rivals = exam.cast.those(|it| it.id != source.id);
    let against = rivals.into_iter().map(|rival| (source.sketch.over(&rival.sketch), rival));
    let Some((margin, rival)) = against.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    // What stands out for another reason hides the rest by the way.
    let is_explained = exam.found.faults.iter().any(|fault| {
        [
            Kind::Dominant,
            Kind::Mud,
            Kind::Harshness,
            Kind::LowEnd,
            Kind::WashedOut,
            Kind::PhaseCancellation,
        ]
        .contains(&fault.kind)
    });
    let (own, thirds) = (exam.read(Measure::Prominence.of(&source.id)), core(source));
    // A hi-hat is quiet and still plain to hear.
    if level < BURIED_DB && clarity < 0.0 && !(is_explained && level > BURIED_DB - 8.0) {
        let evidence = format!(
            "it is {:.0} LU under the other tracks, and {:.0} dB under them where it has its power",
            -own, -clarity
        );
        let by = (USUAL_PART_DB - level).min(24.0);
        let attempt = Attempt::new(
            Aim::of(Measure::Prominence.of(&source.id), by),
            each(&[source], (3..=24).map(|db| Effect::Gain(db.into()))),
        );
        exam.report(
            Suspicion {
                kind: Kind::Buried,
                tracks: vec![source],
                thirds: None,
                evidence,
                excess_db: BURIED_DB - level,
            },
            attempt,
        );
    } else if level >= BURIED_DB
        && margin < MASKED_DB
        && !exam.blames(rival)
        && !exam.cast.is_drum(rival)
    {
        let hz = FrequencyRange::of_thirds(&thirds);
        let evidence = format!(
            "it covers {} by {:.0} dB where that has its power, chiefly at {hz}",
            exam.name(source),
            -margin
        );
        let by = 3.0 - margin;
        let mut options = each(
            &[rival],
            bands(&(thirds.start().saturating_sub(1)..=(thirds.end() + 1).min(30)), -by),
        );
        options.extend(gains(-by).map(|db| vec![treat(rival, Effect::Gain(db))]));
        let aim = Aim::of(Measure::Clarity.of(&source.id), by.min(12.0))
            .keeping(Measure::Loudness.of(&source.id), 0.5);
        exam.report(
            Suspicion {
                kind: Kind::Masking,
                tracks: vec![rival, source],
                thirds: Some(thirds),
                evidence,
                excess_db: MASKED_DB - margin,
            },
            Attempt::new(aim, options),
        );
    }
}
