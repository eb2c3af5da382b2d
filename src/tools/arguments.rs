//! Schemas that every client accepts, and lenient reading of what clients then send.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use setwright_set::{Code, Refusal};

use super::Tool;

pub const MAX_ITEMS: usize = 2000;

/// Names from the interface that this release refuses, with what to do instead.
const NOT_OFFERED: &[(&str, &str)] =
    &[("set_file", "This tool does not work on a saved set: open the set in Live.")];

/// Everything inline, one type a field, and none of the keywords that some client rejects.
pub fn schema<A: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .with_transform(RecursiveTransform(simplify))
        .into_generator()
        .into_root_schema_for::<A>();
    schema.remove("description");
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema.to_value()
}

fn simplify(schema: &mut Schema) {
    for keyword in ["$schema", "title", "format", "default", "minimum", "additionalProperties"] {
        schema.remove(keyword);
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        let kind = types.iter().find(|kind| *kind != "null").cloned().unwrap_or_default();
        schema.insert("type".to_owned(), kind);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

pub fn parse<A: JsonSchema + DeserializeOwned>(arguments: Value) -> Result<A, Refusal> {
    serde_json::from_value(conform(arguments, &schema::<A>(), "")?)
        .map_err(|error| Refusal::invalid(error.to_string()))
}

/// The arguments in their declared types, without nulls.
pub fn checked(tool: &Tool, arguments: Value) -> Result<Value, Refusal> {
    conform(arguments, &(tool.schema)(), "")
}

/// The engine does not share its clients' working folders.
pub fn with_absolute_paths(mut arguments: Value) -> Value {
    for (key, value) in arguments.as_object_mut().into_iter().flatten() {
        *value = match (key.as_str(), value.take()) {
            ("set_file" | "compare" | "folder", Value::String(paths)) => json!(
                paths
                    .lines()
                    .filter(|path| !path.trim().is_empty())
                    .map(|path| absolute(path, true))
                    .collect::<Vec<_>>()
                    .join("\n")
            ),
            // These may be names as well, which are left alone.
            ("sound" | "file" | "reference" | "like", Value::String(paths)) => json!(
                paths.lines().map(|path| absolute(path, false)).collect::<Vec<_>>().join("\n")
            ),
            ("items" | "steps" | "branches", Value::Array(items)) => {
                items.into_iter().map(with_absolute_paths).collect()
            }
            ("arguments", Value::String(text)) => json!(
                serde_json::from_str(&text)
                    .map_or(text, |inner| with_absolute_paths(inner).to_string())
            ),
            (_, other) => other,
        };
    }
    arguments
}

fn absolute(path: &str, is_surely_a_path: bool) -> String {
    let from_home = path.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    let is_a_path = is_surely_a_path
        || (path.ends_with(".json") && !path.contains("://"))
        || (super::midi::is_named_as_one(path) && !path.contains("://"))
        || (path.contains(['/', '\\', '.']) && std::path::Path::new(path).exists());
    from_home
        .or_else(|| std::path::absolute(path).ok().filter(|_| is_a_path))
        .map_or(path.to_owned(), |path| path.to_string_lossy().into_owned())
}

/// Converts by the declared type alone, so a track called `808` or `[A]` stays a name.
fn conform(value: Value, schema: &Value, place: &str) -> Result<Value, Refusal> {
    let name = if place.is_empty() { "the arguments".to_owned() } else { format!("`{place}`") };
    let wrong = |wanted: &str, value: &Value| {
        Refusal::invalid(format!(
            "{name} must be {wanted}, not {}",
            setwright_music::quote(&value.to_string())
        ))
    };
    let decoded = |value: &Value| {
        value.as_str().and_then(|text| {
            serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok()
        })
    };
    match schema["type"].as_str().unwrap_or_default() {
        "object" => match decoded(&value).unwrap_or(value) {
            Value::Object(fields) => conform_fields(fields, schema, place),
            Value::Null => conform_fields(Map::new(), schema, place),
            other => Err(wrong("a JSON object", &other)),
        },
        "array" => {
            let items = match decoded(&value).filter(Value::is_array).unwrap_or(value) {
                Value::Array(items) => items,
                single => vec![single],
            };
            match items.len() {
                0 => {
                    Err(Refusal::invalid(format!("{name} is empty"))
                        .then("Give at least one item."))
                }
                1..=MAX_ITEMS => items
                    .into_iter()
                    .enumerate()
                    .map(|(index, item)| {
                        conform(item, &schema["items"], &format!("{place}[{index}]"))
                    })
                    .collect(),
                count => Err(Refusal::new(
                    Code::TooLarge,
                    format!("{name} has {count} items, and the limit is {MAX_ITEMS}"),
                )
                .then("Split the call.")),
            }
        }
        "boolean" => match &value {
            Value::Bool(_) => Ok(value),
            Value::String(text) => text
                .trim()
                .to_lowercase()
                .parse()
                .map(Value::Bool)
                .map_err(|_| wrong("true or false", &value)),
            _ => Err(wrong("true or false", &value)),
        },
        "number" => decoded(&value)
            .or(Some(value.clone()))
            .filter(Value::is_number)
            .ok_or_else(|| wrong("a number", &value)),
        "integer" => {
            let number = decoded(&value)
                .unwrap_or(value.clone())
                .as_f64()
                .filter(|number| number.fract() == 0.0 && *number >= 0.0);
            number.map(|number| json!(number as u64)).ok_or_else(|| wrong("a whole number", &value))
        }
        _ => match value {
            Value::String(text) => choice(text, schema, &name),
            Value::Number(_) | Value::Bool(_) => choice(value.to_string(), schema, &name),
            // A step's arguments are declared as JSON text, since an open object breaks clients.
            Value::Object(_) | Value::Array(_)
                if place.ends_with("arguments") || ["value", "brief"].contains(&place) =>
            {
                Ok(Value::String(value.to_string()))
            }
            Value::Array(items)
                if ["sound", "change", "points", "folder"].contains(&place)
                    && items.iter().all(Value::is_string) =>
            {
                Ok(json!(
                    items
                        .iter()
                        .filter_map(Value::as_str)
                        .collect::<Vec<_>>()
                        .join(if place == "change" { ", " } else { "\n" })
                ))
            }
            other => Err(wrong("text", &other)),
        },
    }
}

fn conform_fields(
    fields: Map<String, Value>,
    schema: &Value,
    place: &str,
) -> Result<Value, Refusal> {
    let path = |key: &str| if place.is_empty() { key.to_owned() } else { format!("{place}.{key}") };
    let known =
        || schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let mut conformed = Map::new();
    for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(field) = schema["properties"].get(&key) else {
            let unknown =
                Refusal::not_found(format!("there is no argument `{}`", path(&key)), &key, known());
            return Err(
                not_offered(&key).unwrap_or(Refusal { code: Code::InvalidArgument, ..unknown })
            );
        };
        conformed.insert(key.clone(), conform(value, field, &path(&key))?);
    }
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|key| !conformed.contains_key(*key)) {
        Some(key) => {
            let refusal = Refusal::invalid(format!("the argument `{}` is missing", path(key)));
            Err(Refusal {
                next_step: schema["properties"][key]["description"]
                    .as_str()
                    .map(|text| format!("{key}: {text}")),
                ..refusal
            })
        }
        None => Ok(Value::Object(conformed)),
    }
}

fn choice(text: String, schema: &Value, name: &str) -> Result<Value, Refusal> {
    let Some(choices) = schema["enum"].as_array() else { return Ok(Value::String(text)) };
    let wanted = text.trim().to_lowercase().replace([' ', '-'], "_");
    if choices.iter().any(|choice| *choice == *wanted) {
        return Ok(Value::String(wanted));
    }
    let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
    let unknown = Refusal::invalid(format!("{name} cannot be {}", setwright_music::quote(&text)))
        .then(format!("Choose from: {}.", choices.join(", ")));
    Err(not_offered(&wanted).unwrap_or(unknown))
}

fn not_offered(name: &str) -> Option<Refusal> {
    let Some((_, instead)) = NOT_OFFERED.iter().find(|(known, _)| *known == name) else {
        return setwright_set::beyond_the_api(name);
    };
    Some(Refusal::unsupported(format!("`{name}` is not supported here")).then(*instead))
}
