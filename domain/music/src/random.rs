//! Seeded chance without state: the same seed and keys give the same number on every machine,
//! whatever else was drawn before.

/// From 0 up to 1.
pub(crate) fn share(seed: u64, keys: &[i64]) -> f64 {
    let state = keys.iter().fold(mix(seed), |state, key| mix(state ^ key.cast_unsigned()));
    (state >> 11) as f64 / (1_u64 << 53) as f64
}

/// From -1 up to 1.
pub(crate) fn signed(seed: u64, keys: &[i64]) -> f64 {
    2.0 * share(seed, keys) - 1.0
}

/// Draws in turn. The same seed gives the same draws on every machine.
pub struct Dice {
    seed: u64,
    drawn: i64,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice { seed, drawn: 0 }
    }

    /// From 0 up to 1.
    pub fn share(&mut self) -> f64 {
        self.drawn += 1;
        share(self.seed, &[self.drawn])
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.share() < chance
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }

    /// There must be at least one.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// A position, by its weight; nothing if none has any.
    pub fn weighted(&mut self, weights: &[f64]) -> Option<usize> {
        let mut left = self.share() * weights.iter().sum::<f64>();
        weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        })
    }

    /// Dice of their own, so that what they draw does not shift the draws of these.
    pub fn fork(&mut self) -> Dice {
        Dice::new(self.share().to_bits())
    }
}

/// One step of SplitMix64.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}
