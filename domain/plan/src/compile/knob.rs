//! A value by the name that `set_values` knows, for a control to be tied to.

use setwright_set::{Blocked, Field, Object, Refusal, property};

use super::names::key_of;
use super::{Context, Planner};
use crate::Amount;

pub struct Knob {
    pub object: Object,
    pub field: Field,
    /// In Live's own numbers.
    pub ends: Option<[f64; 2]>,
}

/// `range` has two values as they are typed, such as `-12 dB`.
pub fn knob(
    address: &str,
    name: &str,
    range: Option<&[String; 2]>,
    context: &Context,
) -> Result<Knob, Blocked> {
    let mut planner = Planner::new(context);
    let object = planner.value_holder(address)?;
    let key = key_of(name);
    let row = planner.property_keyed(&object, &key);
    let field = match (planner.parameter_named(&object, name)?, row, key.starts_with("send_")) {
        (Some(0), ..) => property::DEVICE_ON.into(),
        (Some(index), ..) => {
            let parameter =
                context.set.device(&object.id).and_then(|it| it.parameters.seen().get(index));
            Field::Parameter {
                index,
                name: parameter.map(|it| it.name.clone()).unwrap_or_default(),
            }
        }
        (_, Some(row), _) if row.menu.or(row.via).is_none() => row.into(),
        (_, Some(_), _) => {
            return Err(Refusal::invalid(format!("`{name}` is not one number or switch")).into());
        }
        (.., true) => planner.send_named(name)?,
        _ => return Err(planner.no_such_name(&object, name).into()),
    };
    let mut end = |text: &String| -> Result<f64, Blocked> {
        planner.set_value(address, name, &Amount::To(text.clone()))?;
        let number = planner.present(&object, &field)?.number();
        Ok(number.ok_or_else(|| Refusal::invalid(format!("`{name}` takes no range")))?)
    };
    let ends = match range {
        Some([low, high]) => Some([end(low)?, end(high)?]),
        None => None,
    };
    Ok(Knob { object, field, ends })
}
