//! The settings file, and reading TOML as people save it.

use std::io::{self, Read};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use setwright_set::{Code, Refusal};

pub const TEMPLATE: &str = include_str!("settings.toml");
const FORMAT: u64 = 1;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    format: Format,
    pub user_library: Option<PathBuf>,
    pub osc: Osc,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Osc {
    pub always_on: bool,
    pub listen: IpAddr,
    pub port: u16,
    pub reply_port: ReplyPort,
    pub mappings: Vec<PathBuf>,
    pub sender: Vec<Sender>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sender {
    pub address: Origin,
    pub reply_port: Option<ReplyPort>,
    #[serde(default)]
    pub may_delete: bool,
}

/// Nothing stands for the port that a message came from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct ReplyPort(pub Option<u16>);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Origin {
    pub host: IpAddr,
    pub port: Option<u16>,
}

/// Refuses a file that a later Setwright wrote.
#[derive(Default, Deserialize)]
#[serde(try_from = "u64")]
pub struct Format;

impl Settings {
    pub fn file(home: &Path) -> PathBuf {
        home.join("settings.toml")
    }

    pub fn read(home: &Path) -> Result<Settings, Refusal> {
        let file = Settings::file(home);
        let mut settings: Settings =
            if file.exists() { read_toml(&file)?.0 } else { Settings::default() };
        settings.osc.mappings.iter_mut().for_each(|mapping| *mapping = home.join(&*mapping));
        Ok(settings)
    }
}

impl Default for Osc {
    fn default() -> Osc {
        Osc {
            always_on: false,
            listen: Ipv4Addr::LOCALHOST.into(),
            port: 11000,
            reply_port: ReplyPort(Some(11001)),
            mappings: Vec::new(),
            sender: Vec::new(),
        }
    }
}

impl std::str::FromStr for ReplyPort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<ReplyPort, Self::Err> {
        match text.parse() {
            Ok(port @ 1..) => Ok(ReplyPort(Some(port))),
            _ if text == "source" => Ok(ReplyPort(None)),
            _ => Err("a reply port is a number from 1 to 65535, or \"source\""),
        }
    }
}

impl TryFrom<toml::Value> for ReplyPort {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<ReplyPort, Self::Error> {
        let number = value.as_integer().map(|port| port.to_string());
        number.as_deref().or(value.as_str()).unwrap_or_default().parse()
    }
}

impl From<ReplyPort> for String {
    fn from(ReplyPort(port): ReplyPort) -> String {
        port.map_or("source".to_owned(), |port| port.to_string())
    }
}

impl TryFrom<String> for Origin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Origin, Self::Error> {
        let with_port =
            text.parse().map(|it: SocketAddr| Origin { host: it.ip(), port: Some(it.port()) });
        with_port
            .or(text.parse().map(|host| Origin { host, port: None }))
            .map_err(|_| "an address is written like 192.168.1.20 or 192.168.1.20:8080")
    }
}

impl TryFrom<u64> for Format {
    type Error = String;

    fn try_from(format: u64) -> Result<Format, String> {
        let newer = format!("this Setwright reads format {FORMAT}, so it needs an update");
        (format <= FORMAT).then_some(Format).ok_or(newer)
    }
}

/// With the text, for the lines of later complaints.
pub fn read_toml<T: DeserializeOwned>(file: &Path) -> Result<(T, String), Refusal> {
    let text = read_text(file, MAX_BYTES)?;
    match toml::from_str(&text) {
        Ok(read) => Ok((read, text)),
        Err(error) => {
            Err(fault(file, &text, error.span().unwrap_or_default().start, error.message()))
        }
    }
}

pub fn read_text(file: &Path, max_bytes: u64) -> Result<String, Refusal> {
    let refusal = |code, why: &str| Refusal::new(code, format!("{} {why}", file.display()));
    let mut bytes = Vec::new();
    let opened = if file.is_file() {
        std::fs::File::open(file)
    } else {
        Err(io::ErrorKind::NotFound.into())
    };
    opened.and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes)).map_err(|error| {
        refusal(Code::NotFound, &format!("cannot be read: {error}")).then("Check its path.")
    })?;
    if bytes.len() as u64 > max_bytes {
        return Err(refusal(Code::TooLarge, &format!("is over {} MiB", max_bytes >> 20)));
    }
    setwright_music::decoded(&bytes)
        .ok_or_else(|| refusal(Code::InvalidArgument, "is not text").then("Save it as UTF-8."))
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

pub fn fault(file: &Path, text: &str, offset: usize, why: &str) -> Refusal {
    let why = setwright_music::excerpt(why.trim(), 600);
    Refusal::invalid(format!("{}, line {}: {why}", file.display(), line_at(text, offset)))
        .then("Mend that line and try again; the file was left as it is.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_commented_setting_of_the_template_is_one_that_exists() {
        let is_setting = |line: &&str| line.contains(" = ") || line.starts_with("[[");
        let uncommented =
            TEMPLATE.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
        let settings: Settings =
            toml::from_str(&uncommented.collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!((settings.osc.port, settings.osc.sender.len()), (Osc::default().port, 1));
        assert!(settings.user_library.is_some());
    }
}
