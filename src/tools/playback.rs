//! `control_playback`.

use schemars::JsonSchema;
use serde::Deserialize;
use setwright_actors::writer::{Action, Control, Source};
use setwright_plan::{Request, Transport};
use setwright_set::Refusal;

use super::writes::{Commit, given, interrupted, write};
use super::{Access, Answer, Arguments, Context};

#[derive(Deserialize, JsonSchema)]
pub struct ControlPlayback {
    action: Verb,
    /// play, locate: "bar 33" or a locator. launch: "scene 2" or "Bass/scene 2". record: a bar or an empty slot. stop_clips: a track, default all. select: a track, scene, clip or device. show: session, arrangement, clip, devices or browser.
    target: Option<String>,
    /// For loop, as "bars 25-32".
    range: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Play,
    Continue,
    Stop,
    Locate,
    Loop,
    LoopOff,
    Launch,
    StopClips,
    BackToArrangement,
    ReEnableAutomation,
    Select,
    Show,
    Record,
    StopRecording,
    CaptureMidi,
    Tap,
    Undo,
    Redo,
}

impl Arguments for ControlPlayback {
    const NAME: &'static str = "control_playback";
    const DESCRIPTION: &'static str = "The transport, Session launches and the view. Acts at once; record and Live's own undo and redo need confirmation.";
    const ACCESS: Access = Access::MayDestroy;

    async fn run(self, context: &Context) -> Result<Answer, Refusal> {
        let (target, range) = (given(&self.target), given(&self.range));
        let journaled = async |action| {
            if range.is_some() || (target.is_some() && action != Transport::Record) {
                return Err(Refusal::invalid(
                    "this action takes no `range`, and only record a `target`",
                ));
            }
            let source =
                Source::Steps(vec![vec![Request::Transport { action, target: target.clone() }]]);
            write::<Self>(
                context,
                source,
                &Commit { apply: Some(true), key: None, ..Commit::default() },
            )
            .await
        };
        let action = match self.action {
            Verb::Record => return journaled(Transport::Record).await,
            Verb::CaptureMidi => return journaled(Transport::CaptureMidi).await,
            Verb::Tap => return journaled(Transport::Tap).await,
            Verb::Undo => return journaled(Transport::Undo).await,
            Verb::Redo => return journaled(Transport::Redo).await,
            Verb::StopRecording => Action::StopRecording,
            Verb::ReEnableAutomation => Action::ReEnableAutomation,
            Verb::Show => Action::Show,
            Verb::Play => Action::Play,
            Verb::Continue => Action::Continue,
            Verb::Stop => Action::Stop,
            Verb::Locate => Action::Locate,
            Verb::Loop => Action::Loop,
            Verb::LoopOff => Action::LoopOff,
            Verb::Launch => Action::Launch,
            Verb::StopClips => Action::StopClips,
            Verb::BackToArrangement => Action::BackToArrangement,
            Verb::Select => Action::Select,
        };
        let takes_target = matches!(
            action,
            Action::Play
                | Action::Locate
                | Action::Launch
                | Action::StopClips
                | Action::Select
                | Action::Show
        );
        if (target.is_some() && !takes_target) || (range.is_some() && action != Action::Loop) {
            let unused = if range.is_some() && action != Action::Loop { "range" } else { "target" };
            return Err(Refusal::invalid(format!("this action takes no `{unused}`")).then(
                "`range` is for loop; `target` is for play, locate, launch, record, stop_clips, select and show.",
            ));
        }
        Ok(context
            .edge
            .write(Control { action, target, range })
            .await
            .unwrap_or_else(|error| interrupted(error, true))
            .into())
    }
}
