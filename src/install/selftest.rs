//! `setwright selftest`: tries on a real Live what has otherwise run only on the stand-in.
//!
//! The report holds our own words, codes and versions, and none of Live's names or paths.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use setwright_dsp::{Audio, WavEncoding, write_wav};
use setwright_set::{Code, Refusal};

use super::running;
use crate::cli::block_on;
use crate::engine::Client;
use crate::tools::{Answer, Status};

const WRITES: &str = include_str!("selftest.json");
const BELIEFS: u64 = 30;
/// In the arguments of a write, it stands for a short audio file.
const SAMPLE: &str = "$sample";

#[derive(Serialize)]
struct Report {
    format: u32,
    setwright: &'static str,
    system: String,
    live_version: String,
    data_source: &'static str,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    result: Verdict,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Passed,
    Failed,
    Skipped,
}

struct Trial<'a> {
    home: &'a Path,
    checks: Vec<Check>,
    /// What must be taken back, oldest first.
    changes: Vec<(String, Value)>,
}

pub fn selftest(home: &Path, report_file: &Path) -> Result<Answer, Refusal> {
    let survey = running::ask_script(home, json!({"op": "material"}))?;
    if let Some(material) = survey.body["material"].as_str() {
        return Err(Refusal::invalid(format!("the open set is not empty: {material}"))
            .then("In Live, choose File, New Live Set, and run this again."));
    }
    let unwritten = |error: std::io::Error| {
        Refusal::new(
            Code::Internal,
            format!("{} cannot be written: {error}", report_file.display()),
        )
        .then("Give another with --report.")
    };
    let file = std::fs::File::create(report_file).map_err(unwritten)?;
    let folder = tempfile::tempdir().map_err(unwritten)?;
    let sample = folder.path().join("selftest.wav");
    std::fs::File::create(&sample)
        .and_then(|file| write_wav(&tone(), WavEncoding::Int16, file))
        .map_err(unwritten)?;

    let mut trial = Trial { home, checks: Vec::new(), changes: Vec::new() };
    let writes =
        WRITES.replace(&json!(SAMPLE).to_string(), &json!(sample.to_string_lossy()).to_string());
    let writes: Vec<(String, String, Value)> = serde_json::from_str(&writes).unwrap_or_default();
    writes.into_iter().for_each(|(name, tool, arguments)| trial.write(&name, &tool, arguments));
    trial.clear_up(&survey.body);
    (1..=BELIEFS).for_each(|number| trial.belief(number));
    let is_restored = running::ask_script(home, json!({"op": "material"}))
        .is_ok_and(|now| now.body == survey.body);
    trial.note("the set is as it was", is_restored, "");

    let report = Report {
        format: 1,
        setwright: env!("CARGO_PKG_VERSION"),
        system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        live_version: survey.identity.live.to_string(),
        data_source: survey.identity.data_source(),
        checks: trial.checks,
    };
    serde_json::to_writer_pretty(file, &report).map_err(|error| unwritten(error.into()))?;
    Ok(report.answer(report_file))
}

impl Trial<'_> {
    fn call(&self, tool: &str, arguments: Value) -> Answer {
        let client = Client::new(self.home);
        let called = |tool, arguments| {
            block_on(client.call(tool, arguments, |_| {}))
                .unwrap_or_else(|error| Refusal::new(Code::Internal, error.to_string()).into())
        };
        let answer = called(tool, arguments);
        match answer.json["outcome"]["code"] == json!(Code::NeedsConfirmation) {
            true => called("apply_plan", json!({"plan": answer.json["plan"]})),
            false => answer,
        }
    }

    fn write(&mut self, name: &str, tool: &str, arguments: Value) {
        let answer = self.call(tool, arguments);
        if answer.json["change"].is_string() && answer.status == Status::Done {
            self.changes.push((name.to_owned(), answer.json["change"].clone()));
        }
        let code = &answer.json["outcome"]["code"];
        self.note(name, answer.status == Status::Done, code.as_str().unwrap_or_default());
        // This version or edition of Live cannot, and said so before anything was written.
        if let Some(check) = self.checks.last_mut().filter(|_| *code == json!(Code::Unsupported)) {
            check.result = Verdict::Skipped;
        }
    }

    fn clear_up(&mut self, survey: &Value) {
        self.call("control_playback", json!({"action": "stop"}));
        for (name, change) in std::mem::take(&mut self.changes).into_iter().rev() {
            let answer = self.call("revert_change", json!({"change": change, "apply": true}));
            let has_conflicts =
                answer.json["conflicts"].as_array().is_some_and(|it| !it.is_empty());
            let detail = if has_conflicts {
                "conflicts"
            } else {
                answer.json["outcome"]["code"].as_str().unwrap_or_default()
            };
            self.note(
                &format!("revert: {name}"),
                answer.status == Status::Done && !has_conflicts,
                detail,
            );
        }
        let now = running::ask_script(self.home, json!({"op": "material"}));
        if now.is_ok_and(|now| now.body["main_devices"].as_u64() > survey["main_devices"].as_u64())
        {
            self.call("delete_objects", json!({"targets": ["main/Setwright Tap"], "apply": true}));
        }
    }

    fn belief(&mut self, number: u64) {
        let told = match running::ask_script(self.home, json!({"op": "belief", "number": number})) {
            Ok(reply) => reply.body,
            Err(refusal) => json!({"failed": refusal.code}),
        };
        let name = format!("belief {number}: {}", told["belief"].as_str().unwrap_or_default());
        let (result, detail) = match (told["failed"].as_str(), told["skipped"].as_str()) {
            (Some(why), _) => (Verdict::Failed, why),
            (_, Some(why)) => (Verdict::Skipped, why),
            _ => (Verdict::Passed, ""),
        };
        self.checks.push(Check { name, result, detail: detail.to_owned() });
    }

    fn note(&mut self, name: &str, has_passed: bool, detail: &str) {
        let result = if has_passed { Verdict::Passed } else { Verdict::Failed };
        self.checks.push(Check { name: name.to_owned(), result, detail: detail.to_owned() });
    }
}

impl Report {
    fn answer(&self, file: &Path) -> Answer {
        let with = |result| self.checks.iter().filter(move |check| check.result == result);
        let [passed, failed, skipped] =
            [Verdict::Passed, Verdict::Failed, Verdict::Skipped].map(|it| with(it).count());
        let mut lines = vec![format!(
            "{passed} passed, {failed} failed, {skipped} skipped, on Live {} (data_source={})",
            self.live_version, self.data_source
        )];
        for (word, result) in [("FAILED", Verdict::Failed), ("skipped", Verdict::Skipped)] {
            lines.extend(
                with(result).map(|check| format!("{word} {} ({})", check.name, check.detail)),
            );
        }
        lines.push(format!(
            "report: {}; it has no names or paths, and can be attached to a bug",
            file.display()
        ));
        lines.push("next: Close the set without saving it.".to_owned());
        Answer {
            status: if failed == 0 { Status::Done } else { Status::NotDone },
            ..Answer::done(lines, self)
        }
    }
}

/// Two seconds at 220 Hz and -20 dB.
fn tone() -> Audio {
    const RATE: u32 = 44_100;
    let frame = |index: u32| {
        ((f64::from(index) * 220.0 / f64::from(RATE) * std::f64::consts::TAU).sin() * 0.1) as f32
    };
    Audio { sample_rate: RATE, channels: vec![(0..2 * RATE).map(frame).collect()] }
}
