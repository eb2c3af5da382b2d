//! A measurement as charts: its spectrum, its loudness over time, and where tracks mask each other.

use setwright_actors::analyzer::{Between, Heard, MaskingMap, Measured, Referenced};
use setwright_actors::takes::BarTime;
use setwright_dsp::bands::THIRD_CENTRES_HZ;
use setwright_dsp::mix::Masking;
use setwright_dsp::reference::{ThirdDifference, Topic};
use setwright_dsp::{FrequencyRange, Measurement};
use setwright_picture::{Area, Axis, Chart, Ink, Picture, Series, Shape};

use super::text::{FINDINGS_SHOWN, SHORT_S, tenths};

const SPECTRUM_DEPTH_DB: f64 = 50.0;
const LOUDNESS_DEPTH_LU: f64 = 30.0;
const FAINTEST: f64 = 0.05;
const BOLD: f32 = 2.5;
const THIN: f32 = 1.0;

pub fn picture(measured: &Measured) -> Picture {
    let Measured { name, measurement: of, heard, reference, data_source, .. } = measured;
    let mut charts = vec![match reference {
        Some(reference) => against(name, reference),
        None => spectrum(of),
    }];
    let bars = heard.as_ref().map_or(&[][..], |heard| &heard.bars);
    charts.extend((of.duration_s >= SHORT_S || !bars.is_empty()).then(|| loudness(measured, bars)));
    charts.extend(heard.as_ref().and_then(|heard| masking(heard.between.as_ref()?, bars)));
    let figures = [
        heard.as_ref().map(|Heard { range, .. }| range.clone()),
        of.integrated_lufs.map(|lufs| format!("{} LUFS", tenths(lufs))),
        of.true_peak_dbtp.map(|peak| format!("peak {} dBTP", tenths(peak))),
        of.partial.then(|| "partial".to_owned()),
        (data_source == "simulated").then(|| data_source.clone()),
    ];
    let figures: Vec<String> = figures.into_iter().flatten().collect();
    Picture { title: format!("{name}: {}", figures.join(", ")), charts, arrangement: None }
}

fn spectrum(of: &Measurement) -> Chart {
    let points: Vec<_> =
        of.spectrum.third_octaves.iter().map(|third| (third.hz, third.level_dbfs)).collect();
    Chart {
        title: "Spectrum".to_owned(),
        x: Axis::frequency(),
        y: levels("level (dBFS)", points.iter().filter_map(|point| point.1), SPECTRUM_DEPTH_DB),
        series: vec![Series::new(
            "mean power in third octaves",
            Ink::Blue,
            Shape::Line { points, width: BOLD },
        )],
    }
}

fn against(name: &str, reference: &Referenced) -> Chart {
    let thirds = &reference.comparison.third_octaves;
    let highest = thirds.iter().map(|third| third.level_db.max(third.reference.high));
    let y = levels("level (dB against own loudness)", highest, SPECTRUM_DEPTH_DB);
    let curve = |level: fn(&ThirdDifference) -> f64| Shape::Line {
        points: thirds.iter().map(|third| (third.hz, Some(level(third)))).collect(),
        width: BOLD,
    };
    let mut series = Vec::new();
    for (sign, label, ink) in [(1.0, "more", Ink::Red), (-1.0, "less", Ink::Sky)] {
        let ranges = reference.comparison.differences.iter();
        let ranges =
            ranges.filter(|each| each.topic == Topic::Spectrum && each.amount * sign > 0.0);
        let cell = |range: FrequencyRange| {
            (Area { x: [range.low_hz, range.high_hz], y: [y.from, y.to] }, 0.16)
        };
        let cells: Vec<_> = ranges.filter_map(|each| each.range).map(cell).collect();
        series.extend(
            (!cells.is_empty())
                .then(|| Series::new(format!("this has {label}"), ink, Shape::Cells(cells))),
        );
    }
    if reference.count > 1 {
        let edges =
            thirds.iter().map(|third| [third.hz, third.reference.low, third.reference.high]);
        let label = format!("10th to 90th percentile of {} records", reference.count);
        series.push(Series::new(label, Ink::Grey, Shape::Ribbon(edges.collect())));
    }
    series.push(Series::new(&reference.name, Ink::Grey, curve(|third| third.reference.median)));
    series.push(Series::new(name, Ink::Blue, curve(|third| third.level_db)));
    let title = "Spectrum against the reference, in third octaves at matched loudness".to_owned();
    Chart { title, x: Axis::frequency(), y, series }
}

fn loudness(Measured { measurement: of, reference, .. }: &Measured, bars: &[BarTime]) -> Chart {
    let x = bar_axis(bars).unwrap_or_else(|| Axis::clock(of.duration_s));
    let place = |seconds: f64| match bars.iter().find(|bar| seconds <= bar.end_s).or(bars.last()) {
        Some(bar) => {
            bar.number as f64 + (seconds - bar.start_s) / (bar.end_s - bar.start_s).max(1e-3)
        }
        None => seconds,
    };
    let timeline = &of.timeline;
    let curve = |values: &[Option<f64>], width| {
        let point =
            |(step, lufs): (u32, &Option<f64>)| (place(f64::from(step) * timeline.step_s), *lufs);
        Shape::Line { points: (1..).zip(values).map(point).collect(), width }
    };
    let mut series = vec![
        Series::new("momentary (0.4 s)", Ink::Sky, curve(&timeline.momentary_lufs, THIN)),
        Series::new("short-term (3 s)", Ink::Blue, curve(&timeline.short_term_lufs, BOLD)),
    ];
    let theirs = reference.as_ref().and_then(|reference| reference.integrated_lufs);
    for (label, ink, lufs) in
        [("integrated", Ink::Orange, of.integrated_lufs), ("reference", Ink::Grey, theirs)]
    {
        let Some(lufs) = lufs else { continue };
        let level =
            Shape::Line { points: vec![(x.from, Some(lufs)), (x.to, Some(lufs))], width: 1.5 };
        series.push(Series::new(format!("{label}, {} LUFS", tenths(lufs)), ink, level));
    }
    let loudest = of.max_momentary_lufs.into_iter().chain(theirs);
    // Deep enough for a quiet mix to show under a loud reference.
    let gap = theirs.zip(of.integrated_lufs).map_or(0.0, |(theirs, own)| (theirs - own).abs());
    let y = levels("loudness (LUFS)", loudest, LOUDNESS_DEPTH_LU.max(gap + 20.0));
    Chart { title: "Loudness".to_owned(), x, y, series }
}

fn masking(Between { maps, masking, build_ups, .. }: &Between, bars: &[BarTime]) -> Option<Chart> {
    let mut series = Vec::new();
    for (place, (map, ink)) in maps.iter().zip([Ink::Red, Ink::Blue, Ink::Green]).enumerate() {
        let mut cells = Vec::new();
        for (index, (bar, thirds)) in bars.iter().zip(&map.covered).enumerate() {
            for (third, covered) in thirds.iter().enumerate() {
                let shows = |map: &&MaskingMap| {
                    map.covered[index][third] >= FAINTEST
                        && is_named(masking, map, bar.number, third)
                };
                if !shows(&map) {
                    continue;
                }
                // Pairs that meet in one cell share it in stripes. Side by side they would read as beats.
                let (before, all) =
                    (maps[..place].iter().filter(shows).count(), maps.iter().filter(shows).count());
                let FrequencyRange { low_hz, high_hz } =
                    FrequencyRange::of_thirds(&(third..=third));
                let y = [before, before + 1]
                    .map(|edge| low_hz * (high_hz / low_hz).powf(edge as f64 / all as f64));
                let x = [bar.number as f64, bar.number as f64 + 1.0];
                cells.push((Area { x, y }, covered * 0.9));
            }
        }
        let label = format!("{} masks {}", map.masker, map.masked);
        series.extend((!cells.is_empty()).then(|| Series::new(label, ink, Shape::Cells(cells))));
    }
    for (found, ink) in build_ups.iter().zip([Ink::Black, Ink::Purple]) {
        let y = [found.range.low_hz, found.range.high_hz];
        let frames = found
            .bars
            .iter()
            .map(|span| Area { x: [span.first as f64, span.last as f64 + 1.0], y });
        let label = format!("build-up from {}", found.tracks.first()?.track);
        series.push(Series::new(label, ink, Shape::Frames(frames.collect())));
    }
    let title =
        "Masking: the stronger the colour, the more of the track is covered (0 to 100%)".to_owned();
    let x = bar_axis(bars).filter(|_| !series.is_empty())?;
    Some(Chart { title, x, y: Axis::frequency(), series })
}

/// The picture shows no more than the text tells.
fn is_named(masking: &[Masking], map: &MaskingMap, bar: i64, third: usize) -> bool {
    masking.iter().take(FINDINGS_SHOWN).any(|found| {
        (&found.masker, &found.masked) == (&map.masker, &map.masked)
            && found.range.contains(THIRD_CENTRES_HZ[third])
            && found.bars.iter().any(|span| (span.first..=span.last).contains(&bar))
    })
}

fn bar_axis(bars: &[BarTime]) -> Option<Axis> {
    Some(Axis::bars(bars.first()?.number as f64, bars.last()?.number as f64))
}

/// From just over the highest value, `depth` down.
fn levels(label: &str, values: impl Iterator<Item = f64>, depth: f64) -> Axis {
    let top = ((values.reduce(f64::max).unwrap_or(0.0) + 1.0) / 5.0).ceil() * 5.0;
    Axis::linear(label, top - depth, top)
}

#[cfg(test)]
mod tests {
    use setwright_dsp::mix::BarSpan;

    use super::*;

    #[test]
    fn the_masking_map_fills_whole_bars_and_only_those_that_are_named() {
        let found = |masker: &str| Masking {
            masker: masker.to_owned(),
            masked: "Vox".to_owned(),
            masker_index: 0,
            masked_index: 0,
            range: FrequencyRange::of_thirds(&(10..=11)),
            bars: vec![BarSpan { first: 2, last: 2 }],
            covered: 0.9,
            margin_db: 6.0,
            is_mutual: false,
        };
        let map = |masker: &str| MaskingMap {
            masker: masker.to_owned(),
            masked: "Vox".to_owned(),
            covered: vec![vec![0.9; 31]; 3],
        };
        let between = Between {
            tracks: Vec::new(),
            shares: Vec::new(),
            masking: ["Pad", "Keys"].map(found).into(),
            build_ups: Vec::new(),
            can_show_swells: false,
            maps: ["Pad", "Keys"].map(map).into(),
        };
        let bars = [1, 2, 3].map(|number| BarTime { number, start_s: 0.0, end_s: 1.0 });
        let spans = |series: &Series| match &series.shape {
            Shape::Cells(cells) => cells.iter().map(|(area, _)| area.x).collect(),
            _ => Vec::new(),
        };
        let drawn: Vec<_> = masking(&between, &bars).unwrap().series.iter().map(spans).collect();
        assert_eq!(drawn, [[[2.0, 3.0]; 2]; 2]);
    }
}
