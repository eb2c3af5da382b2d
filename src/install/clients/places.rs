//! Where each MCP client keeps its config. The layouts of macOS and of Windows are both looked for
//! everywhere, from the environment alone.

use std::path::PathBuf;

use crate::install::folders::{subfolders, under};

pub const CLAUDE_CODE: &str = "Claude Code";

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Common,
    VsCode,
    OpenCode,
    Codex,
}

pub struct Place {
    pub client: &'static str,
    pub file: PathBuf,
    pub shape: Shape,
}

/// A client is there if its folder is, even before it has a config.
pub fn found() -> Vec<Place> {
    let at_home = |rest: &str| {
        [under("HOME", rest), under("USERPROFILE", rest)].into_iter().flatten().collect::<Vec<_>>()
    };
    let in_app_data = |rest: &str| {
        let roaming =
            under("APPDATA", rest).or(under("USERPROFILE", &format!("AppData/Roaming/{rest}")));
        [under("HOME", &format!("Library/Application Support/{rest}")), roaming]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
    };
    let mut places: Vec<Place> = Vec::new();
    let mut add = |client, shape, folders: Vec<PathBuf>, names: &[&str]| {
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            let file = names
                .iter()
                .map(|name| folder.join(name))
                .find(|it| it.exists())
                .unwrap_or(folder.join(names[0]));
            if places.iter().all(|place| place.file != file) {
                places.push(Place { client, file, shape });
            }
        }
    };
    let with = |folders: Vec<PathBuf>, signs: &[&str]| -> Vec<PathBuf> {
        folders
            .into_iter()
            .filter(|folder| signs.iter().any(|sign| folder.join(sign).exists()))
            .collect()
    };

    let packages =
        under("LOCALAPPDATA", "Packages").or(under("USERPROFILE", "AppData/Local/Packages"));
    let from_the_store = packages.iter().flat_map(|it| subfolders(it));
    let from_the_store = from_the_store.filter(|it| {
        it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("Claude_"))
    });
    let desktop = from_the_store
        .map(|it| it.join("LocalCache").join("Roaming").join("Claude"))
        .chain(in_app_data("Claude"));
    add("Claude Desktop", Shape::Common, desktop.collect(), &["claude_desktop_config.json"]);
    add(
        CLAUDE_CODE,
        Shape::Common,
        with(at_home(""), &[".claude.json", ".claude"]),
        &[".claude.json"],
    );
    add("Cursor", Shape::Common, at_home(".cursor"), &["mcp.json"]);
    let code = [in_app_data("Code/User"), at_home(".config/Code/User")].concat();
    let profiles =
        with(code.iter().flat_map(|it| subfolders(&it.join("profiles"))).collect(), &["mcp.json"]);
    add("VS Code", Shape::VsCode, [code, profiles].concat(), &["mcp.json"]);
    add(
        "Codex",
        Shape::Codex,
        under("CODEX_HOME", "").map_or(at_home(".codex"), |it| vec![it]),
        &["config.toml"],
    );
    // Antigravity has its folders inside Gemini's, and ignores its older config.
    let antigravity = with(at_home(".gemini"), &["config", "antigravity"]);
    let gemini = at_home(".gemini")
        .into_iter()
        .filter(|it| !antigravity.contains(it) || it.join("settings.json").exists());
    add("Gemini CLI", Shape::Common, gemini.collect(), &["settings.json"]);
    let config = ["config", "mcp_config.json"].join(std::path::MAIN_SEPARATOR_STR);
    add("Antigravity", Shape::Common, antigravity, &[&config]);
    add(
        "OpenCode",
        Shape::OpenCode,
        at_home(".config/opencode"),
        &["opencode.json", "opencode.jsonc"],
    );
    add(
        "LM Studio",
        Shape::Common,
        [at_home(".lmstudio"), at_home(".cache/lm-studio")].concat(),
        &["mcp.json"],
    );
    add("Windsurf", Shape::Common, at_home(".codeium/windsurf"), &["mcp_config.json"]);
    places
}
