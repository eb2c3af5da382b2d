//! Arrangement automation. The points that stay keep their text.

use setwright_set::units::fader;
use setwright_set::{Automated, Envelope, Id, Point, Set};

use super::sheet::At;
use super::values::Scale;
use super::{Edited, Editor, lacking};
use crate::automation::{ENVELOPES, HANDLES, INLINE_EVENTS};
use crate::parameters::Law;
use crate::tracks::MIXER_LANES;

/// Live 10.0's schema, the last without a lane's view state.
const LIVE_10_0: &str = "10.0_370";
const VIEW_STATE: &str = "
\t\t<AutomationTransformViewState>
\t\t\t<IsTransformPending Value=\"false\" />
\t\t\t<TimeAndValueTransforms />
\t\t</AutomationTransformViewState>";

impl Editor<'_> {
    /// Both are whole lanes, and `before` is as the file has it.
    pub fn draw(&mut self, set: &Set, before: &Envelope, after: &Envelope) -> Edited {
        let (parameter, scale) = self.automated(set, after)?;
        let old = match self.events(set, &after.owner, parameter)? {
            Some(events) => events,
            None => self.add_lane(set, &after.owner, parameter)?,
        };
        let (holder, text) =
            (self.sheet().parent(old).ok_or_else(|| lacking("lane"))?, self.sheet().text(old));
        let events = self.new_child(holder, &text)?;
        let tag = match (self.sheet().children(events).first().copied(), scale) {
            (Some(first), _) => self.sheet().name(first).to_owned(),
            (None, Scale::Switch) => "BoolEvent".to_owned(),
            _ if self.sheet().find(parameter, "ModulationTarget").is_none() => {
                "EnumEvent".to_owned()
            }
            _ => "FloatEvent".to_owned(),
        };
        self.rewrite(events, &tag, scale, &before.points, &after.points)?;
        let position = self.sheet().children(holder).iter().position(|child| *child == old);
        self.recorder.remove(old);
        self.recorder.insert(holder, position.unwrap_or_default(), events);
        Ok(())
    }

    fn rewrite(
        &mut self,
        list: At,
        tag: &str,
        scale: Scale,
        old: &[Point],
        new: &[Point],
    ) -> Edited {
        let events = self.sheet().children(list).to_vec();
        let old = if events.len() == old.len() { old } else { &[] };
        if old.iter().map(|point| point.0).eq(new.iter().map(|point| point.0)) {
            let mut changed =
                events.iter().zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
            return changed.try_for_each(|(event, (_, new))| {
                self.set_text(*event, "Value", &scale.text(new.1))
            });
        }
        let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(old, new)| old == new)
            .count();
        let first_id = self.sheet().free_id(list);
        events[head..events.len() - tail]
            .iter()
            .for_each(|event| self.recorder.sheet.take_out(*event));
        for (index, Point(time, value, handles)) in new[head..new.len() - tail].iter().enumerate() {
            let handles = handles.iter().flat_map(|handles| HANDLES.iter().zip(handles));
            let handles: String =
                handles.map(|(name, number)| format!(" {name}=\"{number}\"")).collect();
            let (id, value) = (self.id_attribute(first_id + index as u64), scale.text(*value));
            let event = self.new_child(
                list,
                &format!("<{tag}{id} Time=\"{}\" Value=\"{value}\"{handles} />", time.0),
            )?;
            self.sheet().put_in(list, head + index, event);
        }
        Ok(())
    }

    fn automated(&mut self, set: &Set, lane: &Envelope) -> Edited<(At, Scale)> {
        let member = match &lane.parameter {
            Automated::Send(to) => {
                return Ok((self.send(set, &lane.owner, to)?, Scale::Fader(&fader::SEND)));
            }
            Automated::Member(member) => member,
        };
        if let Some(index) = member.strip_prefix("parameters.").and_then(|index| index.parse().ok())
        {
            return self.parameter(&lane.owner, index);
        }
        let known = MIXER_LANES.iter().find(|(known, _)| known == member);
        let (_, tag) = known
            .filter(|_| set.track(&lane.owner).is_some())
            .ok_or_else(|| lacking("lane that can be written"))?;
        let scale = if *tag == "Volume" {
            Scale::Fader(&fader::VOLUME)
        } else {
            Scale::Device(Law::AS_SAVED)
        };
        Ok((self.below(&lane.owner, &format!("DeviceChain/Mixer/{tag}"))?, scale))
    }

    /// The list of a parameter's points, if it has one.
    pub(super) fn events(&mut self, set: &Set, owner: &Id, parameter: At) -> Edited<Option<At>> {
        let target = self.target(parameter);
        let track = self.track_element(set, owner)?;
        let sheet = self.sheet();
        let envelopes = sheet.list(track, ENVELOPES);
        let is_its = |envelope: &At| {
            target.is_some() && sheet.number_at(*envelope, "EnvelopeTarget/PointeeId") == target
        };
        let listed = envelopes.into_iter().find(is_its);
        Ok(listed
            .and_then(|envelope| sheet.find(envelope, "Automation/Events"))
            .or_else(|| sheet.find(parameter, INLINE_EVENTS)))
    }

    fn target(&mut self, parameter: At) -> Option<f64> {
        let target = self.sheet().find(parameter, "AutomationTarget")?;
        self.sheet().number(target, "Id")
    }

    fn track_element(&mut self, set: &Set, owner: &Id) -> Edited<At> {
        self.element(&set.track_of(owner).ok_or_else(|| lacking("such track"))?.id)
    }

    fn add_lane(&mut self, set: &Set, owner: &Id, parameter: At) -> Edited<At> {
        let target = self.target(parameter).ok_or_else(|| lacking("target for automation"))?;
        let track = self.track_element(set, owner)?;
        let list = self.require(track, ENVELOPES)?;
        let id = self.sheet().free_id(list);
        let view_state = if self.source.schema() == LIVE_10_0 { "" } else { VIEW_STATE };
        let xml = format!(
            "<AutomationEnvelope Id=\"{id}\">\n\t<EnvelopeTarget>\n\t\t<PointeeId Value=\"{target}\" />\n\t</EnvelopeTarget>\n\t<Automation>\n\t\t<Events />{view_state}\n\t</Automation>\n</AutomationEnvelope>"
        );
        let envelope = self.new_child(list, &xml)?;
        self.recorder.insert_in_order(list, envelope);
        self.require(envelope, "Automation/Events")
    }
}
