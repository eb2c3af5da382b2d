//! Gets the XML text out of a file and back in: gzip or none, then the text's encoding.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use crate::ReadError;
use crate::limits::MAX_XML_BYTES;
use crate::reader::Reader;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// A checksum and the inflated size, four bytes each (RFC 1952, section 2.3).
const GZIP_TRAILER_BYTES: usize = 8;
/// The most that is inflated into memory on the trailer's word. Anything larger is measured
/// first, so that refusing a gzip bomb never takes more memory than this.
const TRUSTED_BYTES: u64 = 64_000_000;

pub struct Unpacked<'a> {
    pub text: Cow<'a, str>,
    pub packing: Packing,
    pub xml_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packing {
    pub(crate) gzip: bool,
    pub(crate) encoding: Encoding,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
    /// Not valid, so writing the text back would change it.
    Repaired,
}

impl Packing {
    /// The bytes of a file that is packed as the one that the text came from.
    pub fn pack(self, text: &str) -> io::Result<Vec<u8>> {
        let wide =
            |bytes: fn(u16) -> [u8; 2]| Cow::Owned(text.encode_utf16().flat_map(bytes).collect());
        let xml: Cow<[u8]> = match self.encoding {
            Encoding::Utf16Little => wide(u16::to_le_bytes),
            Encoding::Utf16Big => wide(u16::to_be_bytes),
            Encoding::Utf8 | Encoding::Repaired => text.as_bytes().into(),
        };
        if !self.gzip {
            return Ok(xml.into_owned());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&xml)?;
        encoder.finish()
    }
}

pub fn unpack<'a>(reader: &mut Reader, bytes: &'a [u8]) -> Result<Unpacked<'a>, ReadError> {
    let gzip = bytes.starts_with(&GZIP_MAGIC);
    let xml = if gzip { Cow::Owned(inflate(reader, bytes)?) } else { Cow::Borrowed(bytes) };
    let xml_bytes = xml.len();
    let (text, encoding) = decode(reader, xml)?;
    if text.len() as u64 > MAX_XML_BYTES {
        return Err(ReadError::FileTooLarge { limit: MAX_XML_BYTES });
    }
    Ok(Unpacked { text, packing: Packing { gzip, encoding }, xml_bytes })
}

fn inflate(reader: &mut Reader, bytes: &[u8]) -> Result<Vec<u8>, ReadError> {
    let claimed = bytes.last_chunk().map_or(0, |size| u64::from(u32::from_le_bytes(*size)));
    if claimed <= TRUSTED_BYTES {
        match inflate_up_to(claimed, reader, bytes) {
            Err(ReadError::InflatesTooFar { .. }) => {}
            result => return result,
        }
    }
    let (size, _) = copy_members(bytes, MAX_XML_BYTES, &mut io::sink())?;
    inflate_up_to(size, reader, bytes)
}

fn inflate_up_to(size: u64, reader: &mut Reader, bytes: &[u8]) -> Result<Vec<u8>, ReadError> {
    let mut xml = Vec::with_capacity(size as usize);
    let (_, left_over) = copy_members(bytes, size, &mut xml)?;
    if left_over > 0 {
        reader.warn(format_args!("{left_over} bytes after the gzip data were ignored"));
    }
    Ok(xml)
}

/// Inflates every gzip member. Gives the size of the output and of the input left over.
fn copy_members(bytes: &[u8], limit: u64, out: &mut dyn Write) -> Result<(u64, usize), ReadError> {
    let mut buffer = vec![0; 256 * 1024];
    let mut rest = bytes;
    let mut size = 0;
    let mut decoder = GzDecoder::new(rest);
    loop {
        let result = decoder.read(&mut buffer);
        rest = decoder.get_ref();
        let byte = bytes.len() - rest.len();
        match result.map_err(|error| gzip_error(&error, byte))? {
            0 if rest.starts_with(&GZIP_MAGIC) => decoder = GzDecoder::new(rest),
            0 => return Ok((size, rest.len())),
            count => {
                size += count as u64;
                if size > limit || out.write_all(&buffer[..count]).is_err() {
                    return Err(ReadError::InflatesTooFar { byte });
                }
            }
        }
    }
}

fn gzip_error(error: &io::Error, byte: usize) -> ReadError {
    if error.kind() == ErrorKind::UnexpectedEof {
        ReadError::TruncatedGzip { byte }
    } else if error.to_string().contains("checksum") {
        // flate2 tells this from other damage by its message alone.
        ReadError::BadChecksum { byte: byte.saturating_sub(GZIP_TRAILER_BYTES) }
    } else {
        ReadError::DamagedGzip { byte }
    }
}

/// Live writes UTF-8, but a set that has been through a text editor can come back as UTF-16.
fn decode<'a>(
    reader: &mut Reader,
    xml: Cow<'a, [u8]>,
) -> Result<(Cow<'a, str>, Encoding), ReadError> {
    let mut encoding = match *xml {
        [0xff, 0xfe, ..] | [b'<', 0, ..] => Encoding::Utf16Little,
        [0xfe, 0xff, ..] | [0, b'<', ..] => Encoding::Utf16Big,
        _ => Encoding::Utf8,
    };
    if encoding != Encoding::Utf8 {
        let unit =
            if encoding == Encoding::Utf16Big { u16::from_be_bytes } else { u16::from_le_bytes };
        let units = xml.as_chunks().0.iter().copied().map(unit);
        let mut repair = |_| {
            encoding = Encoding::Repaired;
            char::REPLACEMENT_CHARACTER
        };
        let text: String =
            char::decode_utf16(units).map(|letter| letter.unwrap_or_else(&mut repair)).collect();
        expect_xml(text.as_bytes())?;
        return Ok((Cow::Owned(text), encoding));
    }
    expect_xml(&xml)?;
    let mut repair = |bytes: &[u8], at: usize| {
        reader.warn(format_args!("the text is not UTF-8 at byte {at}; some names may be wrong"));
        encoding = Encoding::Repaired;
        Cow::Owned(String::from_utf8_lossy(bytes).into_owned())
    };
    let text = match xml {
        Cow::Borrowed(bytes) => str::from_utf8(bytes)
            .map_or_else(|error| repair(bytes, error.valid_up_to()), Cow::Borrowed),
        Cow::Owned(bytes) => String::from_utf8(bytes).map_or_else(
            |error| repair(error.as_bytes(), error.utf8_error().valid_up_to()),
            Cow::Owned,
        ),
    };
    Ok((text, encoding))
}

fn expect_xml(bytes: &[u8]) -> Result<(), ReadError> {
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let found = match start {
        [] => return Err(ReadError::Empty),
        [b'<', ..] => return Ok(()),
        [b'P', b'K', ..] => "it is a zip archive, which must be unpacked first",
        [0x1f, 0x8b, ..] => "it was gzipped twice, and must be unpacked once",
        [0, 5, 0x16, 7, ..] => "it is the metadata that macOS keeps beside a file, as ._NAME",
        _ if start.starts_with(b"version https://git-lfs") => {
            "it is a Git LFS pointer, which `git lfs pull` replaces with the file"
        }
        _ if [&b"RIFF"[..], b"FORM", b"fLaC", b"OggS", b"ID3"]
            .iter()
            .any(|magic| start.starts_with(magic)) =>
        {
            "it is an audio file"
        }
        _ => "byte 0 starts neither XML nor MIDI",
    };
    Err(ReadError::NotLive { found: found.into() })
}
