"""Who may talk to the script, and what they may reach."""

import os
import socket

import pytest
from script_rig import call, field, frame, put

HTTP = b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: http://localhost\r\n\r\n{}"
BAD_FRAMES = {
    "http": HTTP,
    "empty": frame(b""),
    "not utf-8": frame(b"\xff\xfe\x00"),
    "not json": frame(b"{nope"),
    "not an object": frame([1, 2]),
    "not a number": frame(b'{"op": "hello", "id": NaN}'),
    "too large a number": frame(b'{"op": "hello", "id": -1E+999}'),
    "a list for an id": frame({"op": "hello", "id": []}),
}
BAD_GREETINGS = {
    "wrong token": frame({"op": "hello", "token": "0" * 48}),
    "no token": frame({"op": "hello"}),
    "token of another type": frame({"op": "hello", "token": True}),
    "reload": frame({"op": "reload"}),
    "no greeting": b"",
    **BAD_FRAMES,
}


def closes_and_changes_nothing(rig, engine, peer, data):
    before = rig.standin.state()
    peer.socket.sendall(data + frame(engine.batch_request(put(["tempo"], 99))))
    if peer.identity:
        assert "the frame was refused: " in peer.reply()["error"]
    assert peer.reply() is None
    assert engine.read(field("tempo")) == {"tempo": 120}
    assert rig.standin.state() == before


@pytest.mark.parametrize("name", BAD_GREETINGS)
def test_a_bad_greeting_closes_that_connection_without_a_word(rig, engine, name):
    closes_and_changes_nothing(rig, engine, rig.stranger(), BAD_GREETINGS[name])


@pytest.mark.parametrize("name", BAD_FRAMES)
def test_a_bad_frame_closes_even_a_trusted_connection_and_says_why(rig, engine, name):
    closes_and_changes_nothing(rig, engine, rig.engine(), BAD_FRAMES[name])


def test_a_frame_may_arrive_a_byte_at_a_time(rig, engine):
    for byte in frame({"op": "hello", "id": 7}):
        engine.socket.sendall(bytes([byte]))
        rig.host.tick()
    assert engine.reply() == {"id": 7, "ok": engine.identity}


def test_a_silent_stranger_is_dropped_and_an_idle_engine_is_not(rig, engine, clock):
    stranger = rig.stranger()
    engine.ask(op="hello")
    clock.now += 60
    assert stranger.reply() is None
    assert engine.ask(op="hello") == engine.identity


def test_a_crowd_of_strangers_cannot_keep_the_engine_out(rig, engine):
    for _ in range(40):
        rig.stranger()
        rig.host.tick()
    assert rig.engine().identity == engine.ask(op="hello")


def test_it_listens_on_loopback_only(rig):
    assert rig.host.surface._server._listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_announcement_and_its_folders_are_for_the_user_alone(start_rig):
    umask = os.umask(0)
    try:
        rig = start_rig()
    finally:
        os.umask(umask)
    (path,) = rig.announcements()
    modes = [each.stat().st_mode & 0o777 for each in (path, path.parent, rig.home)]
    assert modes == [0o600, 0o700, 0o700]


def test_closing_live_withdraws_the_announcement_and_the_port(rig, clock):
    port, surface = rig.announcement()["port"], rig.host.surface
    surface.disconnect()
    clock.now += 2
    surface.update_display()
    assert rig.announcements() == []
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_deleted_announcement_comes_back(rig, clock):
    announced = rig.announcement()
    rig.announcements()[0].unlink()
    clock.now += 2
    rig.host.tick(10)
    assert rig.announcement() == announced


@pytest.mark.parametrize(
    "path",
    [["_live_ptr"], ["__class__"], ["view", "__dict__"], ["scale_name", "upper"], ["undo", "x"]],
    ids=".".join,
)
def test_only_public_members_of_live_objects_can_be_reached(engine, path):
    assert "not a public member" in engine.read({"key": "it", "path": path})["it"]["error"]
    for step in put(path, 1), call(path), put(["tempo"], {"id": "song", "path": path}):
        assert "not a public member" in engine.batch(step)["error"]


def test_a_negative_position_does_not_count_from_the_end(rig, engine):
    before_first = {"index_of": engine.track_ids()[0], "in": "tracks", "plus": -1}
    for position in -1, before_first:
        assert "negative" in engine.batch(put(["tracks", position, "mute"], True))["error"]
    assert not any(track.mute for track in rig.song.tracks)


def test_unknown_operations_and_steps_are_named(engine):
    assert "unknown operation 'eval'" in engine.error(op="eval", text="1")
    assert "unknown operation" in engine.error()
    assert "unknown step 'exec'" in engine.batch({"do": "exec", "on": "song"})["error"]
