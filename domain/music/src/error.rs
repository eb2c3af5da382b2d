//! The one error for text that could not be read.

use std::fmt::Display;

/// Names the cause, the place and the right form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    message: String,
    too_large: bool,
}

impl ParseError {
    /// The text passed a stated limit, rather than being malformed.
    pub fn is_too_large(&self) -> bool {
        self.too_large
    }

    pub(crate) fn new(message: impl Into<String>) -> ParseError {
        ParseError { message: message.into(), too_large: false }
    }

    pub(crate) fn too_large(message: impl Into<String>) -> ParseError {
        ParseError { message: message.into(), too_large: true }
    }

    /// A complaint about `text`, which the message opens with.
    pub fn about(text: &str, complaint: impl Display) -> ParseError {
        ParseError::new(format!("{} {complaint}", crate::quote(text)))
    }

    pub(crate) fn at(self, place: impl Display) -> ParseError {
        ParseError { message: format!("{place}: {}", self.message), ..self }
    }
}
