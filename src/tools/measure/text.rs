//! A measurement in a few lines: what needs a decision first, then the figures.

use setwright_actors::analyzer::{Between, Heard, Measured, Referenced, TrackLevel};
use setwright_dsp::mix::{BandShares, Share};
use setwright_dsp::musical::{Passage, Section};
use setwright_dsp::{Band, Format, Measurement, Resonance, Stereo, Tags};
use setwright_music::{quote, trimmed_decimal};

pub const FINDINGS_SHOWN: usize = 5;
const DIFFERENCES_SHOWN: usize = 12;
const ITEMS_SHOWN: usize = 32;
/// Under this, a sound is a hit or a fragment: it has no resonances or pauses worth a word.
pub const SHORT_S: f64 = 3.0;
/// -50 dBFS.
const NOTABLE_DC: f64 = 0.003;

pub fn lines(measured: &Measured) -> Vec<String> {
    let Measured { measurement: of, heard, .. } = measured;
    let mut lines = vec![headline(measured), subject(measured)];
    lines.extend(
        of.damage
            .iter()
            .map(|damage| format!("partial, so the figures are of what could be read: {damage}")),
    );
    lines.extend(faults(of));
    lines.extend(measured.reference.iter().flat_map(reference));
    lines.extend(heard.iter().flat_map(|heard| &heard.between).flat_map(between));
    lines.extend(measured.passages.iter().flat_map(|found| passages(found)));
    lines.extend([levels(of), bands(of), tone(of)]);
    lines.extend(of.stereo.iter().map(|image| stereo(image, &of.spectrum.bands)));
    match heard {
        Some(heard) => lines.extend(by_bar(heard)),
        None => lines.extend(tempo(of).into_iter().chain(pauses(of)).chain(sections(of))),
    }
    lines.extend(of.musical.key.iter().map(|key| {
        format!(
            "key: {} (confidence {:.2}; next {}), tuned {:+.0} cents",
            key.name, key.confidence, key.alternative, key.tuning_cents
        )
    }));
    lines.extend(of.musical.role.iter().map(|role| {
        format!("one-shot: sounds like {} (confidence {:.2})", role.role, role.confidence)
    }));
    lines.extend(tags(&of.tags));
    lines
}

fn headline(Measured { measurement: of, heard, data_source, .. }: &Measured) -> String {
    let is_file = heard.is_none();
    let fields = [
        ("integrated_lufs", of.integrated_lufs.map(tenths)),
        ("lra_lu", of.lra_lu.map(tenths)),
        ("true_peak_dbtp", of.true_peak_dbtp.map(tenths)),
        ("sample_peak_dbfs", of.sample_peak_dbfs.map(tenths)),
        ("duration_s", Some(trimmed_decimal(of.duration_s, 2))),
        // A take's tempo is the set's, which needs no estimate.
        ("bpm", of.bpm.filter(|_| is_file).map(|bpm| trimmed_decimal(bpm, 1))),
        ("key", of.key.as_ref().map(|key| format!("\"{key}\""))),
        ("role", of.role.map(|role| role.to_string())),
        ("partial", of.partial.then(|| "true".to_owned())),
        ("data_source", Some(data_source.clone())),
    ];
    let known = fields.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
    known.collect::<Vec<_>>().join(" ")
}

fn subject(Measured { name, measurement: of, heard, .. }: &Measured) -> String {
    let Some(Heard { range, tempo, left_out, .. }) = heard else {
        return format!("{name}: {}", format(&of.format));
    };
    let tempo = tempo.map_or(" at an automated tempo".to_owned(), |bpm| {
        format!(" at {} BPM", trimmed_decimal(bpm, 2))
    });
    let fader = match left_out {
        Some(why) => format!("after its own fader only ({why})"),
        None => "after its fader".to_owned(),
    };
    format!("{name}: {range}{tempo}, {fader}")
}

pub fn format(format: &Format) -> String {
    let channels = match format.channels {
        1 => "mono".to_owned(),
        2 => "stereo".to_owned(),
        more => format!("{more} channels"),
    };
    let depth = format.bits.map_or(format.codec.clone(), |bits| format!("{bits}-bit"));
    format!("{}, {depth}, {}, {channels}", format.container, hertz(format.sample_rate.into()))
}

fn faults(of: &Measurement) -> Vec<String> {
    let clipping = of.clipping.first_s.map(|first_s| {
        format!(
            "clipping: {} samples reach full scale, from {first_s:.2} s on",
            of.clipping.samples
        )
    });
    let offset = of.dc_offset.iter().map(|offset| offset.abs()).fold(0.0, f64::max);
    // A hit's first half wave does not average out, but is nowhere near half of its power.
    let is_most = of.rms_dbfs.is_some_and(|rms| 20.0 * offset.log10() > rms - 3.0);
    let offset = (offset > NOTABLE_DC && (of.duration_s >= SHORT_S || is_most))
        .then(|| format!("DC offset: {:.0} dBFS", 20.0 * offset.log10()));
    clipping.into_iter().chain(offset).collect()
}

fn reference(Referenced { name, count, comparison, .. }: &Referenced) -> Vec<String> {
    let mut line = format!("against {name}");
    if *count > 1 {
        line += &format!(" ({count} records; only what is outside their spread)");
    }
    line += ", at matched loudness";
    line.extend(comparison.matching_gain_db.map(|gain| format!(" ({gain:+.1} dB on this)")));
    line.extend(comparison.partial.then_some(", though one of the two is partial"));
    line += if comparison.differences.is_empty() { ": no difference worth a word" } else { ":" };
    let differences = comparison.differences.iter().map(|each| format!("  {}", each.text));
    [vec![line], first(differences, DIFFERENCES_SHOWN)].concat()
}

fn between(found: &Between) -> Vec<String> {
    let Between { tracks, shares, masking, build_ups, can_show_swells, .. } = found;
    let level = |track: &TrackLevel| {
        let level = match (&track.left_out, track.integrated_lufs, track.sample_peak_dbfs) {
            (Some(why), ..) => format!("left out ({why})"),
            (_, Some(lufs), Some(peak)) => format!("{lufs:.1}/{peak:.1}"),
            (_, None, Some(peak)) => format!("-/{peak:.1}"),
            (.., None) => "silent".to_owned(),
        };
        format!("{} {level}", track.target)
    };
    let mut lines =
        first(build_ups.iter().map(|found| format!("build-up: {found}")), FINDINGS_SHOWN);
    lines.extend(first(masking.iter().map(|found| format!("masking: {found}")), FINDINGS_SHOWN));
    let sounding = tracks.iter().filter(|track| track.sample_peak_dbfs.is_some()).count();
    if lines.is_empty() && sounding > 1 {
        lines.push(format!("no masking or build-up among the {sounding} tracks heard"));
    }
    if !can_show_swells && sounding > 1 {
        lines.push("too few whole bars to tell whether a range swells; that takes 4".to_owned());
    }
    lines.push(format!(
        "tracks after their faders (LUFS/peak dBFS): {}",
        listed(tracks.iter().map(level))
    ));
    let band = |band: &BandShares| {
        let share = |each: &Share| format!("{} {:.0}%", each.track, each.share * 100.0);
        let large = band.tracks.iter().take(3).enumerate();
        let large: Vec<String> = large
            .filter(|(rank, each)| *rank == 0 || each.share >= 0.1)
            .map(|(_, each)| share(each))
            .collect();
        (!large.is_empty()).then(|| format!("  {} {}: {}", band.name, band.range, large.join(", ")))
    };
    if sounding > 1 {
        lines.push(format!("shares of each band, among the {sounding} tracks heard:"));
        lines.extend(shares.iter().filter_map(band));
    }
    lines
}

fn passages(found: &[Passage]) -> Vec<String> {
    let passage = |Passage { start_s, end_s, score, reasons, .. }: &Passage| {
        let reasons = listed(reasons.iter().map(ToString::to_string));
        format!("  {start_s:.3}-{end_s:.3} s, score {score:.2}: {reasons}")
    };
    let title = match found {
        [] => "passages: none is that long",
        _ => "passages, best first by a rule of thumb; give one as `range` to export_files:",
    };
    [title.to_owned()].into_iter().chain(found.iter().map(passage)).collect()
}

fn levels(of: &Measurement) -> String {
    let figures = [
        ("loudest 3 s", of.max_short_term_lufs, "LUFS"),
        ("loudest 0.4 s", of.max_momentary_lufs, "LUFS"),
        ("RMS", of.rms_dbfs, "dBFS"),
        ("crest", of.crest_db, "dB"),
        ("peak over loudness", of.plr_db, "dB"),
    ];
    let figure = |(name, value, unit): (&str, Option<f64>, &str)| {
        Some(format!("{name} {} {unit}", tenths(value?)))
    };
    format!("levels: {}", listed(figures.into_iter().filter_map(figure)))
}

fn bands(of: &Measurement) -> String {
    let band = |band: &Band| {
        format!(
            "{} {} {}",
            band.name,
            band.range,
            band.level_dbfs.map_or("none".to_owned(), tenths)
        )
    };
    format!("bands (dBFS): {}", listed(of.spectrum.bands.iter().map(band)))
}

fn tone(of: &Measurement) -> String {
    let spectrum = &of.spectrum;
    let centroid = spectrum.centroid_hz.map(|hz| format!("centroid {}", hertz(hz)));
    let tilt =
        spectrum.tilt_db_per_octave.map(|tilt| format!("tilt {tilt:.1} dB/octave (pink is -3)"));
    let peak = |peak: &Resonance| format!("{} {:+.0} dB", hertz(peak.hz), peak.prominence_db);
    let peaks: Vec<String> = spectrum.resonances.iter().take(3).map(peak).collect();
    let peaks = (!peaks.is_empty() && of.duration_s >= SHORT_S)
        .then(|| format!("resonances or held notes {}", peaks.join(", ")));
    format!("tone: {}", listed([centroid, tilt, peaks].into_iter().flatten()))
}

fn stereo(Stereo { overall, bands }: &Stereo, levels: &[Band]) -> String {
    let mut figures: Vec<String> = overall
        .correlation
        .iter()
        .map(|correlation| format!("correlation {correlation:.2}"))
        .collect();
    figures.push(format!("width {:.2} (0 mono, 0.5 unrelated)", overall.width));
    figures.push(format!("mono loses {} dB", tenths(overall.mono_loss_db)));
    let audible = bands.iter().zip(levels).filter(|(_, level)| level.share >= 0.01);
    let losses = audible.filter_map(|(band, _)| Some((band.image?.mono_loss_db, band.range)));
    let worst = losses.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(loss, _)| *loss >= 1.0);
    figures.extend(worst.map(|(loss, range)| format!("most at {range}, {loss:.1} dB")));
    if overall.balance_db.abs() >= 1.0 {
        let side = if overall.balance_db > 0.0 { "right" } else { "left" };
        figures.push(format!("{side} is {:.1} dB louder", overall.balance_db.abs()));
    }
    format!("stereo: {}", listed(figures.into_iter()))
}

fn by_bar(Heard { bars, bar_rms_dbfs, .. }: &Heard) -> Option<String> {
    let level =
        |level: &Option<f64>| level.map_or("silent".to_owned(), |level| format!("{level:.0}"));
    let levels = first(bar_rms_dbfs.iter().map(level), 4 * ITEMS_SHOWN).join(" ");
    let start = bars.first().filter(|_| bars.len() > 1)?.number;
    Some(format!("RMS of each bar from bar {start} (dBFS): {levels}"))
}

fn tempo(of: &Measurement) -> Option<String> {
    let tempo = of.musical.tempo.as_ref()?;
    let [bpm, other] = [tempo.bpm, tempo.alternative_bpm].map(|bpm| trimmed_decimal(bpm, 1));
    let mut line = format!("tempo: {bpm} BPM (confidence {:.2}; or {other})", tempo.confidence);
    line.extend(tempo.loop_beats.map(|beats| format!(", a loop of {beats} beats")));
    Some(line)
}

fn pauses(of: &Measurement) -> Option<String> {
    let silence = &of.silence;
    let ends = [(silence.leading_s, "start"), (silence.trailing_s, "end")];
    let ends = ends.into_iter().filter(|(seconds, _)| *seconds >= 0.1);
    let gaps = silence.gaps.iter().map(|gap| format!("{:.1}-{:.1} s", gap.start_s, gap.end_s));
    let ends = ends.map(|(seconds, end)| format!("{seconds:.1} s at the {end}"));
    let all = listed(ends.chain(first(gaps, FINDINGS_SHOWN)));
    (!all.is_empty() && of.duration_s >= SHORT_S).then(|| format!("silence: {all}"))
}

fn sections(of: &Measurement) -> Option<String> {
    let section = |Section { label, start_s, end_s, level_db, .. }: &Section| {
        let bars = of.bpm.map(|bpm| format!(" ~{:.0} bars", (end_s - start_s) * bpm / 240.0));
        format!("{label} {}{} {level_db:.0} dBFS", clock(*start_s), bars.unwrap_or_default())
    };
    let meter = if of.bpm.is_some() { " (bars of 4/4 at that tempo)" } else { "" };
    Some(format!("sections{meter}: {}", listed(of.musical.sections.as_ref()?.iter().map(section))))
}

fn tags(tags: &Tags) -> Option<String> {
    let bpm = tags.bpm.map(|bpm| trimmed_decimal(bpm, 2));
    let fields =
        [("title", &tags.title), ("artist", &tags.artist), ("bpm", &bpm), ("key", &tags.key)];
    let field = |(name, value): (&str, &Option<String>)| {
        Some(format!("{name} {}", quote(&value.as_ref()?.replace(char::is_control, " "))))
    };
    let all = listed(fields.into_iter().filter_map(field));
    (!all.is_empty()).then(|| format!("tags, which no figure uses: {all}"))
}

pub fn listed(items: impl Iterator<Item = String>) -> String {
    first(items, ITEMS_SHOWN).join("; ")
}

/// With a count of the rest.
pub fn first(mut items: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut shown: Vec<String> = items.by_ref().take(most).collect();
    let more = items.count();
    shown.extend((more > 0).then(|| format!("and {more} more")));
    shown
}

/// Never `-0.0`.
pub fn tenths(value: f64) -> String {
    format!("{:.1}", (value * 10.0).round() / 10.0 + 0.0)
}

pub fn clock(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    format!("{}:{:02}", whole / 60, whole % 60)
}

fn hertz(hz: f64) -> String {
    if hz < 999.5 { format!("{hz:.0} Hz") } else { format!("{} kHz", trimmed_decimal(hz / 1e3, 2)) }
}
