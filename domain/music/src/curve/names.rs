//! Curves as text: a name, then any settings, as in `euclidean 5/16` or `easing bounce`.

use super::{Curve, Easing, MAX_CYCLES, Ramp};
use crate::text::{decimal, share};
use crate::{ParseError, near_matches};

pub const CURVE_NAMES: [&str; 16] = [
    "linear",
    "exponential",
    "logarithmic",
    "s_curve",
    "sine",
    "sawtooth",
    "spike",
    "square",
    "steps",
    "perlin",
    "brownian",
    "spring",
    "bezier",
    "easing",
    "euclidean",
    "stochastic",
];

const USUAL_POWER: f64 = 2.5;
const MAX_SLOTS: usize = 64;

impl Curve {
    pub fn parse(text: &str) -> Result<Curve, ParseError> {
        let lower = text.trim().to_lowercase().replace("s curve", "s_curve");
        let mut words = lower.split([' ', ',', '(', ')', '/', ':']).filter(|word| !word.is_empty());
        let name = words.next().unwrap_or_default().replace('-', "_");
        let settings: Vec<&str> = words.collect();
        let numbers: Option<Vec<f64>> = settings.iter().map(|word| decimal(word)).collect();
        let plain = |curve| (settings.is_empty().then_some(curve), "no settings");
        let powered = |ramp: fn(f64) -> Ramp| {
            let power = match numbers.as_deref() {
                Some([]) => Some(USUAL_POWER),
                Some(&[power]) => (1.0..=10.0).contains(&power).then_some(power),
                _ => None,
            };
            (power.map(|power| Curve::Ramp(ramp(power))), "a power from 1 to 10")
        };
        let one_share = |usual: f64| match settings[..] {
            [] => Some(usual),
            [word] => share(word),
            _ => None,
        };
        let (curve, takes) = match name.as_str() {
            "linear" | "ramp" => plain(Curve::Ramp(Ramp::Linear)),
            "exponential" | "exp" => powered(Ramp::Exponential),
            "logarithmic" | "log" => powered(Ramp::Logarithmic),
            "s_curve" | "scurve" | "smoothstep" => plain(Curve::Ramp(Ramp::SCurve)),
            "sine" => {
                (one_share(0.0).map(|phase| Curve::Sine { phase }), "a phase, as in sine 25%")
            }
            "sawtooth" | "saw" => plain(Curve::Sawtooth),
            "spike" => plain(Curve::Spike),
            "square" => (
                one_share(0.5)
                    .filter(|width| (0.01..=0.99).contains(width))
                    .map(|width| Curve::Square { width }),
                "a width from 1% to 99%",
            ),
            "steps" => (
                steps(&settings),
                "a count, as in steps 8, or levels between `from` and `to`, as in steps 0% 100% 50%",
            ),
            "perlin" => plain(Curve::Perlin),
            "brownian" => plain(Curve::Brownian),
            "spring" => plain(Curve::Ramp(Ramp::Spring)),
            "bezier" => (
                numbers.as_deref().and_then(bezier),
                "two handles, as in bezier 0.3 0 0.2 1, with each x from 0 to 1 and y from -1 to 2",
            ),
            "easing" => (easing(&settings.concat()), "in, out, in_out, back, bounce or elastic"),
            "euclidean" => (
                numbers.as_deref().and_then(euclidean),
                "hits and up to 64 slots, as in euclidean 5/16",
            ),
            "stochastic" => plain(Curve::Stochastic),
            _ => {
                let whole = name + &settings.concat();
                return easing(&whole).filter(|_| !whole.is_empty()).ok_or_else(|| unknown(text));
            }
        };
        curve.ok_or_else(|| ParseError::about(text, format!("is not right: {name} takes {takes}")))
    }
}

fn unknown(text: &str) -> ParseError {
    let near = near_matches(text, CURVE_NAMES);
    let hint = near.first().map_or(String::new(), |near| format!(" (did you mean {near}?)"));
    ParseError::about(text, format!("is not a curve{hint}; choose from {}", CURVE_NAMES.join(", ")))
}

fn steps(settings: &[&str]) -> Option<Curve> {
    match settings {
        [] => Some(Curve::Staircase(None)),
        [count] => count
            .parse()
            .ok()
            .filter(|count| (2..=MAX_CYCLES).contains(count))
            .map(|count| Curve::Staircase(Some(count))),
        levels => levels.iter().map(|level| share(level)).collect::<Option<_>>().map(Curve::Steps),
    }
}

fn bezier(numbers: &[f64]) -> Option<Curve> {
    let handles @ [x1, y1, x2, y2] =
        if numbers.is_empty() { [0.3, 0.0, 0.2, 1.0] } else { numbers.try_into().ok()? };
    let fits = |x: f64, y: f64| (0.0..=1.0).contains(&x) && (-1.0..=2.0).contains(&y);
    (fits(x1, y1) && fits(x2, y2)).then_some(Curve::Ramp(Ramp::Bezier(handles)))
}

fn easing(name: &str) -> Option<Curve> {
    let easing = match name.replace(['_', '-'], "").trim_start_matches("ease") {
        "in" => Easing::In,
        "out" => Easing::Out,
        "" | "inout" => Easing::InOut,
        "back" => Easing::Back,
        "bounce" => Easing::Bounce,
        "elastic" => Easing::Elastic,
        _ => return None,
    };
    Some(Curve::Ramp(Ramp::Easing(easing)))
}

fn euclidean(numbers: &[f64]) -> Option<Curve> {
    let [hits, slots] = if numbers.is_empty() { [5.0, 16.0] } else { numbers.try_into().ok()? };
    let fits = hits.fract() == 0.0 && slots.fract() == 0.0 && (1.0..=slots).contains(&hits);
    (fits && slots <= MAX_SLOTS as f64)
        .then_some(Curve::Euclidean { hits: hits as usize, slots: slots as usize })
}
