//! What the text given as a `sound` stands for, in this Live and on this disk.

use std::path::Path;

use serde_json::json;
use setwright_actors::Edge;
use setwright_actors::atlas::{HasNative, Locate, LookUp, probe};
use setwright_actors::live_bridge::Live;
use setwright_set::natives::Native;
use setwright_set::{Code, Kit, Loadable, Refusal, Sound, SoundKind, Version};

use super::chain;
use crate::kits;

pub async fn resolve(
    edge: &Edge,
    text: &str,
    set_file: Option<String>,
) -> Result<Loadable, Refusal> {
    if let Some(name) = text.trim().strip_prefix(chain::PREFIX) {
        return chain::fetch(edge, name, set_file).await.map(Loadable::Chain);
    }
    if set_file.is_some() {
        let unwritten = || {
            Refusal::unsupported("a saved set takes only copies of devices that Live wrote: one of its own by name, or a chain")
                .then("For a plug-in or a rack use copy_objects or a `sound` like chain:PROJECT#TRACK; for anything else open the set in Live.")
        };
        return Native::named(text.trim())
            .map(|native| Loadable::One(native.into()))
            .ok_or_else(unwritten);
    }
    let version = Live(edge).identify().await?.live;
    let paths: Vec<String> = text
        .lines()
        .map(|line| line.trim().trim_matches(['"', '\u{feff}']).to_owned())
        .filter(|line| !line.is_empty())
        .collect();
    let name = match &paths[..] {
        [] => {
            return Err(Refusal::invalid("`sound` is empty")
                .then("Give a device's name, a hit of find_sounds, or a path."));
        }
        [name] if !Path::new(name).is_absolute() => name,
        _ => return from_disk(edge, paths, version).await,
    };
    let Some(native) = Native::named(name) else {
        return Ok(Loadable::One(edge.atlas(LookUp(name.clone())).await?));
    };
    // One that this version lacks is refused when the plan is made.
    if let Some(present) = native.in_version(version)
        && !edge.atlas(HasNative(present.kind, present.name)).await?
    {
        let editions = if present.editions.is_empty() {
            String::new()
        } else {
            format!(" (editions: {})", present.editions)
        };
        return Err(Refusal::unsupported(format!(
            "this edition of Live does not have {}{editions}; Suite has every device",
            present.name
        ))
        .then("find_sounds lists what it has."));
    }
    Ok(Loadable::One(native.into()))
}

/// For an audio clip, which Live makes from a path on every version that can make one.
pub async fn audio_file(edge: &Edge, text: &str) -> Result<Sound, Refusal> {
    if Path::new(text).is_absolute() {
        probed(edge, text).await
    } else {
        edge.atlas(LookUp(text.to_owned())).await
    }
}

async fn from_disk(edge: &Edge, paths: Vec<String>, version: Version) -> Result<Loadable, Refusal> {
    let first = paths[0].clone();
    edge.progress("reading the files");
    let kit = edge
        .input(json!({"kit": paths}), move || {
            (paths.len() > 1 || Path::new(&paths[0]).is_dir()).then(|| kits::from_files(&paths))
        })
        .await;
    if let Some(kit) = kit {
        return located(edge, kit?, version).await;
    }
    let mut sound = probed(edge, &first).await?;
    if sound.kind != SoundKind::Sample || version < Version::NEWEST_API {
        sound.browser = edge
            .atlas(Locate(sound.file.iter().cloned().collect()))
            .await?
            .pop()
            .unwrap_or_default();
    }
    if sound.kind == SoundKind::Preset
        && sound.browser.is_empty()
        && let Some(kit) =
            edge.input(json!({"preset": first}), move || kits::from_preset(Path::new(&first))).await
    {
        return located(edge, kit?, version).await;
    }
    Ok(Loadable::One(sound))
}

async fn probed(edge: &Edge, path: &str) -> Result<Sound, Refusal> {
    let file = path.to_owned();
    edge.input(json!({"sound": path}), move || {
        let code = if Path::new(&file).exists() { Code::InvalidArgument } else { Code::NotFound };
        probe::sound(Path::new(&file)).map_err(|why| {
            Refusal::new(code, format!("{file} cannot be loaded: {why}"))
                .then("Check the path, or choose another with find_sounds.")
        })
    })
    .await
}

/// An older Live takes a sample only from its browser.
async fn located(edge: &Edge, mut kit: Kit, version: Version) -> Result<Loadable, Refusal> {
    if version < Version::NEWEST_API {
        let places = edge
            .atlas(Locate(
                kit.pads.iter().map(|pad| pad.sample.file.clone().unwrap_or_default()).collect(),
            ))
            .await?;
        kit.pads.iter_mut().zip(places).for_each(|(pad, place)| pad.sample.browser = place);
    }
    Ok(Loadable::Kit(kit))
}
