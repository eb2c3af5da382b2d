//! A compressor's gain, block by block: the feed-forward design of Giannoulis, Massberg and Reiss
//! (JAES 60, 2012), with an RMS detector. An expander follows the peaks.

use super::{BLOCK_S, Compression};

const DETECTOR_MS: f64 = 10.0;
const KNEE_DB: f32 = 6.0;

/// As factors of power, from the power of the key.
pub fn gains(settings: &Compression, key: impl Iterator<Item = f32>) -> Vec<f32> {
    let kept = |ms: f64| (-1000.0 * BLOCK_S / ms).exp() as f32;
    let [detector, attack, release] =
        [DETECTOR_MS, settings.attack_ms, settings.release_ms].map(kept);
    let detector = if settings.expands() { 0.0 } else { detector };
    let slope = (1.0 / settings.ratio - 1.0) as f32;
    let (mut level, mut held, mut excess) = (0.0f32, 0.0f32, 0.0f32);
    key.map(|power| {
        level = (power + detector * (level - power)).max(1e-12);
        let over = 10.0 * level.log10() - settings.threshold_db as f32;
        let bent = (over + KNEE_DB / 2.0).clamp(0.0, KNEE_DB).powi(2) / (2.0 * KNEE_DB)
            + (over - KNEE_DB / 2.0).max(0.0);
        held = bent.max(held * release).max(1e-6);
        let earlier = excess;
        excess = held + attack * (excess - held);
        10f32.powf((slope * (earlier + excess) / 2.0 + settings.makeup_db as f32) / 10.0)
    })
    .collect()
}
