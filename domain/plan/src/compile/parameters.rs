//! `set_values` for device parameters, in the units that Live displays.

use setwright_set::units::Quantity;
use setwright_set::{
    Code, Field, Found, Need, Object, ObjectKind, Parameter, ParameterDetails, Refusal, Search,
    Value, property, same_name,
};

use super::{Planned, Planner, require};
use crate::{Amount, Edit};

impl Planner<'_> {
    /// The position of a device's parameter, by its name or as `parameter 12`.
    pub(super) fn parameter_named(&self, object: &Object, name: &str) -> Planned<Option<usize>> {
        let Some(device) =
            self.draft.device(&object.id).filter(|_| object.kind == ObjectKind::Device)
        else {
            return Ok(None);
        };
        let unread = |name: &str| Need::Parameter(object.id.clone(), name.to_owned());
        let parameters = device.parameters.get().ok_or_else(|| unread(name).blocked())?;
        let mut fitting = device.parameters_called(name);
        if fitting.is_empty() {
            let plain = name.trim().to_lowercase();
            let number = plain.strip_prefix("parameter ").and_then(|text| text.trim().parse().ok());
            let number = number.filter(|number| (1..=parameters.len()).contains(number));
            fitting.extend(number.map(|number: usize| number - 1));
        }
        let found = fitting.iter().map(|index| &parameters[*index]);
        require(found.map(|parameter| (parameter.details.is_some(), unread(&parameter.name))))?;
        match fitting[..] {
            [index] => Ok(Some(index)),
            [] => Ok(None),
            _ => {
                let choices: Vec<String> = fitting
                    .iter()
                    .map(|index| {
                        format!("`parameter {}` (now {})", index + 1, parameters[*index].shown())
                    })
                    .collect();
                let message = format!(
                    "{} has {} parameters called `{name}`: {}",
                    self.draft.address(&object.id),
                    fitting.len(),
                    choices.join(" and ")
                );
                Err(Refusal::new(Code::Ambiguous, message)
                    .then("Give one of those as `name`.")
                    .into())
            }
        }
    }

    /// For a device that this plan loads: its parameters cannot be looked at before that.
    pub(super) fn dial(&mut self, device: &Object, name: &str, amount: &Amount) -> Planned {
        let Amount::To(text) = amount else {
            return Err(Refusal::invalid(
                "`by` has nothing to start from on a device that is not loaded yet",
            )
            .then("Give `value`.")
            .into());
        };
        let text = match text.trim().to_lowercase().as_str() {
            "true" => "on",
            "false" => "off",
            _ => text.trim(),
        };
        self.plan.edits.retain(|edit| match edit {
            Edit::Dial { device: other, name: earlier, .. } => {
                *other != device.id || !same_name(earlier, name)
            }
            _ => true,
        });
        self.push(Edit::Dial {
            device: device.id.clone(),
            name: name.trim().to_owned(),
            text: text.to_owned(),
            is_optional: false,
        })
    }

    pub(super) fn set_parameter(
        &mut self,
        device: &Object,
        index: usize,
        amount: &Amount,
    ) -> Planned {
        let parameter = self
            .draft
            .device(&device.id)
            .and_then(|device| device.parameters.seen().get(index))
            .cloned()
            .unwrap_or_default();
        let details = parameter.details.clone().unwrap_or_default();
        if !details.enabled {
            return Err(Refusal::unsupported(
                "a macro or another device controls it, so Live refuses a value",
            )
            .then("Set that macro on the rack instead.")
            .into());
        }

        if index == 0 {
            return self.set_property(device, property::DEVICE_ON, amount);
        }
        let (value, label) = match amount {
            Amount::To(text) if !details.items.is_empty() => item(&details, text)?,
            Amount::By(_) if !details.items.is_empty() => {
                return Err(Refusal::invalid(format!(
                    "it is a choice of {}",
                    details.items.join(", ")
                ))
                .then("Give `value`.")
                .into());
            }
            _ => self.on_curve(device, index, &parameter, amount)?,
        };
        // Within one label's stretch the raw value may differ, but nothing that was asked for does.
        if details.label.as_deref() == Some(&label) {
            return Ok(());
        }
        let labels = Some([parameter.shown(), label.trim().to_owned()]);
        self.write(
            device,
            Field::Parameter { index, name: parameter.name },
            Value::Float(f64::from(value as f32).clamp(details.min, details.max)),
            labels,
        )
    }

    pub(super) fn on_curve(
        &mut self,
        device: &Object,
        index: usize,
        parameter: &Parameter,
        amount: &Amount,
    ) -> Planned<(f64, String)> {
        let (text, wanted) = match amount {
            Amount::To(text) => (
                text.clone(),
                Quantity::parse(text).map(|wanted| in_shown_unit(wanted, text, &parameter.shown())),
            ),
            Amount::By(text) => (String::new(), Some(shifted(parameter, text)?)),
        };
        // JSON has no infinity, and the nearest label to a huge number is the one at that end.
        let number = wanted.as_ref().map(|wanted| wanted.number.clamp(-1e12, 1e12));
        let infinite = wanted.as_ref().is_some_and(|wanted| wanted.number.is_infinite());
        let Found { value, label, ends: [low, high], .. } = &self.search(Search {
            device: device.id.clone(),
            index,
            text: text.clone(),
            number,
            at: Vec::new(),
        })?;
        let (Amount::To(asked) | Amount::By(asked)) = amount;
        let range = format!("it runs from {} to {}", low.trim(), high.trim());
        let (Some(value), Some(label)) = (value, label) else {
            return Err(Refusal::invalid(format!("it never shows `{asked}`: {range}"))
                .then("Give a value as Live displays it.")
                .into());
        };
        let (Some(wanted), Some(shown)) = (wanted, Quantity::parse(label)) else {
            return Ok((*value, label.clone()));
        };
        if !wanted.unit.is_empty() && wanted.unit != shown.unit && !same_name(&text, label) {
            return Err(Refusal::invalid(format!("`{asked}` is in the wrong unit: {range}")).into());
        }
        let is_near = |a: f64, b: f64| a == b || (a - b).abs() <= 1e-9 * a.abs();
        if !is_near(shown.number, wanted.number) {
            let ends =
                [low, high].map(|end| Quantity::parse(end).map_or(shown.number, |end| end.number));
            if infinite
                || wanted.number < ends[0].min(ends[1])
                || wanted.number > ends[0].max(ends[1])
            {
                return Err(
                    Refusal::invalid(format!("`{asked}` takes it out of range: {range}")).into()
                );
            }
            let address = self.draft.address(&device.id);
            self.remark(format!(
                "{address} {}: {} is the nearest that Live has to `{asked}`",
                parameter.name,
                label.trim()
            ));
        }
        Ok((*value, label.clone()))
    }
}

pub(super) fn item(details: &ParameterDetails, text: &str) -> Planned<(f64, String)> {
    let text = match text.trim().to_lowercase().as_str() {
        "true" => "on",
        "false" => "off",
        _ => text,
    };
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let wanted = Quantity::parse(text);
    let as_number = |item: &String| {
        Quantity::parse(item).zip(wanted.as_ref()).is_some_and(|(item, wanted)| {
            item.number == wanted.number && [item.unit, ""].contains(&wanted.unit)
        })
    };
    let items = &details.items;
    match items
        .iter()
        .position(|item| same_name(&squeezed(item), &squeezed(text)))
        .or_else(|| items.iter().position(as_number))
    {
        Some(index) => {
            let step = (details.max - details.min) / (items.len() - 1).max(1) as f64;
            Ok((details.min + step * index as f64, items[index].clone()))
        }
        None => Err(Refusal::invalid(format!("`{text}` is not one of its choices"))
            .then(format!("Choose from: {}.", items.join(", ")))
            .into()),
    }
}

/// A bare number beside a label in milliseconds means milliseconds.
fn in_shown_unit(mut quantity: Quantity, typed: &str, label: &str) -> Quantity {
    if quantity.unit.is_empty()
        && !typed.trim().ends_with(['k', 'K'])
        && label.trim().ends_with("ms")
    {
        quantity.number /= 1000.0;
    }
    quantity
}

fn shifted(parameter: &Parameter, by: &str) -> Planned<Quantity> {
    let label = parameter.shown();
    let now = parameter
        .details
        .as_ref()
        .and_then(|details| Quantity::parse(details.label.as_ref()?))
        .filter(|now| now.number.is_finite());
    let now = now.ok_or_else(|| {
        Refusal::invalid(format!("`by` cannot start from {label}")).then("Give `value`.")
    })?;
    match Quantity::parse(by).map(|step| in_shown_unit(step, by, &label)) {
        Some(step) if step.number.is_finite() && ["", now.unit].contains(&step.unit) => {
            Ok(Quantity { number: now.number + step.number, ..now })
        }
        _ => {
            Err(Refusal::invalid(format!("`{by}` is not an amount in the unit of {label}")).into())
        }
    }
}
