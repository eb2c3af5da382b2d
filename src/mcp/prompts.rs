//! The prompts that a client offers to the producer.

use rmcp::model::{Prompt, PromptArgument, PromptMessage, Role};

struct Flow {
    name: &'static str,
    description: &'static str,
    /// Its one argument, and what that is.
    argument: (&'static str, &'static str),
    steps: &'static str,
}

const FLOWS: [Flow; 4] = [
    Flow {
        name: "targeted_fix",
        description: "Change one thing, and keep it only if it measures better.",
        argument: ("request", "What should be different, as \"punchier drums\""),
        steps: "Call critique_set with my words as `request`. Take its first move to apply_plan with `apply`, and a `target` or `range` if I named one. \
It plays the music twice. Tell me the predicted and the measured change, and the id that takes it back. If it had nothing to do or was reverted, say so, and do not force it.",
    },
    Flow {
        name: "open_search",
        description: "Hear up to three unlike ideas, and choose one.",
        argument: ("request", "The direction, if there is one"),
        steps: "Call critique_set with my words as `request`, and tell me if I seem stuck. Then call run_experiment with action run and `wonder`: surgeon for small corrections, sculptor to reshape, alchemist to be surprised. \
Describe each branch by what was measured. Use switch to let me hear each. Commit the one that I choose, or discard them all.",
    },
    Flow {
        name: "finish_loop",
        description: "Turn a loop into an arranged song.",
        argument: ("request", "The style and length, as \"house, five minutes\""),
        steps: "Preview arrange_song with the style and minutes, and show me the form. Once I agree, apply its plan. \
Then call critique_set with no focus and with the focus arrangement, and offer me the plans for what they find, one at a time.",
    },
    Flow {
        name: "mix_check",
        description: "Listen to the mix, and say what measures wrong.",
        argument: ("reference", "The path of a record to compare with, or a profile's name"),
        steps: "Call listen with targets [\"all\"] on the fullest eight bars, which read_set shows. Then call critique_set with the focus mix, and my reference if I gave one. \
Give me each finding with its track, Hz and dB, and what was not checked. Apply only the plans that I agree to: each is listened to again, and reverted unless it helped.",
    },
];

pub fn list() -> Vec<Prompt> {
    let prompt = |flow: &Flow| {
        let argument = PromptArgument::new(flow.argument.0)
            .with_description(flow.argument.1)
            .with_required(false);
        Prompt::new(flow.name, Some(flow.description), Some(vec![argument]))
    };
    FLOWS.iter().map(prompt).collect()
}

pub fn get(name: &str, given: impl Fn(&str) -> Option<String>) -> Option<PromptMessage> {
    let flow = FLOWS.iter().find(|flow| flow.name == name)?;
    let own = given(flow.argument.0).filter(|text| !text.trim().is_empty());
    let own = own.map_or(String::new(), |text| format!("\n\nMy {}: {text}", flow.argument.0));
    Some(PromptMessage::new_text(
        Role::User,
        format!("In my Live set: {} {}{own}", flow.description, flow.steps),
    ))
}
