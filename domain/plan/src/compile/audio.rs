//! Audio clips from files.

use setwright_music::{Beats, Span};
use setwright_set::units::Unit;
use setwright_set::{
    Clip, ClipKind, Known, Place, Props, Refusal, Region, Sample, Sound, SoundKind, TrackKind,
    property,
};

use super::{Planned, Planner};
use crate::Origin;

impl Planner<'_> {
    pub(super) fn import(
        &mut self,
        sound: &Sound,
        name: Option<&str>,
        at: &str,
        length: Option<&str>,
    ) -> Planned {
        self.can_import()?;
        let (Some(path), Some(seconds), SoundKind::Sample) =
            (&sound.file, sound.seconds, sound.kind)
        else {
            let why = if sound.kind == SoundKind::Sample {
                "Live does not tell where its file is"
            } else {
                "it is not audio"
            };
            return Err(Refusal::invalid(format!(
                "{} cannot become an audio clip: {why}",
                sound.name
            ))
            .then("Give the full path of an audio file.")
            .into());
        };
        let given = length.map(|length| self.draft.meter().parse_length(length)).transpose()?;
        let beats = given.unwrap_or(Beats(seconds * self.draft.tempo() / 60.0));
        let (track, place) = self.destination(&self.draft.resolve(at)?, ClipKind::Audio, beats)?;
        let is_in_take = self.track(&track)?.kind == TrackKind::Take;
        if given.is_some() && (is_in_take || matches!(place, Place::Slot(_))) {
            return Err(Refusal::invalid("here an audio clip starts out as long as its file")
                .then("Leave `length` out, and set it afterwards with set_values.")
                .into());
        }
        if let (Place::Timeline(span), true) = (&place, is_in_take) {
            // Live decides its length, and nothing in a take lane can be moved out of the way.
            self.clear(&track, &Place::Timeline(Span::new(span.start, Beats::LIMIT)), &track)?;
        }
        let mut props = Props::default();
        if let Some(name) = name {
            props.set(
                property::NAME,
                Unit::Text
                    .parse(name)
                    .map_err(|error| Refusal::invalid(error.to_string()).at("name"))?,
            );
        }
        let clip = Clip {
            id: self.new_id(),
            kind: ClipKind::Audio,
            place,
            region: Region::once(Span::new(Beats::ZERO, beats)),
            props,
            notes: Known::Read(Vec::new()),
            envelopes: Known::Read(Vec::new()),
            sample: Some(Sample { name: sound.name.clone(), path: path.clone(), relative: None }),
        };
        if given.is_none() {
            self.remark("Live's own settings decide whether the file is warped, and so how many bars it lasts; it is cut short of any next clip".to_owned());
        }
        self.add_clip(&track, clip, Origin::Import { is_exact: given.is_some() })
    }

    pub(super) fn can_import(&self) -> Planned {
        let version = self.context.version;
        if version.imports_audio() {
            return Ok(());
        }
        Err(Refusal::unsupported(format!(
            "making an audio clip needs Live 11.3.25, or 12.0.5 or later, and this is {version}"
        ))
        .then("Drag the file into Live.")
        .into())
    }
}
