//! A rack's macro variations.

use setwright_music::counted;
use setwright_set::{Object, Refusal, Value, property};

use super::{Planned, Planner};
use crate::{Act, Call, Edit};

impl Planner<'_> {
    /// `store`, `randomize`, `delete 2`, or the number of one to recall.
    pub(super) fn variation(&mut self, rack: &Object, text: &str) -> Planned {
        let stored = self
            .draft
            .props_of(rack)
            .and_then(|props| props.number(property::VARIATIONS))
            .ok_or_else(|| Refusal::invalid("only a rack that is already loaded has variations"))?
            as i64;
        let typed = text.trim().to_lowercase();
        let (verb, number) = typed
            .split_at(typed.find(|letter: char| letter.is_ascii_digit()).unwrap_or(typed.len()));
        let invoke = |method: &str| Call::Invoke(rack.id.clone(), method.to_owned(), Vec::new());
        let counts = |count: i64| {
            Call::Await(rack.id.clone(), property::VARIATIONS.member.to_owned(), Value::Int(count))
        };
        let select = || match number.parse::<i64>() {
            Ok(number) if (1..=stored).contains(&number) => Ok(Call::Set(
                rack.id.clone(),
                "selected_variation_index".to_owned(),
                Value::Int(number - 1),
            )),
            _ => Err(Refusal::invalid(format!(
                "the rack has {}",
                counted(stored as usize, "variation")
            ))
            .then("Give store, randomize, a variation's number, or delete and its number.")),
        };
        let (what, calls, lost) = match verb.trim() {
            "store" => (
                "store a variation".to_owned(),
                vec![invoke("store_variation"), counts(stored + 1)],
                Some("the rack without it, which only deleting that variation does"),
            ),
            "randomize" => {
                ("randomize the macros".to_owned(), vec![invoke("randomize_macros")], None)
            }
            "delete" => (
                format!("delete variation {number}"),
                vec![select()?, invoke("delete_selected_variation"), counts(stored - 1)],
                Some("that variation: Live's API cannot read one"),
            ),
            _ => (
                format!("recall variation {number}"),
                vec![select()?, invoke("recall_selected_variation")],
                None,
            ),
        };
        lost.into_iter().for_each(|lost| {
            self.hazard(&rack.id, format!("its list of variations, to {what}"), lost)
        });
        self.push(Edit::Act(Act {
            on: rack.clone(),
            what,
            calls,
            is_wide: false,
            lost: lost.map(str::to_owned),
        }))
    }
}
