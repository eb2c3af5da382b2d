//! What a composed part or form rests on.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// As `drums` or `form`.
    pub about: String,
    /// Nothing for a convention, which was not measured.
    pub data_source: Option<String>,
    pub examples: usize,
    pub basis: String,
}

impl Evidence {
    pub fn measured(about: &str, data_source: &str, examples: usize, basis: String) -> Evidence {
        Evidence {
            about: about.to_owned(),
            data_source: Some(data_source.to_owned()),
            examples,
            basis,
        }
    }

    pub fn dataset(about: &str, examples: usize, basis: String) -> Evidence {
        Evidence::measured(about, "dataset", examples, basis)
    }

    pub fn archive(about: &str, examples: usize, basis: String) -> Evidence {
        Evidence::measured(about, "archive", examples, basis)
    }

    pub fn convention(about: &str, style: &str) -> Evidence {
        let of = if style.is_empty() { String::new() } else { format!(" for {style}") };
        Evidence {
            about: about.to_owned(),
            data_source: None,
            examples: 0,
            basis: format!("a model-written convention{of}, on 0 examples"),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.about, self.basis)?;
        self.data_source.iter().try_for_each(|source| write!(f, " (data_source={source})"))
    }
}
