//! The range of an axis and where it is marked.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// With its unit.
    pub label: String,
    pub from: f64,
    pub to: f64,
    pub is_logarithmic: bool,
    pub ticks: Vec<Tick>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub at: f64,
    pub label: String,
}

impl Axis {
    pub fn linear(label: &str, from: f64, to: f64) -> Axis {
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0];
        Axis::stepped(label, [from, to], &steps, 8, |at| format!("{at:.0}"))
    }

    /// From 0, in seconds, or in minutes and seconds.
    pub fn clock(seconds: f64) -> Axis {
        let steps =
            [0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 7200.0];
        if seconds < 60.0 {
            return Axis::stepped("time (s)", [0.0, seconds], &steps, 14, |at| at.to_string());
        }
        Axis::stepped("time (min:s)", [0.0, seconds], &steps, 14, |at| {
            format!("{}:{:02}", (at / 60.0).floor(), at % 60.0)
        })
    }

    /// From the start of the first bar to the end of the last, marked at bar lines.
    pub fn bars(first: f64, last: f64) -> Axis {
        let steps = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 256.0, 1024.0];
        let name = |passed: f64| format!("{:.0}", first + passed);
        let mut axis = Axis::stepped("bar", [0.0, last + 1.0 - first], &steps, 24, name);
        axis.ticks.iter_mut().for_each(|tick| tick.at += first);
        Axis { from: first, to: last + 1.0, ..axis }
    }

    pub fn frequency() -> Axis {
        let tick = |at: f64| Tick {
            at,
            label: if at < 1e3 { at.to_string() } else { format!("{}k", at / 1e3) },
        };
        Axis {
            label: "frequency (Hz)".to_owned(),
            from: 18.0,
            to: 22_000.0,
            is_logarithmic: true,
            ticks: [20.0, 50.0, 100.0, 200.0, 500.0, 1e3, 2e3, 5e3, 1e4, 2e4].map(tick).into(),
        }
    }

    /// Marked at the smallest of `steps` that gives at most `most` intervals.
    fn stepped(
        label: &str,
        [from, to]: [f64; 2],
        steps: &[f64],
        most: usize,
        name: impl Fn(f64) -> String,
    ) -> Axis {
        let step = steps.iter().find(|step| (to - from) / **step <= most as f64);
        let marks = step.into_iter().flat_map(|step| {
            (0..=most).map(move |count| ((from / step).ceil() + count as f64) * step)
        });
        let ticks = marks.filter(|at| *at <= to).map(|at| Tick { at, label: name(at) }).collect();
        Axis { label: label.to_owned(), from, to, is_logarithmic: false, ticks }
    }

    /// 0 at its start and 1 at its end. What lies far outside is brought nearer.
    pub(crate) fn share(&self, value: f64) -> f32 {
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let share = (scaled(value) - scaled(self.from)) / (scaled(self.to) - scaled(self.from));
        if share.is_nan() { -2.0 } else { share.clamp(-2.0, 3.0) as f32 }
    }
}
