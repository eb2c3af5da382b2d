//! The chunks and events of a Standard MIDI file.
//!
//! midly decodes each event. The chunks are walked here because it stops without a word at a
//! damaged or truncated one, and a refusal has to name the byte.

use midly::{EventIter, MetaMessage, TrackEventKind};

use crate::ReadError;
use crate::limits::MAX_MIDI_BYTES;
use crate::reader::Reader;

/// Channel 10, which General MIDI keeps for drums.
pub const DRUM_CHANNEL: u8 = 9;
const CHUNK_HEADER_BYTES: usize = 8;

pub struct File<'a> {
    pub format: u16,
    pub division: Division,
    pub tracks: Vec<Chunk<'a>>,
}

#[derive(Clone, Copy)]
pub enum Division {
    TicksPerBeat(u16),
    TicksPerSecond(f64),
}

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    data: &'a [u8],
    /// The offset in the file at which it ends.
    end: usize,
}

pub struct Event<'a> {
    pub tick: u64,
    pub kind: TrackEventKind<'a>,
    /// It left out its status byte.
    pub running: bool,
}

/// Where the MIDI data starts, if this is a MIDI file. Windows can wrap one in RIFF.
pub fn header_offset(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"RMID") {
        return bytes.windows(4).position(|window| window == b"MThd");
    }
    bytes.starts_with(b"MThd").then_some(0)
}

pub fn parse<'a>(reader: &mut Reader, bytes: &'a [u8], at: usize) -> Result<File<'a>, ReadError> {
    if bytes.len() as u64 > MAX_MIDI_BYTES {
        return Err(ReadError::FileTooLarge { limit: MAX_MIDI_BYTES });
    }
    let truncated = |inside: String| ReadError::TruncatedMidi { byte: bytes.len(), inside };
    let damaged = |byte, cause: &str| ReadError::DamagedMidi { byte, cause: cause.into() };
    let (_, header) = chunk(bytes, at).ok_or_else(|| truncated("its header".into()))?;
    let &[format, declared, [high, low], ..] = header.data.as_chunks().0 else {
        return Err(damaged(at, "a header that is too short"));
    };
    let division = match (high, low) {
        (0, 0) | (0x80.., 0) => return Err(damaged(at + 12, "a time division of zero")),
        (..0x80, _) => Division::TicksPerBeat(u16::from_be_bytes([high, low])),
        // Frames a second, negated, where 29 stands for drop-frame; then ticks a frame.
        _ => Division::TicksPerSecond(match high.wrapping_neg() {
            29 => 29.97 * f64::from(low),
            frames => f64::from(frames) * f64::from(low),
        }),
    };

    let declared = usize::from(u16::from_be_bytes(declared));
    let mut tracks = Vec::new();
    let mut next = header.end;
    while tracks.len() < declared {
        let (name, chunk) = chunk(bytes, next)
            .ok_or_else(|| truncated(format!("track {} of {declared}", tracks.len() + 1)))?;
        // The standard tells readers to skip chunks that they do not know.
        if name == b"MTrk" {
            tracks.push(chunk);
        }
        next = chunk.end;
    }
    if bytes[next..].starts_with(b"MTrk") {
        reader.warn(format_args!("tracks beyond the {declared} in the header were left out"));
    }
    Ok(File { format: u16::from_be_bytes(format), division, tracks })
}

fn chunk(bytes: &[u8], at: usize) -> Option<(&[u8; 4], Chunk<'_>)> {
    let (name, rest) = bytes.get(at..)?.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let data = rest.get(..u32::from_be_bytes(*length) as usize)?;
    Some((name, Chunk { data, end: at + CHUNK_HEADER_BYTES + data.len() }))
}

impl<'a> Chunk<'a> {
    pub fn for_each_event(
        self,
        reader: &mut Reader,
        mut visit: impl FnMut(Event<'a>),
    ) -> Result<(), ReadError> {
        let mut events = EventIter::new(self.data);
        let (mut tick, mut status, mut ended) = (0, None, false);
        while let rest @ [_, ..] = events.unread() {
            if let Some((delta, after)) = system_message(rest) {
                reader.warn("system messages, which do not belong in a MIDI file, were skipped");
                tick += delta;
                events = EventIter::new(after);
                continue;
            }
            // The standard cancels running status at a meta event, but real files rely on it.
            *events.running_status_mut() = status;
            let Some(Ok(event)) = events.next() else {
                let byte = self.end - rest.len();
                let cause = "an event that cannot be read".into();
                return if ended { Ok(()) } else { Err(ReadError::DamagedMidi { byte, cause }) };
            };
            status = events.running_status().or(status);
            tick += u64::from(event.delta.as_int());
            ended |= event.kind == TrackEventKind::Meta(MetaMessage::EndOfTrack);
            let after_delta = rest.iter().skip_while(|&&byte| byte >= 0x80).nth(1);
            let running = after_delta.is_some_and(|&byte| byte < 0x80);
            visit(Event { tick, kind: event.kind, running });
        }
        Ok(())
    }
}

/// Some recorders save clock and song position messages, which midly refuses. If one comes next,
/// gives its delta time and what follows it.
fn system_message(events: &[u8]) -> Option<(u64, &[u8])> {
    let (delta, rest) = events.split_at(1 + events.iter().take(4).position(|&byte| byte < 0x80)?);
    let length = match rest.first()? {
        0xf2 => 3,
        0xf1 | 0xf3 => 2,
        0xf6 | 0xf8 | 0xfa..=0xfc | 0xfe => 1,
        _ => return None,
    };
    let delta = delta.iter().fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f));
    Some((delta, rest.get(length..)?))
}
