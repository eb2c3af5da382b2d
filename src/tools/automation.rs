//! `write_automation`.

use schemars::JsonSchema;
use serde::Deserialize;
use setwright_actors::Edge;
use setwright_plan::{Drawing, Request};
use setwright_set::Refusal;

use super::writes::{Commit, Requests, given, writing_tool};

#[derive(Deserialize, JsonSchema)]
pub struct WriteAutomation {
    /// A Session clip ("Pad/scene 2") for its envelope; a track or an Arrangement clip for the track's lane.
    target: String,
    /// "volume", "pan", "send A", "Auto Filter/Frequency". A recipe finds its own.
    parameter: Option<String>,
    /// "bars 25-32"; default the clip.
    range: Option<String>,
    /// "1|1 200 Hz; 3|1 8 kHz via s_curve", or "none" to clear.
    points: Option<String>,
    /// linear (default), exponential, s_curve, sine, square and 11 more: see read_guide "automation".
    curve: Option<String>,
    /// filter_sweep_up, dub_throw (on the range's last beat), fade_in, fade_out, sidechain_pump, build_rise and 9 more.
    recipe: Option<String>,
    /// With its unit; default the current value, or the recipe's own.
    from: Option<String>,
    to: Option<String>,
    /// The length of a cycle, as "1/8".
    rate: Option<String>,
    /// For sidechain_pump, the kick's track or pad; default found by name.
    source: Option<String>,
    seed: Option<u64>,
    #[serde(flatten)]
    commit: Commit,
}

writing_tool!(
    WriteAutomation,
    "write_automation",
    MayDestroy,
    "Draw a parameter over time in display units, from points, a curve or a recipe. A lane (Live 12.4.6, stopped) needs confirmation."
);

impl Requests for WriteAutomation {
    async fn requests(&self, _: &Edge) -> Result<Vec<Request>, Refusal> {
        let [parameter, range, points, curve, recipe, from, to, rate, source] = [
            &self.parameter,
            &self.range,
            &self.points,
            &self.curve,
            &self.recipe,
            &self.from,
            &self.to,
            &self.rate,
            &self.source,
        ]
        .map(given);
        Ok(vec![Request::Draw(Box::new(Drawing {
            target: self.target.clone(),
            parameter,
            range,
            points,
            curve,
            recipe,
            from,
            to,
            rate,
            source,
            seed: self.seed,
        }))])
    }
}
