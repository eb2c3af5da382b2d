//! The file that pylive scans a set from. Its name and place are fixed: no message chooses them.

use std::io;
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use setwright_actors::live_bridge::surface::{Query, Way};

use super::questions::fields;

const FILE: &str = "abletonosc-song-structure.json";
const TRACK: [&str; 2] = ["name", "is_foldable"];
const CLIP: [&str; 2] = ["name", "length"];
const DEVICE: [&str; 3] = ["class_name", "type", "name"];
const PARAMETER: [&str; 5] = ["name", "value", "min", "max", "is_quantized"];

pub fn query() -> Query {
    let device = [fields("", &DEVICE), fields("parameters.*", &PARAMETER)];
    let track = [
        fields("", &TRACK),
        Way::of("group_track").query().position_among(&Way::of("tracks")),
        fields("clip_slots.*.clip", &CLIP),
        Way::of("devices.*").query().with("then", device),
    ];
    Way::of("tracks.*").query().with("then", track)
}

pub fn write(tracks: &Json) -> io::Result<()> {
    // On macOS each process has a temporary folder of its own.
    let folder =
        if cfg!(target_os = "macos") { PathBuf::from("/tmp") } else { std::env::temp_dir() };
    let file = tempfile::NamedTempFile::new_in(&folder)?;
    serde_json::to_writer(io::BufWriter::new(&file), &json!({"tracks": listed(tracks, track)}))?;
    file.persist(folder.join(FILE)).map(drop).map_err(|error| error.error)
}

fn track(index: usize, row: &Json) -> Json {
    let device = |_, row: &Json| {
        let parameters = listed(&row[1], |_, row| named(&PARAMETER, row, json!({})));
        named(&DEVICE, &row[0], json!({"parameters": parameters}))
    };
    let clips = listed(&row[2], |index, row| named(&CLIP, row, json!({"index": index})));
    let more = json!({"index": index, "group_track": row[1], "clips": clips, "devices": listed(&row[3], device)});
    named(&TRACK, &row[0], more)
}

fn listed(rows: &Json, each: impl Fn(usize, &Json) -> Json) -> Vec<Json> {
    let rows = rows.as_array().into_iter().flatten().enumerate();
    rows.filter(|(_, row)| !row.is_null()).map(|(index, row)| each(index, row)).collect()
}

fn named(names: &[&str], row: &Json, mut object: Json) -> Json {
    names.iter().enumerate().for_each(|(index, name)| object[name] = row[index].clone());
    object
}
