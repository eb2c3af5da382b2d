"""control_playback acts at once, and reports only what Live shows."""

from harness import refusal


def control(studio, action, **arguments):
    result = studio.call("control_playback", action=action, **arguments)
    assert result["outcome"]["kind"] == "applied", result
    return result


def test_the_transport(studio, any_live):
    live = any_live
    live("song.loop_length = 32.0")
    control(studio, "locate", target="bar 3")
    assert live("[song.is_playing, song.current_song_time]") == [False, 8]
    control(studio, "play", target="bar 9")
    assert live("song.is_playing") is True and live("song.current_song_time") >= 32
    control(studio, "stop")
    control(studio, "stop")
    assert live("song.is_playing") is False and live("song.current_song_time") >= 32
    assert "looping bars 5-8" in control(studio, "loop", range="bars 5-8")["message"]
    assert live("[song.loop, song.loop_start, song.loop_length]") == [True, 16, 16]
    control(studio, "loop_off")
    assert live("song.loop") is False
    assert studio.call("list_changes")["changes"] == []


def test_launching_and_going_back_to_the_arrangement(studio, any_live):
    live = any_live
    live("song.tracks[1].clip_slots[2].create_clip(4.0)")
    control(studio, "launch", target="scene 3")
    assert 2 in live("[song.tracks[1].playing_slot_index, song.tracks[1].fired_slot_index]")
    control(studio, "stop_clips", target="track 2")
    control(studio, "back_to_arrangement")
    assert live("song.back_to_arranger") is False


def test_the_selection_can_be_moved_and_used_as_a_target(studio, live):
    live("song.tracks[1].clip_slots[2].create_clip(4.0)")
    control(studio, "select", target="track 2/scene 3")
    studio.apply("write_notes", target="selected", notes="1|1 C3 1/4")
    studio.set("selected", "mute", "on")
    assert live("len(song.tracks[1].clip_slots[2].clip.get_all_notes_extended())") == 1
    assert live("song.tracks[1].mute") is True


def test_an_action_that_live_ignores_is_not_applied(studio, live):
    live("standin.ignore_write()")
    assert studio.call("control_playback", action="play")["outcome"]["kind"] == "failed"


def test_what_cannot_be_done_is_refused(studio, live):
    for arguments, code in [
        ({"action": "locate", "target": "bar 9000"}, "INVALID_ARGUMENT"),
        ({"action": "launch", "target": "track 1/scene 1"}, "NOT_FOUND"),
        ({"action": "stop", "target": "track 1"}, "INVALID_ARGUMENT"),
        ({"action": "record"}, "NEEDS_CONFIRMATION"),
    ]:
        assert refusal(studio.call("control_playback", **arguments)) == code


def test_a_track_shows_the_clip_that_plays_and_the_one_that_waits(studio, live):
    live("song.tempo = 20.0; track = song.tracks[0]")
    live("[slot.create_clip(4.0) for slot in list(track.clip_slots)[:2]] and None")
    control(studio, "launch", target="track 1/scene 1")
    live.wait_for("track.playing_slot_index == 0")
    control(studio, "launch", target="track 1/scene 2")
    assert "playing scene 1; queued scene 2" in studio.text("read_set")
    control(studio, "stop_clips")
    assert "playing scene 1; queued stop" in studio.text("read_set", target="track 1")
