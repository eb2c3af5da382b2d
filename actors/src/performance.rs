//! Performance mode. It is a file in the home, so that it outlasts the engine.

use std::path::{Path, PathBuf};
use std::{fs, io};

use setwright_set::{Code, Refusal};

#[derive(Clone)]
pub struct Performance(PathBuf);

impl Performance {
    pub fn of(home: &Path) -> Performance {
        Performance(home.join("performing"))
    }

    pub fn is_on(&self) -> bool {
        self.0.exists()
    }

    pub fn switch(&self, is_on: bool) -> Result<(), Refusal> {
        let switched = match is_on {
            true => {
                fs::write(&self.0, "While this file exists, Setwright is in performance mode.\n")
            }
            false => fs::remove_file(&self.0)
                .or_else(|it| if it.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(it) }),
        };
        switched.map_err(|error| {
            Refusal::new(Code::Internal, format!("{} cannot be changed: {error}", self.0.display()))
                .then("Check the permissions of Setwright's home.")
        })
    }
}

/// `what` is what the call would do.
pub fn barred(what: &str) -> Refusal {
    let instead = match what.starts_with("load") {
        true => {
            "Loading comes before the mode is on: ask them to end it, repeat this call, and switch it on again."
        }
        false => "Faders, parameters, launches and the performance moves still work.",
    };
    Refusal::new(Code::PerformanceMode, format!("performance mode is on, and this would {what}"))
        .then(format!(
            "Only the producer ends it, with `setwright perform off` or from a surface. {instead}"
        ))
}
