//! The critics that use a listen. None of them plays anything.

use setwright_actors::Edge;
use setwright_actors::analyzer::{Diagnose, HearBars, Measure};
use setwright_actors::takes::{Listen, Part};
use setwright_actors::trial::Ears;
use setwright_critic::ear::{Focus, Stretch, sample_fit};
use setwright_critic::{Report, arrangement};
use setwright_set::{Code, Refusal, Set};

/// With what was heard, for the plans that are to be confirmed.
pub async fn by_ear(
    edge: &Edge,
    ears: &Ears,
    focus: Focus,
    reference: Option<String>,
    barred: &[String],
) -> Result<(Report, Stretch), Refusal> {
    let listen = match ears.current(edge, |it| it.has_every_track).await {
        Err(refusal) if refusal.code == Code::NoEvidence => ears.current(edge, |_| true).await?,
        found => found?,
    };
    let stretch = listen.stretch.clone().unwrap_or(Stretch::Moment);
    let latitude = ears.latitude(&stretch, barred);
    let reference = match reference {
        Some(name) => {
            edge.analyze(Measure { source: mix_of(listen), reference: Some(name), passages: None })
                .await?
                .reference
        }
        None => None,
    };
    let reference = reference.map(|it| (it.name, it.comparison));
    let found = edge
        .analyze(Diagnose { listen: listen.number, latitude: latitude.clone(), focus, reference })
        .await?;
    let findings = found
        .faults
        .iter()
        .map(|fault| fault.finding(&ears.now.set, &latitude, &stretch, &listen.heard));
    let mut report = Report {
        findings: findings.collect(),
        readings: found.readings,
        not_checked: found.not_checked,
    };
    report.readings.insert(0, format!("heard {}, in takes t{}", listen.heard, listen.number));
    report.not_checked.extend(
        (!listen.has_every_track).then(|| {
            "the tracks that the listen left out, so a cause may lie elsewhere".to_owned()
        }),
    );
    report.not_checked.extend(
        listen.tracks().filter_map(|it| Some(format!("{}, as {}", it.target, it.why_left_out()?))),
    );
    Ok((report, stretch))
}

/// `ears` is nothing for a saved set.
pub async fn of_arrangement(
    edge: &Edge,
    set: &Set,
    ears: Option<&Ears>,
) -> Result<Report, Refusal> {
    let mut heard = None;
    if let Some(ears) = ears {
        let mut longest: Vec<&Listen> =
            ears.recent.iter().filter(|it| matches!(it.stretch, Some(Stretch::Bars(_)))).collect();
        longest.sort_by_key(|it| std::cmp::Reverse(it.bars.len()));
        for listen in longest {
            if heard.is_none() && ears.current(edge, |it| it.number == listen.number).await.is_ok()
            {
                heard = Some(edge.analyze(HearBars(listen.number)).await?);
            }
        }
    }
    let empty = || {
        Refusal::new(Code::NoEvidence, "nothing plays in the Arrangement")
            .then("arrange_song lays Session clips out as a song.")
    };
    arrangement::critique(set, heard.as_ref()).ok_or_else(empty)
}

pub async fn of_sample(
    edge: &Edge,
    set: &Set,
    ears: Option<&Ears>,
    file: String,
) -> Result<Report, Refusal> {
    let measure = async |source: String| {
        edge.analyze(Measure { source, reference: None, passages: None }).await
    };
    let (sample, mut mix) = (measure(file).await?, None);
    if let Some(ears) = ears
        && let Ok(listen) = ears.current(edge, |_| true).await
    {
        mix = Some(measure(mix_of(listen)).await?.measurement);
    }
    Ok(sample_fit(set, &sample.name, &sample.measurement, mix.as_ref()))
}

fn mix_of(listen: &Listen) -> String {
    listen
        .takes
        .iter()
        .find(|take| take.part == Part::Mix)
        .map(|take| take.id.clone())
        .unwrap_or_default()
}
