//! What a row of the table of properties says.

mod table;

pub use table::*;

use crate::Version;
use crate::units::Unit;

/// The `output_channel` that General MIDI keeps for drums.
pub const DRUM_CHANNEL: &str = "Ch. 10";

/// The kinds of object that have properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Song,
    /// A MIDI or audio track.
    Track,
    Group,
    Return,
    Main,
    Scene,
    Locator,
    Clip,
    Device,
    Chain,
    Take,
    Groove,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Part of the document: can be set, and is restored by a revert.
    Write,
    /// Part of the document, but not set: a change in it is the producer's edit.
    Watch,
    /// Read for context only.
    Read,
}

#[derive(Debug, PartialEq)]
pub struct Property {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub owners: &'static [Owner],
    /// The path to it in Live's API, from the owner. A number is a position in a list.
    pub member: &'static str,
    pub unit: Unit,
    pub access: Access,
    /// The first Live that can read it, and the first that can write it.
    pub since: Version,
    pub writable_since: Version,
    /// A switch that must be turned off to make it read -1; writing any value turns it on.
    pub switch: Option<&'static str>,
    /// The element below the owner's whose `Value` holds it in a saved set, where one does.
    pub xml: Option<&'static str>,
    /// The classes of device that have it; empty for all.
    pub classes: &'static [&'static str],
    /// A member that must be true for the owner to have it.
    pub only_if: Option<&'static str>,
    /// The member that lists what it can be. Its value is then an entry's name, or a track.
    pub menu: Option<&'static str>,
    /// The script's accessor, where Live has calls instead of a plain member.
    pub via: Option<&'static str>,
    /// The properties that Live resets when this one is set.
    pub resets: &'static [&'static str],
    /// Live or a glance changes it, so a change is no sign of the producer's work.
    pub is_incidental: bool,
}

impl Property {
    pub fn of(owner: Owner) -> impl Iterator<Item = &'static Property> {
        ALL.iter().copied().filter(move |property| property.owners.contains(&owner))
    }

    pub fn writable(owner: Owner) -> impl Iterator<Item = &'static Property> {
        Property::of(owner).filter(|property| property.access == Access::Write)
    }

    /// Those that are part of the document.
    pub fn compared(owner: Owner) -> impl Iterator<Item = &'static Property> {
        Property::of(owner).filter(|property| property.access != Access::Read)
    }

    /// By its name or an alias, in lower case with underscores.
    pub fn find(owner: Owner, name: &str) -> Option<&'static Property> {
        Property::of(owner)
            .find(|property| property.name == name || property.aliases.contains(&name))
    }

    pub fn is_on(&self, class: &str) -> bool {
        self.classes.is_empty() || self.classes.contains(&class)
    }

    const fn new(
        name: &'static str,
        owners: &'static [Owner],
        member: &'static str,
        unit: Unit,
    ) -> Property {
        let since = Version::OLDEST_SUPPORTED;
        Property {
            name,
            aliases: &[],
            owners,
            member,
            unit,
            access: Access::Write,
            since,
            writable_since: since,
            switch: None,
            xml: None,
            classes: &[],
            only_if: None,
            menu: None,
            via: None,
            resets: &[],
            is_incidental: false,
        }
    }

    const fn aka(self, aliases: &'static [&'static str]) -> Property {
        Property { aliases, ..self }
    }

    const fn read_only(self) -> Property {
        Property { access: Access::Read, ..self }
    }

    const fn watched(self) -> Property {
        Property { access: Access::Watch, ..self }
    }

    const fn since(self, since: Version) -> Property {
        Property { since, writable_since: since, ..self }
    }

    const fn writable_since(self, writable_since: Version) -> Property {
        Property { writable_since, ..self }
    }

    const fn switch(self, member: &'static str) -> Property {
        Property { switch: Some(member), ..self }
    }

    const fn on(self, classes: &'static [&'static str]) -> Property {
        Property { classes, ..self }
    }

    const fn only_if(self, member: &'static str) -> Property {
        Property { only_if: Some(member), ..self }
    }

    const fn menu(self, member: &'static str) -> Property {
        Property { menu: Some(member), ..self }
    }

    const fn via(self, accessor: &'static str) -> Property {
        Property { via: Some(accessor), ..self }
    }

    const fn resets(self, resets: &'static [&'static str]) -> Property {
        Property { resets, ..self }
    }

    const fn incidental(self) -> Property {
        Property { is_incidental: true, ..self }
    }

    const fn xml(self, path: &'static str) -> Property {
        Property { xml: Some(path), ..self }
    }
}
