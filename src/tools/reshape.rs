//! `reshape_notes`.

use schemars::JsonSchema;
use serde::Deserialize;
use setwright_actors::Edge;
use setwright_music::reshape::Options;
use setwright_plan::Request;
use setwright_set::Refusal;

use super::writes::{Commit, Requests, given, writing_tool};

#[derive(Deserialize, JsonSchema)]
pub struct ReshapeNotes {
    /// A MIDI clip: "Bass/scene 2", "Bass/bar 33", or "selected" (only its selected notes, if some are).
    target: String,
    /// Which notes: "hats", "C1, D1", "C2-B3", "above C4"; default all.
    pitch: Option<String>,
    /// The clip's own bars, as "bars 3-4"; default all.
    range: Option<String>,
    /// "-5", "1 octave", "2 steps".
    transpose: Option<String>,
    /// Fit to "song" or "D Dorian".
    scale: Option<String>,
    /// A grid: "1/16", "1/8t", or with a strength "1/16 50%".
    quantize: Option<String>,
    /// "0%" to "100%" (67% is triplets), "40% 1/8". Replaces any earlier swing.
    swing: Option<String>,
    /// "40%", "30% timing", "10 ms".
    humanize: Option<String>,
    seed: Option<u64>,
    legato: Option<bool>,
    /// "90", "+10", "80%", "ramp 40 to 120", "accent 1/4 +20", "range -20".
    velocity: Option<String>,
    /// "70%".
    chance: Option<String>,
    reverse: Option<bool>,
    /// "true", or a pitch to turn around.
    invert: Option<String>,
    /// A factor: "2" is twice as long.
    stretch: Option<String>,
    #[serde(flatten)]
    commit: Commit,
}

writing_tool!(
    ReshapeNotes,
    "reshape_notes",
    MayDestroy,
    "Change a clip's notes in place, so that expression survives: transpose, quantize, swing, humanize and more."
);

impl Requests for ReshapeNotes {
    async fn requests(&self, _: &Edge) -> Result<Vec<Request>, Refusal> {
        let options = Box::new(Options {
            transpose: given(&self.transpose),
            scale: given(&self.scale),
            quantize: given(&self.quantize),
            swing: given(&self.swing),
            humanize: given(&self.humanize),
            seed: self.seed,
            legato: self.legato == Some(true),
            velocity: given(&self.velocity),
            chance: given(&self.chance),
            reverse: self.reverse == Some(true),
            invert: given(&self.invert),
            stretch: given(&self.stretch),
        });
        Ok(vec![Request::Reshape {
            target: self.target.clone(),
            pitch: given(&self.pitch),
            range: given(&self.range),
            options,
        }])
    }
}
