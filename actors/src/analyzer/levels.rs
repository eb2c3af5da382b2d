//! The peaks of the newest listen, for the moves that set levels.

use serde::Serialize;
use setwright_critic::moves::Levels;
use setwright_set::Refusal;

use super::{Analysis, Bench, files};
use crate::takes::{Strip, Takes};

#[derive(Serialize)]
pub struct LatestLevels {
    /// A listen to another set does not count.
    pub run: String,
}

impl Analysis for LatestLevels {
    const NAME: &'static str = "latest_levels";
    /// With the mix that they were heard through.
    type Answer = Option<(Levels, Vec<Strip>)>;

    fn run(self, bench: &Bench) -> Result<Self::Answer, Refusal> {
        let newest = Takes::new(&bench.home).newest_first().next();
        let Some(listen) = newest.filter(|listen| listen.state.run == self.run) else {
            return Ok(None);
        };
        let peak = |take: &crate::takes::Take| {
            Some((
                take.target.clone(),
                files::measure(bench, &take.file, "measuring").ok()?.true_peak_dbtp?,
            ))
        };
        let peaks = listen.takes.iter().filter_map(peak).collect();
        bench.check()?;
        let levels = Levels {
            heard: listen.heard.clone(),
            data_source: listen.data_source().to_owned(),
            peaks,
        };
        Ok(Some((levels, listen.state.mixer)))
    }
}
