//! When two names are one, and what a producer may call a role.

use setwright_critic::{Role, role_in};
use setwright_set::Refusal;
use unicode_normalization::UnicodeNormalization;

/// What builds of one plug-in add to its name.
const BUILD_SUFFIXES: [&str; 7] = ["x64", "x86", "64bit", "32bit", "vst2", "vst3", "vst"];
pub(crate) const MAIN: &str = "main";
pub(crate) const RETURN: &str = "return";
const ROLES: [Role; 6] =
    [Role::Drums, Role::Bass, Role::Harmony, Role::Melody, Role::Voice, Role::Effects];

/// Equal for `Serum`, `serum_x64` and `Serum (VST3)`, and not for `Serum 2` or `SerumFX`.
pub fn name_key(name: &str) -> String {
    let is_kept =
        |letter: &char| letter.is_alphanumeric() || !letter.is_ascii() && !letter.is_whitespace();
    let key: String = name.nfc().flat_map(char::to_lowercase).filter(is_kept).collect();
    let bare = BUILD_SUFFIXES
        .iter()
        .find_map(|suffix| key.strip_suffix(suffix))
        .filter(|bare| !bare.is_empty());
    bare.map_or(key.clone(), str::to_owned)
}

pub fn roles() -> impl Iterator<Item = &'static str> {
    ROLES.map(Role::word).into_iter().chain([MAIN, RETURN])
}

/// The word under which the archive keeps a role.
pub fn role_named(text: &str) -> Result<&'static str, Refusal> {
    let plain = text.trim().to_lowercase();
    let plain = if plain == "master" { MAIN } else { &plain };
    let known = roles().find(|word| *word == plain || plain.strip_suffix('s') == Some(word));
    known.or(role_in(text).map(Role::word)).ok_or_else(|| {
        Refusal::invalid(format!("{} is not a role", setwright_music::quote(text)))
            .then(format!("Choose from: {}.", roles().collect::<Vec<_>>().join(", ")))
    })
}
