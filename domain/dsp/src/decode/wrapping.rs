//! What surrounds a compressed stream: tags at either end, and the length on Ogg's last page.

use std::io;
use std::ops::Range;

use super::Source;
use super::chunks::bytes_at;

const ID3V1_BYTES: u64 = 128;
/// Of APEv2's footer, and of its header if it has one.
const APE_BYTES: u64 = 32;
const LONGEST_OGG_PAGE: u64 = 65_307;

/// The bytes between the ID3v2 tags at the start, and the APEv2 and ID3v1 tags at the end.
pub fn untagged(source: &mut dyn Source, length: u64) -> io::Result<Range<u64>> {
    let (mut start, mut end) = (0, length);
    while let [b'I', b'D', b'3', _, _, _, a, b, c, d] = bytes_at(source, start, 10)?[..] {
        start += 10 + [a, b, c, d].iter().fold(0, |size, byte| size << 7 | u64::from(byte & 0x7F));
    }
    if end > ID3V1_BYTES && bytes_at(source, end - ID3V1_BYTES, 3)? == b"TAG" {
        end -= ID3V1_BYTES;
    }
    let footer = bytes_at(source, end.saturating_sub(APE_BYTES), 24)?;
    if let Some([_, _, _, _, a, b, c, d, _, _, _, _, _, _, _, flags]) =
        footer.strip_prefix(b"APETAGEX")
    {
        let header = if flags & 0x80 == 0 { 0 } else { APE_BYTES };
        end = end.saturating_sub(u64::from(u32::from_le_bytes([*a, *b, *c, *d])) + header);
    }
    Ok(start.min(end)..end)
}

/// The frame at which the file's first stream ends, if its last page closes the file (RFC 3533).
pub fn ogg_end(source: &mut dyn Source, length: u64) -> io::Result<Option<u64>> {
    let first = bytes_at(source, 0, 18)?;
    let Some(serial) = first.get(14..).filter(|_| first.starts_with(b"OggS")) else {
        return Ok(None);
    };
    let tail = bytes_at(source, length.saturating_sub(LONGEST_OGG_PAGE), LONGEST_OGG_PAGE as _)?;
    let is_last =
        |page: &&[u8]| page.starts_with(b"OggS\0") && page[5] & 4 != 0 && page[14..] == *serial;
    let granule = tail.windows(18).rfind(is_last).and_then(|page| page[6..14].try_into().ok());
    Ok(granule.and_then(|bytes| u64::try_from(i64::from_le_bytes(bytes)).ok()))
}
