//! Datagrams to messages. Bundles are opened here, since rosc would follow them to any depth.

use rosc::{OscMessage, OscPacket};

const MAX_DEPTH: usize = 8;
pub const MAX_ADDRESS_BYTES: usize = 256;
const BUNDLE: &[u8] = b"#bundle\0";
const TIME_TAG_BYTES: usize = 8;

/// In order; time tags are ignored. Nothing if any part is malformed or past a limit.
pub fn messages(datagram: &[u8]) -> Option<Vec<OscMessage>> {
    let mut found = Vec::new();
    open(datagram, 0, &mut found)?;
    Some(found)
}

fn open(packet: &[u8], depth: usize, found: &mut Vec<OscMessage>) -> Option<()> {
    let Some(bundle) = packet.strip_prefix(BUNDLE) else {
        found.push(message(packet)?);
        return Some(());
    };
    let mut rest = bundle.get(TIME_TAG_BYTES..).filter(|_| depth < MAX_DEPTH)?;
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk()?;
        let element;
        (element, rest) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        open(element, depth + 1, found)?;
    }
    Some(())
}

fn message(packet: &[u8]) -> Option<OscMessage> {
    let length = packet.iter().position(|byte| *byte == 0).filter(|it| *it <= MAX_ADDRESS_BYTES)?;
    let rest = packet.get((length + 1).next_multiple_of(4)..).filter(|_| packet[0] == b'/')?;
    // Old senders leave the type tags out when there is no argument.
    if rest.is_empty() {
        return String::from_utf8(packet[..length].to_vec()).ok().map(OscMessage::from);
    }
    let arrays = rest.iter().take_while(|tag| **tag != 0).filter(|tag| **tag == b'[').count();
    (rest[0] == b',' && arrays <= MAX_DEPTH).then_some(())?;
    match rosc::decoder::decode_udp(packet).ok()?.1 {
        OscPacket::Message(message) => Some(message),
        OscPacket::Bundle(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nested(depth: usize) -> Vec<u8> {
        (0..depth).fold(b"/a\0\0,i\0\0\0\0\0\x07".to_vec(), |inner, _| {
            [BUNDLE, &[0; 8], &(inner.len() as u32).to_be_bytes(), &inner].concat()
        })
    }

    #[test]
    fn type_tags_may_be_missing_and_a_cut_packet_is_dropped() {
        assert_eq!(messages(b"/live/test\0\0").unwrap()[0].addr, "/live/test");
        let whole = nested(2);
        assert_eq!(messages(&whole).unwrap()[0].args, [7.into()]);
        assert!((0..whole.len()).filter(|end| messages(&whole[..*end]).is_some()).eq([16]));
    }
}
