//! Files that are refused, each with its cause and place.

use setwright_als::{ReadError, read};

use crate::made_up::{self, gzip, live_file, midi_file, song};

#[track_caller]
fn check(file: impl AsRef<[u8]>, message: &str) -> ReadError {
    let error = read(file.as_ref()).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
    error
}

#[test]
fn an_empty_file_is_named_as_empty() {
    for file in [Vec::new(), b"\xef\xbb\xbf \n".to_vec(), gzip(b"")] {
        assert!(!check(file, "the file is empty").is_too_large());
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    check("Dear diary", "not a Live file");
    check(gzip(b"{\"tracks\": []}"), "not a Live file");
    check("<?xml version=\"1.0\"?>\n<html><br></html>", "at line 2, is <html>");
    check("PK\x03\x04", "zip archive");
    check("RIFF\0\0\0\0WAVE", "audio file");
    check("version https://git-lfs.github.com/spec/v1", "Git LFS");
    check(gzip(&gzip(song().as_bytes())), "gzipped twice");
    check(live_file("<Groove><Name Value=\"Swing\" /></Groove>"), "holds <Groove>");
}

#[test]
fn a_file_cut_anywhere_is_named_as_truncated() {
    let packed = gzip(song().as_bytes());
    for length in 2..packed.len() {
        check(&packed[..length], &format!("truncated: its gzip data stops at byte {length}"));
    }
    let plain = song();
    let plain = plain.trim_end().as_bytes();
    for length in 1..plain.len() {
        check(&plain[..length], "truncated: its XML stops at line");
    }
    let midi = midi_file(96, &[b"\0\x90\x3c\x40", b"\0\xff\x2f\0"]);
    for length in 4..midi.len() {
        check(&midi[..length], &format!("truncated: it stops at byte {length}"));
    }
}

#[test]
fn damage_is_told_from_truncation() {
    let mut packed = gzip(song().as_bytes());
    let trailer = packed.len() - 8;
    packed[trailer] ^= 1;
    check(&packed, &format!("checksum at byte {trailer}"));
    packed[10] = 0xff;
    check(&packed, "gzip data is invalid near byte");
    check(live_file("<LiveSet>\n<Tracks>\n</LiveSet>\n"), "malformed at line 5");
    check(live_file("<LiveSet>\n<Name Value=\"open />\n</LiveSet>\n"), "malformed at line 4");
    check(song() + "<Ableton />", "a second root");
    check(midi_file(96, &[b"\0\x90\x3c\x40\0\xf4\0"]), "cannot be read at byte 26");
    check(midi_file(0, &[]), "division of zero at byte 12");
}

#[test]
fn entities_are_never_expanded() {
    let declared = "<!DOCTYPE Ableton [<!ENTITY more \"much more\">]>\n<Ableton ";
    let xml = song().replace("<Ableton ", declared).replace("\"Bus\"", "\"&more;\"");
    assert_eq!(made_up::read(&xml).set.tracks[0].name, "&more;");
}
