//! Who plays what, by ear.

use setwright_dsp::sketch::{Hearing, Measure, Source, Thirds};

use super::{LOWS, Latitude};

/// A track further under the rest than this is bleed, or silence.
const AUDIBLE_DB: f64 = -38.0;
/// Drum loops measure -6 to -4.4 dB of attack, and played lines under -7.6.
const STRUCK_DB: f64 = -6.8;
/// Of a track's loudness, what must lie in the lows for it to be a bass, or to hold a kick.
const BASS_DB: f64 = -8.0;
const KICK_DB: f64 = -15.0;
const KICK_HITS_DB: f64 = 6.0;
const DEEP: Thirds = 0..=7;
const FOREGROUND: Thirds = 14..=23;

pub struct Cast<'a> {
    /// Those that sound, returns aside.
    pub players: Vec<&'a Source>,
    pub drums: Vec<&'a Source>,
    pub kick: Option<&'a Source>,
    pub bass: Option<&'a Source>,
    pub lead: Option<&'a Source>,
}

impl<'a> Cast<'a> {
    pub fn of(hearing: &'a Hearing, latitude: &Latitude) -> Cast<'a> {
        let read =
            |measure: Measure, it: &Source| measure.of(&it.id).read(hearing).unwrap_or(f64::MIN);
        let most = |among: &[&'a Source], thirds: Thirds, is_fit: &dyn Fn(&Source) -> bool| {
            let level = |it: &Source| read(Measure::Level(thirds.clone()), it);
            among
                .iter()
                .copied()
                .filter(|it| is_fit(it))
                .max_by(|a, b| level(a).total_cmp(&level(b)))
        };
        let players: Vec<&Source> = (hearing.sources.iter())
            .filter(|it| {
                read(Measure::Prominence, it) > AUDIBLE_DB && !latitude.returns.contains(&it.id)
            })
            .collect();
        // A plucked bass has the attack of a drum, and none of its silence between hits.
        let is_plucked_bass = |it: &Source| {
            read(Measure::Bulge(0..=12), it) > 6.0 && it.sketch.low_hits_db() < KICK_HITS_DB
        };
        let (drums, others): (Vec<&Source>, Vec<&Source>) = players
            .iter()
            .partition(|it| read(Measure::Attack, it) > STRUCK_DB && !is_plucked_bass(it));
        let is_deep = |it: &Source, least: f64| read(Measure::Band(LOWS), it) > least;
        let has_hits = |it: &Source| is_deep(it, KICK_DB) && it.sketch.low_hits_db() > KICK_HITS_DB;
        let kick = most(&drums, DEEP, &has_hits);
        let others: Vec<&Source> =
            others.into_iter().filter(|it| !latitude.medleys.contains(&it.id)).collect();
        let bass = most(&others, DEEP, &|it| is_deep(it, BASS_DB));
        let lead = most(&others, FOREGROUND, &|it| bass.is_none_or(|bass| bass.id != it.id));
        Cast { players, drums, kick, bass, lead }
    }

    pub fn is_drum(&self, source: &Source) -> bool {
        self.drums.iter().any(|drum| drum.id == source.id)
    }

    /// Drums and bass.
    pub fn is_rhythm(&self, source: &Source) -> bool {
        self.is_drum(source) || self.bass.is_some_and(|bass| bass.id == source.id)
    }

    pub fn those(&self, is_chosen: impl Fn(&Source) -> bool) -> Vec<&'a Source> {
        self.players.iter().copied().filter(|it| is_chosen(it)).collect()
    }

    pub fn role(&self, source: &Source) -> &'static str {
        let is = |other: Option<&Source>| other.is_some_and(|other| other.id == source.id);
        let roles = [
            (is(self.kick), "drums with the kick"),
            (self.is_drum(source), "drums"),
            (is(self.bass), "bass"),
            (is(self.lead), "foreground"),
        ];
        roles.into_iter().find(|(fits, _)| *fits).map_or("backing", |(_, role)| role)
    }
}
