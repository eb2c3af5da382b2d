//! Finds what an address names in a Set. A name that fits two things is never guessed at.

use unicode_normalization::UnicodeNormalization;

use super::{Address, Object, ObjectKind, Segment, Target, echo};
use crate::natives::Native;
use crate::{Blocked, Chain, Clip, Code, Device, Id, Need, Refusal, Set, Track, Value, property};

/// Names are the same whatever their case, outer spaces or way of encoding accents.
pub fn same_name(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.nfc().flat_map(char::to_lowercase).eq(b.nfc().flat_map(char::to_lowercase))
}

impl Set {
    pub fn resolve(&self, address: &str) -> Result<Target, Blocked> {
        let Address(segments) = Address::parse(address)?;
        let mut target = Target::Object(ObjectKind::Song.with(&Id::song()));
        for (index, segment) in segments.iter().enumerate() {
            let is_last = index + 1 == segments.len();
            target = match &target {
                Target::Object(Object { kind: ObjectKind::Song, .. }) => {
                    self.in_song(segment, is_last)
                }
                Target::Object(object) => self.inside(object, segment, is_last),
                _ => Err(Refusal::invalid(format!(
                    "`{}` goes on past a clip, which holds nothing with an address",
                    echo(address)
                ))
                .into()),
            }?;
        }
        Ok(target)
    }

    /// The object that an address names; a slot or a bar stands for the clip there.
    pub fn resolve_object(&self, address: &str) -> Result<Object, Blocked> {
        let (target, address) = (self.resolve(address)?, echo(address));
        match (self.clip_at(&target)?, target) {
            (Some(clip), _) => Ok(ObjectKind::Clip.with(&clip.id)),
            (None, Target::Object(object)) => Ok(object),
            (None, Target::Range { .. }) => Err(Refusal::invalid(format!(
                "`{address}` is a range of bars, and one object is needed here"
            ))
            .then("For the clip that covers a bar, write it like Bass/bar 33.")
            .into()),
            (None, Target::Time { track: None, at }) => {
                match self.locators.iter().find(|locator| locator.time.same(at)) {
                    Some(locator) => Ok(ObjectKind::Locator.with(&locator.id)),
                    None => Err(Refusal::new(
                        Code::NotFound,
                        format!("there is no locator at {address}"),
                    )
                    .then(format!("For a clip, name its track too, as in Bass/{address}."))
                    .into()),
                }
            }
            (None, Target::Slot { track, .. } | Target::Time { track: Some(track), .. }) => {
                Err(Refusal::new(Code::NotFound, format!("there is no clip at {address}"))
                    .then(format!(
                        "read_set with target {} lists the track's clips.",
                        self.address(&track)
                    ))
                    .into())
            }
        }
    }

    pub fn clip_at(&self, target: &Target) -> Result<Option<&Clip>, Blocked> {
        let with_clips = |id: &Id| {
            self.track(id)
                .filter(|track| track.clips.is_read())
                .ok_or_else(|| Need::Clips(id.clone()).blocked())
        };
        Ok(match target {
            Target::Object(Object { kind: ObjectKind::Clip, id }) => {
                self.clip(id).map(|(_, clip)| clip)
            }
            Target::Slot { track, scene } => with_clips(track)?.slot(scene),
            Target::Time { track: Some(track), at } => with_clips(track)?
                .timeline()
                .find(|clip| clip.span().is_some_and(|span| span.contains(*at))),
            _ => None,
        })
    }

    fn in_song(&self, segment: &Segment, is_last: bool) -> Result<Target, Blocked> {
        let track = |track: &Track| Target::Object(ObjectKind::Track.with(&track.id));
        let object = |kind: ObjectKind, id: &Id| Target::Object(kind.with(id));
        match segment {
            Segment::Song => Ok(object(ObjectKind::Song, &Id::song())),
            Segment::Main => nth(self.main().into_iter(), 1, "main track", "this file").map(track),
            Segment::Track(number) => {
                nth(self.numbered_tracks(), *number, "track", "the set").map(track)
            }
            Segment::Return(number) => nth(self.returns(), *number, "return", "the set").map(track),
            Segment::Scene(number) => nth(self.scenes.iter(), *number, "scene", "the set")
                .map(|scene| object(ObjectKind::Scene, &scene.id)),
            Segment::Locator(number) => nth(self.locators.iter(), *number, "locator", "the set")
                .map(|locator| object(ObjectKind::Locator, &locator.id)),
            Segment::Bar(text) => {
                Ok(Target::Time { track: None, at: self.meter_map().parse_position(text)? })
            }
            Segment::Bars(text) => {
                Ok(Target::Range { track: None, span: self.meter_map().parse_range(text)? })
            }
            Segment::Groove(number) => {
                nth(self.grooves.iter(), *number, "groove", "the groove pool")
                    .map(|groove| object(ObjectKind::Groove, &groove.id))
            }
            Segment::Selected(kind) => self.selected(*kind),
            Segment::Id(id) => self.by_id(id),
            Segment::Name(name) => self.named_in_song(name, is_last),
            Segment::Device(_) | Segment::Chain(_) | Segment::Take(_) => {
                Err(Refusal::invalid("a device, chain or take lane needs its track before it")
                    .then("Write it like Bass/device 2.")
                    .into())
            }
        }
    }

    fn selected(&self, kind: ObjectKind) -> Result<Target, Blocked> {
        let property = match kind {
            ObjectKind::Scene => property::SELECTED_SCENE,
            ObjectKind::Clip => property::SELECTED_CLIP,
            ObjectKind::Device => property::SELECTED_DEVICE,
            _ => property::SELECTED_TRACK,
        };
        match self.props.get(property) {
            Some(Value::Object { id }) => self.by_id(id),
            _ => {
                Err(Refusal::new(Code::NotFound, format!("no {} is selected in Live", kind.word()))
                    .then("Name it instead.")
                    .into())
            }
        }
    }

    fn by_id(&self, id: &Id) -> Result<Target, Blocked> {
        self.object(id).map(Target::Object).ok_or_else(|| Need::Object(id.clone()).blocked())
    }

    fn named_in_song(&self, name: &str, is_last: bool) -> Result<Target, Blocked> {
        let mut found: Vec<Object> =
            self.tracks_named(name).map(|track| ObjectKind::Track.with(&track.id)).collect();
        if is_last {
            let scenes = self.scenes.iter().filter(|scene| same_name(scene.props.name(), name));
            found.extend(scenes.map(|scene| ObjectKind::Scene.with(&scene.id)));
            let locators =
                self.locators.iter().filter(|locator| same_name(locator.props.name(), name));
            found.extend(locators.map(|locator| ObjectKind::Locator.with(&locator.id)));
        }
        // Live names new scenes and locators by number, but a bare number more likely lost its label.
        let is_number = name.trim().parse::<i64>().is_ok();
        if is_number {
            found.retain(|object| object.kind == ObjectKind::Track);
        }
        if found.is_empty() {
            let unnumbered = |track: &&Track| {
                same_name(
                    track
                        .name
                        .trim_start_matches(|c: char| c.is_ascii_digit())
                        .trim_start_matches('-'),
                    name,
                )
            };
            found.extend(
                self.tracks
                    .iter()
                    .filter(unnumbered)
                    .map(|track| ObjectKind::Track.with(&track.id)),
            );
        }
        if found.is_empty() && is_number {
            return Err(unlabelled(name));
        }
        let names = self.tracks.iter().map(|track| track.name.as_str());
        let names = names
            .chain(self.scenes.iter().map(|scene| scene.props.name()))
            .chain(self.locators.iter().map(|locator| locator.props.name()));
        self.the_one(found.into_iter().map(Target::Object).collect(), name, "the set", names)
    }

    pub(super) fn tracks_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Track> {
        self.tracks.iter().filter(move |track| {
            same_name(&track.name, name)
                || (!track.kind.is_numbered() && same_name(track.props.name(), name))
        })
    }

    fn inside(&self, owner: &Object, segment: &Segment, is_last: bool) -> Result<Target, Blocked> {
        let place = self.address(&owner.id);
        let found = match owner.kind {
            ObjectKind::Track => {
                self.track(&owner.id).map(|track| self.in_track(track, segment, is_last, &place))
            }
            ObjectKind::Device => {
                self.device(&owner.id).map(|rack| self.in_rack(rack, segment, &place))
            }
            ObjectKind::Chain => self
                .chain(&owner.id)
                .map(|chain| self.among_devices(&chain.devices, Vec::new(), segment, &place, [])),
            _ => None,
        };
        found.unwrap_or_else(|| Err(misplaced(&place)))
    }

    fn in_track(
        &self,
        track: &Track,
        segment: &Segment,
        is_last: bool,
        place: &str,
    ) -> Result<Target, Blocked> {
        let slot = |scene: &Id| Target::Slot { track: track.id.clone(), scene: scene.clone() };
        match segment {
            Segment::Scene(number) => {
                return nth(self.scenes.iter(), *number, "scene", "the set")
                    .map(|scene| slot(&scene.id));
            }
            Segment::Bar(text) => {
                return Ok(Target::Time {
                    track: Some(track.id.clone()),
                    at: self.meter_map().parse_position(text)?,
                });
            }
            Segment::Bars(text) => {
                return Ok(Target::Range {
                    track: Some(track.id.clone()),
                    span: self.meter_map().parse_range(text)?,
                });
            }
            Segment::Take(number) => {
                return nth(self.takes_of(&track.id), *number, "take", place)
                    .map(|take| Target::Object(ObjectKind::Track.with(&take.id)));
            }
            Segment::Id(id) => {
                return match self.by_id(id)? {
                    Target::Object(Object { kind: ObjectKind::Scene, id }) => Ok(slot(&id)),
                    _ => Err(misplaced(place)),
                };
            }
            _ => {}
        }
        let devices =
            track.devices.get().ok_or_else(|| Need::Object(track.id.clone()).blocked())?;
        let is_named =
            |take: &&Track| matches!(segment, Segment::Name(name) if same_name(&take.name, name));
        let mut rivals: Vec<Target> = self
            .takes_of(&track.id)
            .filter(is_named)
            .map(|take| Target::Object(ObjectKind::Track.with(&take.id)))
            .collect();
        if let (Segment::Name(name), true) = (segment, is_last && track.kind.holds_clips()) {
            let clips = track.clips.get().ok_or_else(|| Need::Clips(track.id.clone()).blocked())?;
            let named = |clip: &Clip| same_name(clip.props.name(), name);
            rivals.extend(
                clips
                    .iter()
                    .filter(|clip| named(clip))
                    .map(|clip| Target::Object(ObjectKind::Clip.with(&clip.id))),
            );
            let scenes = self.scenes.iter().filter(|scene| {
                same_name(scene.props.name(), name) && name.trim().parse::<i64>().is_err()
            });
            rivals.extend(
                scenes
                    .filter(|scene| !track.slot(&scene.id).is_some_and(named))
                    .map(|scene| slot(&scene.id)),
            );
        }
        self.among_devices(
            devices,
            rivals,
            segment,
            place,
            track.clips.seen().iter().map(|clip| clip.props.name()),
        )
    }

    fn among_devices<'a>(
        &self,
        devices: &'a [Device],
        mut found: Vec<Target>,
        segment: &Segment,
        place: &str,
        other_names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Target, Blocked> {
        let target = |device: &Device| Target::Object(ObjectKind::Device.with(&device.id));
        let name = match segment {
            Segment::Device(number) => {
                return nth(devices.iter(), *number, "device", place).map(target);
            }
            Segment::Name(name) => name,
            _ => return Err(misplaced(place)),
        };
        found.extend(devices.iter().filter(|device| device.is_called(name)).map(target));
        let nested = || devices.iter().flat_map(Device::with_contents);
        if found.is_empty() {
            found.extend(nested().filter(|device| device.is_called(name)).map(target));
        }
        if found.is_empty() && name.trim().parse::<i64>().is_ok() {
            return Err(unlabelled(name));
        }
        self.the_one(found, name, place, nested().map(Device::name).chain(other_names))
    }

    fn in_rack(&self, rack: &Device, segment: &Segment, place: &str) -> Result<Target, Blocked> {
        let target = |chain: &Chain| Target::Object(ObjectKind::Chain.with(&chain.id));
        match segment {
            Segment::Chain(number) => nth(rack.chains.iter(), *number, "chain", place).map(target),
            Segment::Name(name) if !rack.chains.is_empty() => {
                let pitch = setwright_music::parse_pitch(name).ok();
                let fits = |chain: &&Chain| same_name(chain.props.name(), name) || (pitch.is_some() && chain.pad == pitch);
                self.the_one(rack.chains.iter().filter(fits).map(target).collect(), name, place, rack.chains.iter().map(|chain| chain.props.name()))
            }
            _ => Err(Refusal::invalid(format!("{place} holds no such thing"))
                .then("A rack holds chains, by name or as `chain 1`. A parameter goes in `name`, not in the address.")
                .into()),
        }
    }

    fn the_one<'a>(
        &self,
        mut found: Vec<Target>,
        name: &str,
        place: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Target, Blocked> {
        const SHOWN: usize = 12;
        let name = &echo(name);
        match found.len() {
            0 => Err(Refusal::not_found(
                format!("nothing in {place} is called `{name}`"),
                name,
                names,
            )
            .into()),
            1 => Ok(found.remove(0)),
            count => {
                let choices: Vec<String> =
                    found.iter().take(SHOWN).map(|target| self.show(target)).collect();
                Err(Refusal::new(
                    Code::Ambiguous,
                    format!("`{name}` fits {count} things in {place}: {}", choices.join(", ")),
                )
                .then("Use one of those addresses.")
                .into())
            }
        }
    }
}

impl Device {
    pub(super) fn is_called(&self, name: &str) -> bool {
        let in_any_live =
            || Native::of_class(&self.class).into_iter().flat_map(Native::generations);
        same_name(self.name(), name)
            || same_name(&self.class_label, name)
            || in_any_live().any(|native| same_name(native.name, name))
    }
}

fn nth<T>(
    items: impl Iterator<Item = T>,
    number: usize,
    label: &str,
    place: &str,
) -> Result<T, Blocked> {
    let mut items: Vec<T> = items.collect();
    if number <= items.len() {
        return Ok(items.swap_remove(number - 1));
    }
    Err(Refusal::new(
        Code::NotFound,
        format!("there is no {label} {number}: {place} has {}", items.len()),
    )
    .then("read_set shows what is there.")
    .into())
}

fn unlabelled(number: &str) -> Blocked {
    let number = echo(number);
    Refusal::invalid(format!("the number `{number}` needs its label, and nothing has it as a name"))
        .then("Write it like `track 2/scene 3` or `track 2/bar 3`; numbers count from 1.")
        .into()
}

fn misplaced(place: &str) -> Blocked {
    Refusal::invalid(format!("{place} holds no such thing"))
        .then("After a track comes `scene 2`, `bar 33`, `device 1` or a name; put a name in quotes if it looks like one of those.")
        .into()
}
