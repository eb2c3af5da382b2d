//! FLAC, MP3, Vorbis, AAC, ALAC, ADPCM and companded samples, through Symphonia.

use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::chunks::bytes_at;
use super::{Damage, DecodeError, Format, Source, Stream, Tags, wrapping};

/// Encoders count their delay and padding differently, by up to two MP3 frames or AAC's priming.
const LOSSY_SLACK_FRAMES: u64 = 4096;
/// Two of MP3's largest frames: a header that holds no audio, and a last one that was cut.
const BARE_SLACK_BYTES: u64 = 2 * 1441;
/// With its checksum. The reader leaves it out of a packet.
const ADTS_HEADER_BYTES: u64 = 9;

pub struct Compressed<'a> {
    reader: Box<dyn FormatReader + 'a>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    /// The sample rate and the channels, as the first packet decoded.
    shape: Option<(u32, usize)>,
    first_block: Option<Vec<Vec<f32>>>,
    declared: Option<u64>,
    /// How far from `declared` an intact file may end. None where that is only an estimate.
    slack: Option<u64>,
    frames: u64,
    bad_packets: u64,
    /// Where the last packet ended, in the track's units of time.
    packet_end: Option<i64>,
    holes: u64,
    /// Frames that the reader dropped as lying past the declared end.
    trimmed: u64,
    /// For a bare stream of unknown length, the bytes that no packet has accounted for. Its reader
    /// passes over damage without a word, and there are no timestamps to jump.
    stray_bytes: Option<u64>,
    container: &'static str,
    is_padded: bool,
}

type Opened<'a> = (Format, Tags, Compressed<'a>);

pub fn open<'a>(mut source: Box<dyn Source + 'a>, length: u64) -> Result<Opened<'a>, DecodeError> {
    let is_announced =
        matches!(
            &bytes_at(&mut *source, 0, 8)?[..],
            [0xFF, 0xE0..=0xFF, ..] | [b'I', b'D', b'3', ..] | [.., b'f', b't', b'y', b'p']
        ) || matches!(&bytes_at(&mut *source, 0, 4)?[..], b"fLaC" | b"OggS" | b"RIFF" | b"FORM");
    // Symphonia searches on for an MP3 after leading rubbish, and any large file has something
    // like the start of one. What then fails was never audio.
    probe(source, length).map_err(|error| match error {
        DecodeError::Unreadable { .. } => error,
        _ if is_announced => error,
        _ => DecodeError::NotAudio,
    })
}

fn probe<'a>(mut source: Box<dyn Source + 'a>, length: u64) -> Result<Opened<'a>, DecodeError> {
    let audio = wrapping::untagged(&mut *source, length)?;
    let ogg_end = wrapping::ogg_end(&mut *source, length)?;
    // FLAC's reader takes a trailing tag for part of the last frame, and drops both.
    let length =
        if bytes_at(&mut *source, audio.start, 4)? == b"fLaC" { audio.end } else { length };
    source.rewind()?;
    let source = KnownLength { source, length, position: 0 };
    let stream = MediaSourceStream::new(Box::new(source), Default::default());
    let probe = symphonia::default::get_probe();
    let mut reader = contained(|| {
        probe.probe(&Default::default(), stream, Default::default(), Default::default())
    })
    .map_err(refusal)?;
    let mut tags = Tags::default();
    let mut metadata = reader.metadata();
    while let Some(older) = metadata.pop() {
        tags.add(&older);
    }
    metadata.current().into_iter().for_each(|revision| tags.add(revision));

    let (track, decoder) = contained(|| audio_track(&*reader)).map_err(refusal)?;
    let codec = decoder.codec_info().short_name;
    let container = match reader.format_info().short_name {
        "isomp4" => "mp4",
        "wave" => "wav",
        other => other,
    };
    let parameters = decoder.codec_params();
    let bits = match codec {
        "flac" => parameters.bits_per_sample,
        // ALAC keeps its depth in the sixth byte of its own configuration.
        "alac" => parameters
            .extra_data
            .as_ref()
            .and_then(|bytes| bytes.get(5))
            .map(|bits| u32::from(*bits)),
        _ => None,
    };
    // Without a Xing or VBRI header, a bare stream's length is guessed from its first frames.
    let is_estimate = container == "aac" || (container == "mp3" && track.delay.is_none());
    // Ogg's reader gives up its own search for the end at a damaged page.
    let ogg_frames = ogg_end.map(|end| end.saturating_sub(track.start_ts.get().max(0) as u64));
    let mut stream = Compressed {
        reader,
        decoder,
        track: track.id,
        shape: None,
        first_block: None,
        // A fragmented MP4 states 0.
        declared: track.num_frames.or(ogg_frames).filter(|frames| *frames > 0),
        slack: (!is_estimate).then_some(if codec == "flac" { 0 } else { LOSSY_SLACK_FRAMES }),
        frames: 0,
        bad_packets: 0,
        packet_end: None,
        holes: 0,
        trimmed: 0,
        stray_bytes: is_estimate.then_some(audio.end - audio.start),
        container,
        is_padded: is_estimate || codec == "aac",
    };
    // Headers can leave the rate or the channels out, so the first packet decides.
    let (mut block, mut damage) = (Vec::new(), Vec::new());
    stream.read(&mut block, &mut damage);
    let Some((sample_rate, channels)) = stream.shape else {
        return Err(damage.first().map_or(DecodeError::NoSamples, DecodeError::damaged));
    };
    stream.first_block = Some(block);
    let format = Format {
        container: container.to_owned(),
        codec: codec.to_owned(),
        sample_rate,
        channels,
        bits,
        channel_mask: match stream.decoder.last_decoded().spec().channels() {
            Channels::Positioned(positions) => positions.bits() as u32,
            _ => 0,
        },
    };
    Ok((format, tags, stream))
}

fn audio_track(reader: &dyn FormatReader) -> Result<(Track, Box<dyn AudioDecoder>), Error> {
    let track = reader.default_track(TrackType::Audio);
    let found = track.and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
    let (track, parameters) = found.ok_or(Error::Unsupported("no audio track in a known codec"))?;
    let codecs = symphonia::default::get_codecs();
    if codecs.get_audio_decoder(parameters.codec).is_none() {
        return Err(Error::Unsupported("a codec for which there is no decoder, such as Opus"));
    }
    Ok((track.clone(), codecs.make_audio_decoder(parameters, &Default::default())?))
}

impl Compressed<'_> {
    fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.reader.next_packet() {
                // Another stream is chained to an Ogg file, as in a recorded broadcast.
                Err(Error::ResetRequired) => {
                    let (track, decoder) = audio_track(&*self.reader)?;
                    (self.track, self.decoder) = (track.id, decoder);
                    (self.declared, self.packet_end, self.trimmed) = (None, None, 0);
                }
                other => return other,
            }
        }
    }

    fn next(&mut self, block: &mut Vec<Vec<f32>>) -> Result<bool, Error> {
        while let Some(mut packet) = self.next_packet()? {
            if packet.track_id != self.track {
                continue;
            }
            // A reader skips what fails its checksum without a word, but the timestamps jump.
            let (start, length) = (packet.pts.get(), packet.block_dur().get());
            let last_end = self.packet_end.replace(start.saturating_add_unsigned(length));
            let is_late =
                |end: i64| start > end.saturating_add_unsigned(length.max(LOSSY_SLACK_FRAMES));
            self.holes += u64::from(last_end.is_some_and(is_late));
            if let Some(stray) = &mut self.stray_bytes {
                let header = if self.container == "aac" { ADTS_HEADER_BYTES } else { 0 };
                *stray = stray.saturating_sub(packet.data.len() as u64 + header);
                // The reader cuts at the length that it guessed.
                (packet.dur, packet.trim_end) = (packet.block_dur(), Duration::ZERO);
            }
            self.trimmed = self.trimmed.saturating_add(packet.trim_end.get());
            let decoded = match self.decoder.decode(&packet) {
                Ok(decoded) if decoded.is_empty() => continue,
                Ok(decoded) => decoded,
                Err(Error::DecodeError(_) | Error::IoError(_)) => {
                    self.bad_packets += 1;
                    continue;
                }
                Err(other) => return Err(other),
            };
            let shape = (decoded.spec().rate(), decoded.num_planes());
            if *self.shape.get_or_insert(shape) != shape {
                return Err(Error::ResetRequired);
            }
            decoded.copy_to_vecs_planar(block);
            self.frames += decoded.frames() as u64;
            return Ok(true);
        }
        Ok(false)
    }

    fn wrong_length(&self) -> Option<Damage> {
        if let Some(bytes) = self.stray_bytes {
            return (bytes > BARE_SLACK_BYTES).then_some(Damage::StrayBytes { bytes });
        }
        let (frames, declared, slack) = (self.frames, self.declared?, self.slack?);
        if frames + slack < declared && self.container == "ogg" {
            // Its length is on its last page, so the end is there.
            Some(Damage::Holes { count: 1 })
        } else if frames + slack < declared {
            Some(Damage::Truncated { frames, declared })
        } else {
            (frames > declared + slack).then_some(Damage::LongerThanDeclared { frames, declared })
        }
    }
}

impl Stream for Compressed<'_> {
    fn read(&mut self, block: &mut Vec<Vec<f32>>, damage: &mut Vec<Damage>) -> bool {
        if let Some(first) = self.first_block.take() {
            *block = first;
            return true;
        }
        let cause = match contained(|| self.next(block)) {
            Ok(true) => return true,
            Ok(false) if self.trimmed > 2 * LOSSY_SLACK_FRAMES => {
                Some("more follows the length that its header states".to_owned())
            }
            Ok(false) => None,
            Err(Error::ResetRequired) => Some("a stream of another format follows".to_owned()),
            Err(error) if is_end(&error) => Some("the file is truncated".to_owned()),
            Err(error) => Some(error.to_string()),
        };
        if self.bad_packets > 0 {
            damage.push(Damage::BadPackets { count: self.bad_packets });
        }
        if self.holes > 0 {
            damage.push(Damage::Holes { count: self.holes });
        }
        let stopped = cause.map(|cause| Damage::Stopped { frames: self.frames, cause });
        damage.extend(stopped.or(self.wrong_length().filter(|_| damage.is_empty())));
        false
    }

    fn expected_frames(&self) -> Option<u64> {
        self.declared
    }

    fn is_padded(&self) -> bool {
        self.is_padded
    }
}

/// A decoder that panics on a malformed file has met bad input, which is no bug of ours.
pub fn contained<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::DecodeError("the decoder gave up")))
}

fn is_end(error: &Error) -> bool {
    matches!(error, Error::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof)
}

fn refusal(error: Error) -> DecodeError {
    match error {
        Error::Unsupported(what) if what.contains("(probe)") => DecodeError::NotAudio,
        Error::Unsupported(what) if what.contains("missing moov") => {
            DecodeError::damaged("it is truncated, and lacks the index that an MP4 is read by")
        }
        Error::Unsupported(what) => DecodeError::Unsupported { what: what.to_owned() },
        Error::IoError(cause) => cause.into(),
        other => DecodeError::damaged(other),
    }
}

/// The first `length` bytes of a source.
struct KnownLength<'a> {
    source: Box<dyn Source + 'a>,
    length: u64,
    position: u64,
}

impl Read for KnownLength<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read =
            (&mut self.source).take(self.length.saturating_sub(self.position)).read(bytes)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for KnownLength<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.source.seek(match to {
            SeekFrom::End(offset) => SeekFrom::Start(self.length.saturating_add_signed(offset)),
            other => other,
        })?;
        Ok(self.position)
    }
}

impl MediaSource for KnownLength<'_> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
