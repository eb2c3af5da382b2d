//! The figure that comes back most, and whether the payoffs have it.

use setwright_music::pitch_name;
use setwright_plan::Request;
use setwright_theory::motifs;

use super::Score;
use super::sections::Section;
use crate::finding::{Finding, Kind, Rank, severity};
use crate::{Report, Role, counted};

const FEWEST_RECURRENCES: usize = 3;

pub fn check(score: &Score, sections: &[Section], report: &mut Report) {
    let tunes = score
        .song
        .parts
        .iter()
        .enumerate()
        .filter(|(_, part)| matches!(part.casting.role, Role::Melody | Role::Voice));
    let found = tunes
        .filter_map(|(line, _)| Some((line, motifs(&score.lines[line].notes).into_iter().next()?)));
    let best = found.max_by_key(|(_, motif)| motif.pitches.len() * motif.recurrences.len());
    let Some((line, motif)) =
        best.filter(|(_, motif)| motif.recurrences.len() >= FEWEST_RECURRENCES)
    else {
        return report.not_checked.push(
            "hooks: no MIDI melody has a figure that comes three times, and audio is not searched"
                .to_owned(),
        );
    };
    let part = &score.song.parts[line];
    let has_it = |section: &&Section| {
        motif.recurrences.iter().any(|(time, _)| score.span(&section.bars).contains(*time))
    };
    let figure = motif.pitches.iter().map(|pitch| pitch_name(*pitch)).collect::<Vec<_>>().join(" ");
    let heard = format!(
        "{figure}, {} in {} of {}",
        counted(motif.recurrences.len(), "time"),
        sections.iter().filter(has_it).count(),
        counted(sections.len(), "section")
    );
    report.readings.push(format!("hook: {} plays {heard}", part.address));
    let payoffs: Vec<&Section> = sections.iter().filter(|it| it.is_called_a_payoff()).collect();
    let (Some(payoff), Some(source), false) =
        (payoffs.first(), sections.iter().find(has_it), payoffs.iter().any(has_it))
    else {
        return;
    };
    let from = source.bars.start..source.bars.start + source.bars.len().min(payoff.bars.len());
    let copy = Request::Copy {
        from: format!("{}/{}", part.track.id, score.name(&from)),
        to: Some(format!("{}/bar {}", part.track.id, payoff.bars.start + 1)),
        is_move: false,
        length: None,
    };
    let is_free = score.lines[line].contents[payoff.bars.clone()].iter().all(Option::is_none);
    report.findings.push(Finding {
        range: Some(score.name(&payoff.bars)),
        severity: Some(severity(payoffs.len() as f64, 3.0)),
        tracks: vec![part.track.id.clone()],
        requests: Vec::from_iter(is_free.then_some(copy)),
        ..Finding::new(
            Kind::MissingHook,
            Rank::Measured,
            part.address.clone(),
            format!("the song's commonest figure ({heard}) is not in {:?}", payoff.name),
            format!("copy {} there", score.name(&from)),
        )
    });
}
