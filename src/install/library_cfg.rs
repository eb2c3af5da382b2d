//! Reads the User Library's place from Live's `Library.cfg`:
//!
//! ```xml
//! <Ableton><ContentLibrary><UserLibrary><LibraryProject Id="0">
//!     <ProjectName Value="User Library" />
//!     <ProjectPath Value="/Users/you/Music/Ableton" />
//! ```

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

pub const NAME: &str = "Library.cfg";
const DEFAULT_LIBRARY_NAME: &str = "User Library";
const MAX_BYTES: u64 = 16 << 20;

#[derive(Default)]
struct Project {
    path: String,
    name: String,
}

/// Nothing if the file is sound and names none. An error gives the cause.
pub fn user_library(file: &Path) -> Result<Option<PathBuf>, String> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    let Project { path, name } = project(&decode(&bytes))?;
    if path.trim().is_empty() {
        return Ok(None);
    }
    // Only here does a wrong encoding matter.
    if path.contains(char::REPLACEMENT_CHARACTER) || name.contains(char::REPLACEMENT_CHARACTER) {
        return Err(format!("the User Library's path, {path}, is not in UTF-8"));
    }
    let parent = PathBuf::from(path);
    if !parent.is_absolute() {
        return Err(format!("{} is not a full path on this system", parent.display()));
    }
    let inside = parent.join(if name.is_empty() { DEFAULT_LIBRARY_NAME } else { &name });
    let names_the_library_itself = !inside.is_dir() && (name.is_empty() || parent.ends_with(&name));
    Ok(Some(if names_the_library_itself { parent } else { inside }))
}

/// Stops at the end of `UserLibrary`, so that damage further on does no harm.
fn project(text: &str) -> Result<Project, String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    let mut project = Project::default();
    let (mut depth, mut is_inside) = (0_usize, false);
    loop {
        let event = reader.read_event();
        let position = reader.buffer_position() as usize;
        let at_line = |cause: String| {
            let line = text.bytes().take(position).filter(|byte| *byte == b'\n').count() + 1;
            format!("line {line}: {cause}")
        };
        let event = event.map_err(|error| at_line(error.to_string()))?;
        if let Event::Start(element) | Event::Empty(element) = &event {
            match element.name().into_inner() {
                name if depth == 0 && name != "Ableton" && name != "UserLibrary" => {
                    return Err(at_line("this is not one of Live's files".to_owned()));
                }
                "ProjectPath" if is_inside => project.path = value(element).map_err(at_line)?,
                "ProjectName" if is_inside => project.name = value(element).map_err(at_line)?,
                _ => {}
            }
        }
        match event {
            Event::Start(element) => {
                depth += 1;
                is_inside |= element.name().into_inner() == "UserLibrary";
            }
            Event::End(element) if depth == 1 || element.name().into_inner() == "UserLibrary" => {
                return Ok(project);
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Empty(_) if depth == 0 => return Ok(project),
            Event::Eof if depth == 0 => return Err("it holds no XML".to_owned()),
            Event::Eof => return Err(at_line("it is cut short".to_owned())),
            _ => {}
        }
    }
}

fn value(element: &BytesStart) -> Result<String, String> {
    let attribute = element.try_get_attribute("Value").map_err(|error| error.to_string())?;
    let Some(attribute) = attribute else { return Ok(String::new()) };
    // An `&` that starts no entity was typed by hand, and means itself.
    Ok(unescape(&attribute.value).map_or_else(|_| attribute.value.to_string(), String::from))
}

/// Live writes UTF-8; an editor on Windows may have saved UTF-16.
fn decode(bytes: &[u8]) -> String {
    setwright_music::decoded(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned())
}
