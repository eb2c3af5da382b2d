//! Each crate may use only those before it, and the domain crates know no actors, sockets or clocks.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

const ORDER: [&str; 16] = [
    "setwright-music",
    "setwright-theory",
    "setwright-set",
    "setwright-dsp",
    "setwright-picture",
    "setwright-als",
    "setwright-atlas",
    "setwright-plan",
    "setwright-critic",
    "setwright-archive",
    "setwright-compose",
    "setwright-memory",
    "setwright-tap",
    "setwright-journal",
    "setwright-actors",
    "setwright",
];
const DOMAIN_CRATES: usize = 12;

fn dependencies() -> Vec<(usize, Vec<String>)> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let described = |package: &Value| {
        let layer = ORDER
            .iter()
            .position(|name| package["name"] == *name)
            .expect("a new crate needs a place in the order");
        let shipped = package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|dependency| dependency["kind"].is_null());
        (layer, shipped.map(|dependency| dependency["name"].as_str().unwrap().to_owned()).collect())
    };
    metadata["packages"].as_array().unwrap().iter().map(described).collect()
}

#[test]
fn crates_use_only_the_layers_before_them() {
    let crates = dependencies();
    assert_eq!(crates.len(), ORDER.len());
    for (layer, names) in crates {
        for name in names {
            assert!(!ORDER[layer..].contains(&name.as_str()), "{} uses {name}", ORDER[layer]);
            let is_impure = ["actix", "tokio", "redb", "interprocess"].contains(&name.as_str());
            assert!(layer >= DOMAIN_CRATES || !is_impure, "{} uses {name}", ORDER[layer]);
            assert!(name != "rmcp" || ORDER[layer] == "setwright", "{} knows MCP", ORDER[layer]);
        }
    }
}

#[test]
fn the_domain_touches_no_files_sockets_or_clocks() {
    fn check(folder: &Path) -> usize {
        let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        entries
            .map(|path| {
                if path.is_dir() {
                    return check(&path);
                }
                let source = std::fs::read_to_string(&path).unwrap();
                for module in
                    ["std::fs", "std::net", "std::path", "std::time", "std::env", "std::process"]
                {
                    assert!(!source.contains(module), "{} uses {module}", path.display());
                }
                1
            })
            .sum()
    }
    let crates = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("domain")).unwrap();
    assert!(crates.map(|entry| check(&entry.unwrap().path().join("src"))).sum::<usize>() > 20);
}
