//! The progress of a long command, on a terminal's standard error.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A quicker command shows nothing.
const QUIET: Duration = Duration::from_millis(700);

/// Shows each stage that it is given, as a bar where that says "3 of 10".
pub fn bar() -> impl FnMut(String) {
    let (began, bar) =
        (Instant::now(), ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
    move |stage| {
        if began.elapsed() < QUIET {
            return;
        }
        let words: Vec<&str> = stage.split([' ', ',', ':']).collect();
        let count = words.windows(3).find_map(|three| match three {
            [done, "of", all] => done.parse().ok().zip(all.parse().ok()),
            _ => None,
        });
        let template = if count.is_some() { "{bar:24} {wide_msg}" } else { "{spinner} {wide_msg}" };
        bar.set_style(
            ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        if let Some((done, all)) = count {
            bar.set_length(all);
            bar.set_position(done);
        }
        bar.set_message(stage);
    }
}
