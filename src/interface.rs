//! Holds the tables of tools, flags, properties and OSC addresses to what has been released.
//! `tests/test_compatibility.py` does the same for the fields of results.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use setwright_critic::moves::CHORES;
use setwright_critic::moves::heard::Named;
use setwright_set::property::{ALL, Access};

use crate::tools::TOOLS;

/// One promise to a line.
type Promises = BTreeSet<String>;

fn arguments(path: &str, schema: &Value, promises: &mut Promises) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        promises.insert(format!("argument {path} {}", field["type"].as_str().unwrap()));
        promises.extend(is_required.then(|| format!("required {path}")));
        let choices = field["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        promises.extend(choices.map(|choice| format!("choice {path} {choice}")));
        arguments(&path, &field["items"], promises);
    }
}

fn flags(path: &str, command: &clap::Command, promises: &mut Promises) {
    promises.insert(format!("command {path}"));
    let mut positions = 1..;
    for argument in command.get_arguments() {
        let name = argument
            .get_long()
            .map_or_else(|| format!("#{}", positions.next().unwrap()), |long| format!("--{long}"));
        let takes = if argument.get_action().takes_values() { "value" } else { "switch" };
        promises.insert(format!("flag {path}.{name} {takes}"));
        promises.extend(argument.is_required_set().then(|| format!("required {path}.{name}")));
    }
    for inner in command.get_subcommands().filter(|inner| !inner.is_hide_set()) {
        flags(&format!("{path}/{}", inner.get_name()), inner, promises);
    }
}

fn todays() -> Promises {
    let mut promises = Promises::new();
    for tool in TOOLS {
        promises.insert(format!("tool {}", tool.name));
        arguments(tool.name, &(tool.schema)(), &mut promises);
    }
    flags("setwright", &crate::cli::grammar(), &mut promises);
    for row in ALL.iter().filter(|row| row.access == Access::Write) {
        let owners = row.owners.iter().map(|owner| format!("{owner:?}").to_lowercase());
        promises.extend(owners.map(|owner| format!("property {owner}.{}", row.name)));
    }
    let moves = Named::all().map(|it| it.name).chain(CHORES.iter().map(|it| it.name));
    promises.extend(moves.map(|name| format!("move {name}")));
    promises.extend(crate::osc::directory::addresses().map(|address| format!("osc {address}")));
    promises
}

/// What a program that was written against `released` could no longer do.
fn breaks(released: &Promises, today: &Promises) -> Vec<String> {
    let gone = released.difference(today).filter(|line| !line.starts_with("required "));
    let is_of_a_released_call = |line: &&String| {
        let holder = line.strip_prefix("required ").and_then(|path| path.rsplit_once('.'));
        holder.is_some_and(|(holder, _)| {
            released.iter().any(|old| old.split(' ').nth(1) == Some(holder))
        })
    };
    let demanded = today.difference(released).filter(is_of_a_released_call);
    gone.map(|line| format!("gone: {line}"))
        .chain(demanded.map(|line| format!("newly {line}")))
        .collect()
}

#[test]
fn nothing_that_was_released_is_removed_or_changed() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/interface.txt");
    let text = std::fs::read_to_string(&path).unwrap();
    let (released, today) = (text.lines().map(str::to_owned).collect(), todays());
    assert_eq!(breaks(&released, &today), [""; 0]);
    if std::env::var_os("SETWRIGHT_WRITE_DOCS").is_some() {
        return std::fs::write(
            path,
            today.iter().map(|line| format!("{line}\n")).collect::<String>(),
        )
        .unwrap();
    }
    assert_eq!(released, today, "docs/compatibility.md says how to add to the snapshot");
}

#[test]
fn a_removal_a_new_type_and_a_new_demand_are_breaks_and_an_addition_is_not() {
    let promises = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let released =
        promises(&["tool a", "argument a.x string", "required a.x", "argument a.y string"]);
    let grown = ["tool a", "argument a.x string", "argument a.y string", "tool b", "required b.z"];
    assert_eq!(breaks(&released, &promises(&grown)), [""; 0]);
    assert_eq!(
        breaks(&released, &promises(&["tool a", "argument a.x number", "required a.z"])),
        ["gone: argument a.x string", "gone: argument a.y string", "newly required a.z"]
    );
}
