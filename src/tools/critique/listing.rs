//! A report as the answer of `critique_set`.

use serde_json::json;
use setwright_critic::{Finding, Kind, Report};

use crate::tools::Answer;

pub fn answer(
    report: &Report,
    plans: &[Option<String>],
    data_source: &str,
    warnings: &[String],
    mut room: usize,
) -> Answer {
    let planned = || {
        report
            .findings
            .iter()
            .enumerate()
            .map(|(index, finding)| (finding, plans.get(index).cloned().flatten()))
    };
    let mut lines = vec![format!("findings={} data_source={data_source}", report.findings.len())];
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    for (index, (Finding { kind, target, evidence, fix, severity, .. }, plan)) in
        planned().enumerate()
    {
        let plan = plan.map_or(String::new(), |plan| format!(" [plan={plan}]"));
        let severity = severity.map_or(String::new(), |severity| format!(" (severity {severity})"));
        let line = format!(
            "{}. {} {target}{severity}: {evidence}. Fix: {fix}{plan}",
            index + 1,
            kind.as_str()
        );
        match room.checked_sub(line.len()) {
            None if index > 0 => {
                lines.push(left_out(&report.findings[index..]));
                break;
            }
            left => room = left.unwrap_or_default(),
        }
        lines.push(line);
    }
    lines.extend(report.readings.iter().cloned());
    lines.extend(report.not_checked.iter().map(|what| format!("not checked: {what}")));
    let findings = planned().map(|(finding, plan)| {
        let Finding { kind, target, evidence, beats, range, fix, severity, hz, .. } = finding;
        json!({"kind": kind, "target": target, "evidence": evidence, "beats": beats, "range": range, "fix": fix, "plan": plan, "severity": severity, "hz": hz})
    });
    Answer::done(
        lines,
        json!({"findings": findings.collect::<Vec<_>>(), "readings": report.readings, "not_checked": report.not_checked, "warnings": warnings, "data_source": data_source}),
    )
}

fn left_out(findings: &[Finding]) -> String {
    let counted = |kind: Kind| {
        let count = findings.iter().filter(|finding| finding.kind == kind).count();
        (count > 0).then(|| format!("{count} {}", kind.as_str()))
    };
    let counts: Vec<String> = [Kind::OF_AUDIT, Kind::OF_MIX, Kind::OF_ARRANGEMENT]
        .concat()
        .into_iter()
        .filter_map(counted)
        .collect();
    format!("Ranked lower: {}. A kind or a track as `focus` lists them.", counts.join(", "))
}
