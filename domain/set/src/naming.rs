//! The names that Live adds to by itself: a leading `#` becomes the track's number, and a return
//! gains its letter. Keeping the typed form apart stops a renumbering from looking like an edit.

use crate::{Set, TrackKind, Value, property};

impl Set {
    /// Works out each track's `name` property from the name that Live shows.
    pub fn derive_typed_names(&mut self) {
        for (index, prefix) in self.name_prefixes().into_iter().enumerate() {
            let track = &mut self.tracks[index];
            let typed = match (track.kind, track.name.strip_prefix(&format!("{prefix}-"))) {
                (TrackKind::Return, Some(rest)) => rest.to_owned(),
                (kind, Some(rest)) if kind.is_numbered() => format!("#-{rest}"),
                _ => track.name.clone(),
            };
            track.props.set(property::NAME, Value::Text(typed));
        }
    }

    /// Works out the names that Live will show, after tracks were added, removed or renamed.
    pub fn derive_shown_names(&mut self) {
        for (index, prefix) in self.name_prefixes().into_iter().enumerate() {
            let track = &mut self.tracks[index];
            let Some(typed) = track.props.text(property::NAME) else { continue };
            let rest = typed.trim_start_matches('#');
            let width = typed.len() - rest.len();
            track.name = match track.kind {
                TrackKind::Return => format!("{prefix}-{typed}"),
                kind if kind.is_numbered() && width > 0 => {
                    // `format!` panics at a width above 65,535.
                    "0".repeat(width.saturating_sub(prefix.len())) + &prefix + rest
                }
                _ => typed.to_owned(),
            };
        }
        self.takes.iter_mut().for_each(|take| take.name = take.props.name().to_owned());
    }

    fn name_prefixes(&self) -> Vec<String> {
        let numbered = self.numbered_tracks().count();
        let prefix = |index: usize| match index.checked_sub(numbered) {
            Some(index) => return_letter(index).to_string(),
            None => (index + 1).to_string(),
        };
        (0..self.tracks.len()).map(prefix).collect()
    }
}

/// The letter of the return at this position, from 0. Live has at most twelve.
pub fn return_letter(index: usize) -> char {
    char::from(b'A' + index.min(25) as u8)
}
