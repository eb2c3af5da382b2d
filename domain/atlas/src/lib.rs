//! What there is to load, and what it is good for: a library of folders and its search, entries
//! for Live's own devices, guides with recipes, and the layout of a kit.

pub mod devices;
pub mod guides;
pub mod kit;
mod library;
pub mod locator;
pub mod recipes;
mod search;
mod sounds;
mod terms;
pub mod vocabulary;

pub use library::{Folder, Item, Library, Listing, Shape};
pub use search::{Index, Match, Query};
pub use sounds::{Catalogue, Listed, file_kind, is_live_document, stem};
pub use terms::{composed, folded, terms};

/// Marks entries, guides and recipes wherever they are shown.
pub const PROVENANCE: &str = "model-written; settings are starting points, not checked by ear";
