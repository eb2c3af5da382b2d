//! A second-order filter.

use std::f64::consts::TAU;

use rustfft::num_complex::Complex64;

/// Its `a0` is 1.
#[derive(Clone, Copy, Debug)]
pub struct Biquad {
    pub b: [f64; 3],
    pub a: [f64; 2],
}

impl Biquad {
    /// What it does to the power at so many cycles a sample.
    pub fn power_at(&self, frequency: f64) -> f64 {
        let (Biquad { b, a }, z) = (self, Complex64::cis(-TAU * frequency));
        ((b[0] + b[1] * z + b[2] * z * z) / (1.0 + a[0] * z + a[1] * z * z)).norm_sqr()
    }

    pub fn run(self, samples: impl Iterator<Item = f32>) -> impl Iterator<Item = f32> {
        // Keeps the state out of the subnormals, which are many times slower.
        const OFFSET: f64 = 1e-15;
        let (Biquad { b, a }, mut state) = (self, [0.0; 2]);
        samples.map(move |sample| {
            let x = f64::from(sample) + OFFSET;
            let y = b[0] * x + state[0];
            state = [b[1] * x + state[1] - a[0] * y, b[2] * x - a[1] * y];
            if y.abs() < 1e-12 { 0.0 } else { y as f32 }
        })
    }
}
