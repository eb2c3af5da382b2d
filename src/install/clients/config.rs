//! One client's config. Only Setwright's own keys are touched: comments, order, line endings and
//! whatever the producer added to the entry all stay.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value as Json;
use setwright_set::Refusal;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::places::{Place, Shape};
use crate::home::VARIABLE;
use crate::settings::{fault, read_text};

pub const NAME: &str = "setwright";
/// Claude Code keeps its history in the same file.
const MAX_BYTES: u64 = 64 << 20;
const BOM: &str = "\u{feff}";
const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    pub home: Option<String>,
}

impl Entry {
    pub fn of(program: &Path, home: Option<&Path>) -> Entry {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Entry { command: text(program), args: vec!["mcp".to_owned()], home: home.map(text) }
    }
}

pub struct Config {
    pub entry: Option<Entry>,
    file: PathBuf,
    shape: Shape,
    text: String,
    has_bom: bool,
}

impl Shape {
    /// Of the servers, and of an entry's environment.
    fn keys(self) -> (&'static str, &'static str) {
        match self {
            Shape::Common => ("mcpServers", "env"),
            Shape::VsCode => ("servers", "env"),
            Shape::OpenCode => ("mcp", "environment"),
            Shape::Codex => ("mcp_servers", "env"),
        }
    }
}

impl Config {
    pub fn read(Place { file, shape, .. }: &Place) -> Result<Config, Refusal> {
        let text = if file.exists() { read_text(file, MAX_BYTES)? } else { String::new() };
        // One in UTF-16, as PowerShell saves it, becomes the UTF-8 that its client expects.
        let has_bom = std::fs::read(file).is_ok_and(|bytes| bytes.starts_with(BOM.as_bytes()));
        let mut config = Config { entry: None, file: file.clone(), shape: *shape, text, has_bom };
        let (servers, environment) = shape.keys();
        let whole = config.parsed()?;
        let found = &whole[servers][NAME];
        let levels = [
            (&whole, ""),
            (&whole[servers], servers),
            (found, NAME),
            (&found[environment], environment),
        ];
        if let Some((_, key)) =
            levels.iter().find(|(value, _)| !value.is_object() && !value.is_null())
        {
            let what = if key.is_empty() { "the file".to_owned() } else { format!("`{key}`") };
            let offset = config.text.find(key).unwrap_or_default();
            return Err(fault(
                file,
                &config.text,
                offset,
                &format!("{what} should hold names and values"),
            ));
        }
        let words = |value: &Json| match value {
            Json::Array(words) => {
                words.iter().filter_map(Json::as_str).map(str::to_owned).collect()
            }
            word => Vec::from_iter(word.as_str().map(str::to_owned)),
        };
        let mut line = words(&found["command"]).into_iter().chain(words(&found["args"]));
        let home = found[environment][VARIABLE].as_str().map(str::to_owned);
        config.entry = found.is_object().then(|| Entry {
            command: line.next().unwrap_or_default(),
            args: line.collect(),
            home,
        });
        Ok(config)
    }

    fn parsed(&self) -> Result<Json, Refusal> {
        if self.shape != Shape::Codex {
            let (root, servers) = (self.json()?, self.shape.keys().0);
            let names = root.object_value().into_iter().flat_map(|it| it.properties());
            if names
                .filter_map(|it| it.name()?.decoded_value().ok())
                .filter(|it| it == servers)
                .count()
                > 1
            {
                let last = self.text.rfind(servers).map(|at| at..at);
                return Err(
                    self.fault(last, &format!("`{servers}` is there twice, and only one counts"))
                );
            }
            return Ok(root.to_serde_value().unwrap_or_default());
        }
        toml::from_str(&self.text).map_err(|error| self.fault(error.span(), error.message()))
    }

    fn json(&self) -> Result<CstRootNode, Refusal> {
        CstRootNode::parse(&self.text, &WITH_COMMENTS).map_err(|error| {
            fault(&self.file, &self.text, error.range().start, &error.kind().to_string())
        })
    }

    fn fault(&self, span: Option<std::ops::Range<usize>>, why: &str) -> Refusal {
        fault(&self.file, &self.text, span.unwrap_or_default().start, why)
    }

    /// The file's text with this entry, or with none.
    pub fn with(&self, entry: Option<&Entry>) -> Result<String, Refusal> {
        let text = if self.shape == Shape::Codex {
            self.toml_with(entry)?
        } else {
            self.json_with(entry)?
        };
        Ok(if self.has_bom { format!("{BOM}{text}") } else { text })
    }

    /// Whether nothing is in it but an empty list of servers.
    pub fn is_bare(&self, text: &str) -> bool {
        text.replace(self.shape.keys().0, "")
            .chars()
            .all(|it| it.is_whitespace() || "{}\":".contains(it))
    }

    fn json_with(&self, entry: Option<&Entry>) -> Result<String, Refusal> {
        let (root, (servers, environment)) = (self.json()?, self.shape.keys());
        let servers = root.object_value_or_set().object_value_or_set(servers);
        let Some(Entry { command, args, home }) = entry else {
            servers.get(NAME).into_iter().for_each(|ours| ours.remove());
            return Ok(root.to_string());
        };
        let put = |object: &CstObject, key: &str, value: CstInputValue| match object.get(key) {
            Some(present) => present.set_value(value),
            None => drop(object.append(key, value)),
        };
        let text = |text: &str| CstInputValue::String(text.to_owned());
        let ours = servers.object_value_or_set(NAME);
        let args = args.iter().map(|it| text(it));
        if self.shape == Shape::OpenCode {
            put(&ours, "type", text("local"));
            put(
                &ours,
                "command",
                CstInputValue::Array([text(command)].into_iter().chain(args).collect()),
            );
            ours.get("enabled")
                .is_none()
                .then(|| ours.append("enabled", CstInputValue::Bool(true)));
        } else {
            (self.shape == Shape::VsCode).then(|| put(&ours, "type", text("stdio")));
            put(&ours, "command", text(command));
            put(&ours, "args", CstInputValue::Array(args.collect()));
        }
        match home {
            Some(home) => put(&ours.object_value_or_set(environment), VARIABLE, text(home)),
            None => ours
                .object_value(environment)
                .and_then(|it| it.get(VARIABLE))
                .into_iter()
                .for_each(|it| it.remove()),
        }
        Ok(root.to_string())
    }

    fn toml_with(&self, entry: Option<&Entry>) -> Result<String, Refusal> {
        fn inside<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
            let mut new = Table::new();
            new.set_implicit(true);
            if !table.contains_key(key) {
                table.insert(key, Item::Table(new));
            }
            table.get_mut(key)?.as_table_like_mut()
        }
        fn put(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
            match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(present) => {
                    value.decor_mut().clone_from(present.decor());
                    *present = value;
                }
                None => drop(table.insert(key, Item::Value(value))),
            }
        }
        let mut root: DocumentMut = self
            .text
            .parse()
            .map_err(|error: toml_edit::TomlError| self.fault(error.span(), error.message()))?;
        let (servers, environment) = self.shape.keys();
        // Those above our table are the producer's, and outlast it.
        let mut comments = String::new();
        let mut edit = || {
            let servers = inside(root.as_table_mut(), servers)?;
            let Some(Entry { command, args, home }) = entry else {
                let above = servers
                    .remove(NAME)?
                    .as_table()
                    .and_then(|it| Some(it.decor().prefix()?.as_str()?.to_owned()));
                comments = above.filter(|text| text.contains('#')).unwrap_or_default();
                return Some(());
            };
            let ours = inside(servers, NAME)?;
            put(ours, "command", command.into());
            put(ours, "args", toml_edit::Array::from_iter(args).into());
            match home {
                Some(home) => put(inside(ours, environment)?, VARIABLE, home.into()),
                None => drop(
                    ours.get_mut(environment)
                        .and_then(|it| it.as_table_like_mut()?.remove(VARIABLE)),
                ),
            }
            Some(())
        };
        edit().ok_or_else(|| self.fault(None, "its servers are not a table"))?;
        let text = root.to_string() + &comments;
        Ok(if self.text.contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        })
    }
}
