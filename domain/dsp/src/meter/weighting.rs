//! K-weighting and the weights of the channels (ITU-R BS.1770-4, Annex 1).

use std::f64::consts::PI;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x2};

use crate::Format;
use crate::bands::{THIRD_CENTRES_HZ, THIRDS};
use crate::biquad::Biquad;

/// The standard gives coefficients for 48 kHz only. These are the analogue filters whose bilinear
/// transforms they are, so that any rate gets the same curve.
pub fn sections(sample_rate: u32) -> [Biquad; 2] {
    let poles = |hz: f64, q: f64| {
        let k = (PI * hz / f64::from(sample_rate)).tan();
        let a0 = 1.0 + k / q + k * k;
        (k, a0, [2.0 * (k * k - 1.0) / a0, (1.0 - k / q + k * k) / a0])
    };
    let q = 0.707_175_236_955_419_6;
    let (k, a0, a) = poles(1_681.974_450_955_533, q);
    let high = 10f64.powf(3.999_843_853_973_347 / 20.0);
    let middle = high.powf(0.499_666_774_154_541_6) * k / q;
    let b = [high + middle + k * k, 2.0 * (k * k - high), high - middle + k * k].map(|b| b / a0);
    let (_, _, high_pass) = poles(38.135_470_876_024_44, 0.500_327_037_323_877_3);
    [Biquad { b, a }, Biquad { b: [1.0, -2.0, 1.0], a: high_pass }]
}

/// What the curve does to the power of each third octave.
pub fn third_weights() -> [f64; THIRDS] {
    static WEIGHTS: LazyLock<[f64; THIRDS]> = LazyLock::new(|| {
        let gain = |hz: f64| sections(48_000).map(|each| each.power_at(hz / 48_000.0));
        THIRD_CENTRES_HZ.map(|hz| gain(hz).iter().product())
    });
    *WEIGHTS
}

/// Table 3: the surrounds count 1.41 times, and the low-frequency channel not at all.
fn channel_weights(format: &Format) -> Vec<f64> {
    const LFE: u32 = 0x8;
    const BACK: u32 = 0x30;
    const SIDE: u32 = 0x600;
    let mask = match format.channels {
        1 | 2 => 0,
        count if format.channel_mask.count_ones() as usize == count => format.channel_mask,
        5 => 0x37,
        6 => 0x3F,
        8 => 0x63F,
        _ => 0,
    };
    let surround = if mask & SIDE == 0 { BACK } else { SIDE };
    let speakers = (0..32).map(|bit| 1 << bit).filter(|speaker| mask & speaker != 0);
    let weights = speakers.map(|speaker| match speaker {
        LFE => 0.0,
        _ if speaker & surround != 0 => 1.41,
        _ => 1.0,
    });
    weights.chain(std::iter::repeat(1.0)).take(format.channels).collect()
}

/// The last two inputs, outputs of the shelf and outputs of the high-pass, for two channels.
type State = [[f64; 2]; 6];

pub struct Weighting {
    level: Level,
    sections: [Biquad; 2],
    weights: Vec<f64>,
    states: Vec<State>,
}

impl Weighting {
    pub fn new(format: &Format) -> Self {
        Self {
            level: Level::new(),
            sections: sections(format.sample_rate),
            weights: channel_weights(format),
            states: vec![State::default(); format.channels.div_ceil(2)],
        }
    }

    /// The weighted sum of squares over all channels.
    pub fn energy(&mut self, block: &[Vec<f32>]) -> f64 {
        let mut energy = 0.0;
        for ((pair, weights), state) in
            block.chunks(2).zip(self.weights.chunks(2)).zip(&mut self.states)
        {
            let (first, second) = (&pair[0], &pair[pair.len() - 1]);
            let squares =
                dispatch!(self.level, simd => filter(simd, &self.sections, state, first, second));
            energy += weights.iter().zip(squares).map(|(weight, sum)| weight * sum).sum::<f64>();
            // In silence the state would decay into subnormals, which are many times slower.
            for value in state.as_flattened_mut().iter_mut().filter(|value| value.abs() < 1e-30) {
                *value = 0.0;
            }
        }
        energy
    }
}

/// A recursion cannot be spread over time, so the lanes hold two channels. The newest output
/// enters last, which leaves one multiply-add between a sample and the next.
#[inline(always)]
fn filter<S: Simd>(
    simd: S,
    sections: &[Biquad; 2],
    state: &mut State,
    first: &[f32],
    second: &[f32],
) -> [f64; 2] {
    let [Biquad { b, a }, Biquad { a: c, .. }] = *sections;
    let [mut x1, mut x2, mut y1, mut y2, mut z1, mut z2] =
        state.map(|pair| f64x2::load_array(simd, pair));
    let mut squares = f64x2::splat(simd, 0.0);
    for (first, second) in first.iter().zip(second) {
        let x = f64x2::load_array(simd, [f64::from(*first), f64::from(*second)]);
        let y = y1.mul_add(-a[0], y2.mul_add(-a[1], x.mul_add(b[0], x1.mul_add(b[1], x2 * b[2]))));
        let z = z1.mul_add(-c[0], z2.mul_add(-c[1], y + y1.mul_add(-2.0, y2)));
        squares = z.mul_add(z, squares);
        (x2, x1, y2, y1, z2, z1) = (x1, x, y1, y, z1, z);
    }
    *state = [x1, x2, y1, y2, z1, z2].map(|pair| pair.to_array());
    squares.to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_48_khz_the_coefficients_are_those_of_tables_1_and_2() {
        let [shelf, high_pass] = sections(48_000);
        let ours = [&shelf.b[..], &shelf.a, &high_pass.a].concat();
        let tables = [
            1.53512485958697,
            -2.69169618940638,
            1.19839281085285,
            -1.69065929318241,
            0.73248077421585,
            -1.99004745483398,
            0.99007225036621,
        ];
        for (ours, theirs) in ours.iter().zip(tables) {
            assert!((ours - theirs).abs() < 1e-9, "{ours} is not {theirs}");
        }
    }
}
