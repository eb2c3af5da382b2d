//! The table of properties. It drives reading from Live and from files, writing, checking and
//! the reference page, so a new property is one new row.

use super::{Owner, Property};
use crate::units::Unit;
use crate::{Version, units};

macro_rules! table {
    ($($constant:ident = ($($column:expr),*) $(.$option:ident($($argument:expr)?))*;)*) => {
        $(pub const $constant: &Property = &Property::new($($column),*)$(.$option($($argument)?))*;)*
        pub const ALL: &[&Property] = &[$($constant),*];
    };
}

use Owner::{Chain, Clip, Device, Groove, Group, Locator, Main, Return, Scene, Song, Take, Track};
use Unit::{Choice, Color, Fader, Flag, Integer, Menu, Number, Object, Pan, Percent, Text, Time};

const MIXERS: &[Owner] = &[Track, Group, Return, Main];
const MUTABLE: &[Owner] = &[Track, Group, Return, Chain];
const OUTPUTS: &[Owner] = &[Track, Group, Return];
const SIMPLER: &[&str] = &["OriginalSimpler"];
const WAVETABLE: &[&str] = &["InstrumentVector"];
const DRIFT: &[&str] = &["Drift"];
const MELD: &[&str] = &["InstrumentMeld"];
const HYBRID: &[&str] = &["Hybrid"];
const RESONATOR: &[&str] = &["Transmute"];
const COMPRESSOR: &[&str] = &["Compressor2"];
const RACKS: &[&str] = &[
    "AudioEffectGroupDevice",
    "DrumGroupDevice",
    "InstrumentGroupDevice",
    "MidiEffectGroupDevice",
];
const SAMPLE_SETTINGS: &[&str] = &[
    "name",
    "sample_start",
    "sample_end",
    "sample_warp",
    "sample_warp_mode",
    "slice_by",
    "slice_division",
    "slice_regions",
    "slice_sensitivity",
    "slices",
];
const SECONDS: Unit = Number { min: 0.0, max: 86_400.0, suffix: "s" };
const AMOUNT: Unit = Number { min: 0.0, max: 100.0, suffix: "%" };
const BPM: Unit = Number { min: 20.0, max: 999.0, suffix: "BPM" };
const NUMERATORS: Unit = Integer { min: 1, max: 99 };

table! {
    NAME = ("name", &[Track, Group, Return, Main, Scene, Clip, Device, Chain, Take, Groove], "name", Text);
    COLOR = ("color", &[Track, Group, Return, Main, Scene, Clip], "color_index", Color).aka(&["colour", "color_index"]).xml("Color");

    TEMPO = ("tempo", &[Song], "tempo", BPM).aka(&["bpm"]);
    NUMERATOR = ("numerator", &[Song, Clip], "signature_numerator", NUMERATORS).aka(&["signature_numerator"]);
    DENOMINATOR = ("denominator", &[Song, Clip], "signature_denominator", Unit::Denominator).aka(&["signature_denominator"]);
    ROOT = ("root", &[Song], "root_note", Unit::PitchClass).aka(&["root_note"]);
    SCALE_NAME = ("scale_name", &[Song], "scale_name", Unit::Scale);
    SCALE_MODE = ("scale_mode", &[Song], "scale_mode", Flag).since(Version(12, 0, 5)).xml("InKey");
    SWING = ("swing", &[Song], "swing_amount", Percent).aka(&["swing_amount"]);
    METRONOME = ("metronome", &[Song], "metronome", Flag);
    LOOP = ("loop", &[Song], "loop", Flag).xml("Transport/LoopOn");
    LOOP_START = ("loop_start", &[Song], "loop_start", Time).read_only().xml("Transport/LoopStart");
    LOOP_LENGTH = ("loop_length", &[Song], "loop_length", Time).read_only().xml("Transport/LoopLength");
    GROOVE_AMOUNT = ("groove_amount", &[Song], "groove_amount", Percent);
    GLOBAL_QUANTIZATION = ("launch_quantization", &[Song], "clip_trigger_quantization", units::GLOBAL_QUANTIZATION).aka(&["quantization"]);
    RECORD_QUANTIZATION = ("record_quantization", &[Song], "midi_recording_quantization", units::RECORD_QUANTIZATION);
    PUNCH_IN = ("punch_in", &[Song], "punch_in", Flag);
    PUNCH_OUT = ("punch_out", &[Song], "punch_out", Flag);
    OVERDUB = ("overdub", &[Song], "arrangement_overdub", Flag).aka(&["arrangement_overdub"]);
    AUTOMATION_ARM = ("automation_arm", &[Song], "session_automation_record", Flag);
    LINK = ("link", &[Song], "is_ableton_link_enabled", Flag);
    LINK_START_STOP = ("link_start_stop", &[Song], "is_ableton_link_start_stop_sync_enabled", Flag);
    TEMPO_FOLLOWER = ("tempo_follower", &[Song], "tempo_follower_enabled", Flag);
    TUNING = ("tuning", &[Song], "tuning_system.name", Text).read_only().since(Version(12, 1, 0));
    RECORDING = ("recording", &[Song], "record_mode", Flag).read_only();
    SESSION_RECORDING = ("session_recording", &[Song], "session_record", Flag).read_only();
    PLAYING = ("playing", &[Song], "is_playing", Flag).read_only();
    PLAYHEAD = ("playhead", &[Song], "current_song_time", Time).read_only();
    SONG_LENGTH = ("song_length", &[Song], "song_length", Time).read_only();
    SESSION_OVERRIDE = ("session_override", &[Song], "back_to_arranger", Flag).read_only();
    FILE = ("file", &[Song], "file_path", Text).read_only().since(Version(11, 3, 25));
    SELECTED_TRACK = ("selected_track", &[Song], "view.selected_track", Object).read_only();
    SELECTED_SCENE = ("selected_scene", &[Song], "view.selected_scene", Object).read_only();
    SELECTED_CLIP = ("selected_clip", &[Song], "view.detail_clip", Object).read_only();
    SELECTED_DEVICE = ("selected_device", &[Song], "view.selected_track.view.selected_device", Object).read_only();

    VOLUME = ("volume", MIXERS, "mixer_device.volume.value", Fader).aka(&["level", "fader"]).xml("DeviceChain/Mixer/Volume/Manual");
    PAN = ("pan", MIXERS, "mixer_device.panning.value", Pan).aka(&["panning"]).xml("DeviceChain/Mixer/Pan/Manual");
    MUTE = ("mute", MUTABLE, "mute", Flag).aka(&["muted"]);
    SOLO = ("solo", MUTABLE, "solo", Flag).xml("DeviceChain/Mixer/SoloSink");
    ARM = ("arm", &[Track], "arm", Flag).aka(&["armed"]).incidental().xml("DeviceChain/MainSequencer/Recorder/IsArmed");
    MONITORING = ("monitoring", &[Track], "current_monitoring_state", Choice(&["in", "auto", "off"])).xml("DeviceChain/MainSequencer/MonitoringEnum");
    INPUT = ("input", &[Track], "input_routing_type", Menu).menu("available_input_routing_types").resets(&["input_channel"]).only_if("can_be_armed");
    INPUT_CHANNEL = ("input_channel", &[Track], "input_routing_channel", Menu).menu("available_input_routing_channels").only_if("can_be_armed");
    OUTPUT = ("output", OUTPUTS, "output_routing_type", Menu).menu("available_output_routing_types").resets(&["output_channel"]);
    OUTPUT_CHANNEL = ("output_channel", OUTPUTS, "output_routing_channel", Menu).menu("available_output_routing_channels");
    CROSSFADE = ("crossfade", OUTPUTS, "mixer_device.crossfade_assign", Choice(&["A", "none", "B"])).aka(&["crossfade_assign"]);
    PAN_MODE = ("pan_mode", MIXERS, "mixer_device.panning_mode", Choice(&["stereo", "split"]));
    PAN_LEFT = ("pan_left", MIXERS, "mixer_device.left_split_stereo.value", Pan);
    PAN_RIGHT = ("pan_right", MIXERS, "mixer_device.right_split_stereo.value", Pan);
    CROSSFADER = ("crossfader", &[Main], "mixer_device.crossfader.value", Unit::Crossfader);
    CUE_VOLUME = ("cue_volume", &[Main], "mixer_device.cue_volume.value", Fader);
    FOLDED = ("folded", &[Group], "fold_state", Flag).only_if("is_foldable").incidental();
    METER = ("meter", MIXERS, "output_meter_level", Unit::Meter).only_if("has_audio_output").read_only();
    FROZEN = ("frozen", &[Track], "is_frozen", Flag).read_only().xml("Freeze");
    // -2 while the track follows the Arrangement or is stopped by a stop button, -1 with no clip.
    PLAYING_SLOT = ("playing_slot", &[Track], "playing_slot_index", Integer { min: -2, max: i64::MAX }).read_only();
    // -2 while a stop is waiting for its launch point, -1 when nothing is.
    FIRED_SLOT = ("fired_slot", &[Track], "fired_slot_index", Integer { min: -2, max: i64::MAX }).read_only();
    TRACK_OVERRIDE = ("session_override", &[Track], "back_to_arranger", Flag).read_only().since(Version(12, 0, 5));
    VOLUME_AUTOMATION = ("volume_automation", MIXERS, "mixer_device.volume.automation_state", units::AUTOMATION).watched();
    PAN_AUTOMATION = ("pan_automation", MIXERS, "mixer_device.panning.automation_state", units::AUTOMATION).watched();

    MUTE_AUTOMATION = ("mute_automation", OUTPUTS, "mixer_device.track_activator.automation_state", units::AUTOMATION).watched();
    TEMPO_AUTOMATION = ("tempo_automation", &[Song], "master_track.mixer_device.song_tempo.automation_state", units::AUTOMATION).watched();
    AUTOMATED_SENDS = ("automated_sends", OUTPUTS, "mixer_device.sends", Text).via("automated_sends").watched();
    SCENE_TEMPO = ("tempo", &[Scene], "tempo", BPM).aka(&["bpm"]).switch("tempo_enabled");
    SCENE_NUMERATOR = ("numerator", &[Scene], "time_signature_numerator", NUMERATORS).switch("time_signature_enabled");
    SCENE_DENOMINATOR = ("denominator", &[Scene], "time_signature_denominator", Unit::Denominator).switch("time_signature_enabled");

    LOCATOR_NAME = ("name", &[Locator], "name", Text).writable_since(Version(12, 1, 0)).xml("Name");

    CLIP_MUTE = ("mute", &[Clip], "muted", Flag).aka(&["muted"]).xml("Disabled");
    LAUNCH_MODE = ("launch_mode", &[Clip], "launch_mode", Choice(&["trigger", "gate", "toggle", "repeat"])).xml("LaunchMode");
    LAUNCH_QUANTIZATION = ("launch_quantization", &[Clip], "launch_quantization", units::LAUNCH_QUANTIZATION).xml("LaunchQuantisation");
    LEGATO = ("legato", &[Clip], "legato", Flag).xml("Legato");
    VELOCITY_AMOUNT = ("velocity_amount", &[Clip], "velocity_amount", Percent).xml("VelocityAmount");
    GROOVE = ("groove", &[Clip], "groove", Object);
    HAS_ENVELOPES = ("has_envelopes", &[Clip], "has_envelopes", Flag).watched();
    GRID = ("grid", &[Clip], "view.grid_quantization", units::GRID);
    GRID_TRIPLET = ("grid_triplet", &[Clip], "view.grid_is_triplet", Flag);
    WARP = ("warp", &[Clip], "warping", Flag).aka(&["warping"]).via("warp").only_if("is_audio_clip");
    GAIN = ("gain", &[Clip], "gain", Unit::ClipGain).only_if("is_audio_clip").xml("SampleVolume");
    TRANSPOSE = ("transpose", &[Clip], "pitch_coarse", Unit::Semitones).aka(&["pitch", "pitch_coarse"]).only_if("is_audio_clip").xml("PitchCoarse");
    DETUNE = ("detune", &[Clip], "pitch_fine", Number { min: -49.0, max: 49.0, suffix: "ct" }).aka(&["pitch_fine"]).only_if("is_audio_clip").xml("PitchFine");
    WARP_MODE = ("warp_mode", &[Clip], "warp_mode", units::WARP_MODE).only_if("is_audio_clip").xml("WarpMode");
    WARP_MARKERS = ("warp_markers", &[Clip], "warp_markers", Unit::WarpMarkers).via("warp_markers").only_if("warping");
    RAM_MODE = ("ram_mode", &[Clip], "ram_mode", Flag).only_if("is_audio_clip");

    GROOVE_BASE = ("base", &[Groove], "base", Choice(&["1/4", "1/8", "1/8t", "1/16", "1/16t", "1/32"]));
    GROOVE_QUANTIZE = ("quantize", &[Groove], "quantization_amount", AMOUNT);
    GROOVE_TIMING = ("timing", &[Groove], "timing_amount", AMOUNT);
    GROOVE_RANDOM = ("random", &[Groove], "random_amount", AMOUNT);
    GROOVE_VELOCITY = ("velocity", &[Groove], "velocity_amount", Number { min: -100.0, max: 100.0, suffix: "%" });

    DEVICE_ON = ("on", &[Device], "parameters.0.value", Unit::Switch).aka(&["active", "enabled", "device_on"]).xml("On/Manual");
    SIDECHAIN = ("sidechain", &[Device], "input_routing_type", Menu).on(COMPRESSOR).menu("available_input_routing_types").resets(&["sidechain_channel"]).aka(&["side_chain", "sidechain_source"]);
    SIDECHAIN_CHANNEL = ("sidechain_channel", &[Device], "input_routing_channel", Menu).on(COMPRESSOR).menu("available_input_routing_channels");
    MACROS = ("macros", &[Device], "visible_macro_count", Integer { min: 1, max: 16 }).on(RACKS).via("macros").since(Version(11, 2, 10));
    VARIATIONS = ("variations", &[Device], "variation_count", Integer { min: 0, max: i64::MAX }).on(RACKS).watched();
    MACROS_MAPPED = ("macros_mapped", &[Device], "has_macro_mappings", Flag).on(RACKS).watched();
    EQ_MODE = ("eq_mode", &[Device], "global_mode", Choice(&["stereo", "left/right", "mid/side"])).on(&["Eq8"]);
    OVERSAMPLE = ("oversample", &[Device], "oversample", Flag).on(&["Eq8"]);
    IR_CATEGORY = ("ir_category", &[Device], "ir_category_index", Menu).on(HYBRID).menu("ir_category_list").resets(&["ir_file"]);
    IR_FILE = ("ir_file", &[Device], "ir_file_index", Menu).on(HYBRID).menu("ir_file_list");
    IR_SHAPING = ("ir_shaping", &[Device], "ir_time_shaping_on", Flag).on(HYBRID);
    IR_ATTACK = ("ir_attack", &[Device], "ir_attack_time", Number { min: 0.0, max: 3.0, suffix: "s" }).on(HYBRID);
    IR_DECAY = ("ir_decay", &[Device], "ir_decay_time", Number { min: 0.02, max: 20.0, suffix: "s" }).on(HYBRID);
    IR_SIZE = ("ir_size", &[Device], "ir_size_factor", Number { min: 0.2, max: 5.0, suffix: "x" }).on(HYBRID);
    ROAR_LISTEN = ("envelope_listen", &[Device], "env_listen", Flag).on(&["Roar"]).since(Version(12, 0, 0));
    ROAR_ROUTING = ("routing_mode", &[Device], "routing_mode_index", Menu).on(&["Roar"]).menu("routing_mode_list").since(Version(12, 0, 0));
    SHIFTER_MODE = ("pitch_mode", &[Device], "pitch_mode_index", Menu).on(&["Shifter"]).menu("pitch_mode_list");
    BEND_RANGE = ("bend_range", &[Device], "pitch_bend_range", Integer { min: 0, max: 24 }).on(&["Shifter", "Transmute", "Drift"]).aka(&["pitch_bend_range"]);
    PITCH_SOURCE = ("pitch_source", &[Device], "pitch_mode", Choice(&["internal", "MIDI"])).on(RESONATOR);
    FREQUENCY_MODE = ("frequency_mode", &[Device], "frequency_dial_mode", Choice(&["Hz", "note"])).on(RESONATOR);
    MIDI_GATE = ("midi_gate", &[Device], "midi_gate", Choice(&["off", "on"])).on(RESONATOR);
    MOD_MODE = ("mod_mode", &[Device], "mod_mode", Choice(&["none", "chorus", "wander", "granular"])).on(RESONATOR);
    POLYPHONY = ("polyphony", &[Device], "polyphony", Choice(&["2", "4", "8", "16"])).on(RESONATOR);
    MELD_VOICES = ("meld_voices", &[Device], "poly_voices", Choice(&["2", "3", "4", "5", "6", "8", "12"])).on(MELD).since(Version(12, 0, 0));
    MELD_UNISON = ("meld_unison", &[Device], "unison_voices", Choice(&["off", "2", "3", "4"])).on(MELD).since(Version(12, 0, 0));
    RECORD_LENGTH = ("record_length", &[Device], "record_length_index", Menu).on(&["Looper"]).menu("record_length_list").since(Version(12, 0, 5));
    THEN_OVERDUB = ("overdub_after_record", &[Device], "overdub_after_record", Flag).on(&["Looper"]).since(Version(12, 0, 5));

    SAMPLE = ("sample", &[Device], "sample.file_path", Text).on(SIMPLER).via("sample").resets(SAMPLE_SETTINGS).writable_since(Version(12, 4, 6));
    PLAYBACK_MODE = ("playback_mode", &[Device], "playback_mode", Choice(&["classic", "one-shot", "slice"])).on(SIMPLER).resets(&["slices"]);
    SLICE_PLAYBACK = ("slice_playback", &[Device], "slicing_playback_mode", Choice(&["mono", "poly", "thru"])).on(SIMPLER);
    VOICES = ("voices", &[Device], "voices", Integer { min: 1, max: 32 }).on(SIMPLER);
    RETRIGGER = ("retrigger", &[Device], "retrigger", Flag).on(SIMPLER);
    SAMPLE_START = ("sample_start", &[Device], "sample.start_marker", SECONDS).on(SIMPLER).via("frames").resets(&["slices"]);
    SAMPLE_END = ("sample_end", &[Device], "sample.end_marker", SECONDS).on(SIMPLER).via("frames").resets(&["slices"]);
    SAMPLE_WARP = ("sample_warp", &[Device], "sample.warping", Flag).on(SIMPLER);
    SAMPLE_WARP_MODE = ("sample_warp_mode", &[Device], "sample.warp_mode", units::WARP_MODE).on(SIMPLER);
    SLICE_BY = ("slice_by", &[Device], "sample.slicing_style", Choice(&["transient", "beat", "region", "manual"])).on(SIMPLER).resets(&["slices"]);
    SLICE_DIVISION = ("slice_division", &[Device], "sample.slicing_beat_division", units::SLICE_DIVISION).on(SIMPLER).resets(&["slices"]);
    SLICE_REGIONS = ("slice_regions", &[Device], "sample.slicing_region_count", Integer { min: 2, max: 64 }).on(SIMPLER).resets(&["slices"]);
    SLICE_SENSITIVITY = ("slice_sensitivity", &[Device], "sample.slicing_sensitivity", Percent).on(SIMPLER).resets(&["slices"]);
    SLICES = ("slices", &[Device], "sample.slices", Unit::Slices).on(SIMPLER).via("slices");

    OSC1_CATEGORY = ("osc1_category", &[Device], "oscillator_1_wavetable_category", Menu).on(WAVETABLE).menu("oscillator_wavetable_categories").resets(&["osc1_wavetable"]);
    OSC1_WAVETABLE = ("osc1_wavetable", &[Device], "oscillator_1_wavetable_index", Menu).on(WAVETABLE).menu("oscillator_1_wavetables");
    OSC1_EFFECT = ("osc1_effect", &[Device], "oscillator_1_effect_mode", units::OSCILLATOR_EFFECT).on(WAVETABLE);
    OSC2_CATEGORY = ("osc2_category", &[Device], "oscillator_2_wavetable_category", Menu).on(WAVETABLE).menu("oscillator_wavetable_categories").resets(&["osc2_wavetable"]);
    OSC2_WAVETABLE = ("osc2_wavetable", &[Device], "oscillator_2_wavetable_index", Menu).on(WAVETABLE).menu("oscillator_2_wavetables");
    OSC2_EFFECT = ("osc2_effect", &[Device], "oscillator_2_effect_mode", units::OSCILLATOR_EFFECT).on(WAVETABLE);
    FILTER_ROUTING = ("filter_routing", &[Device], "filter_routing", Choice(&["serial", "parallel", "split"])).on(WAVETABLE);
    UNISON = ("unison", &[Device], "unison_mode", units::UNISON).on(WAVETABLE);
    UNISON_VOICES = ("unison_voices", &[Device], "unison_voice_count", Integer { min: 2, max: 8 }).on(WAVETABLE);
    VOICING = ("voicing", &[Device], "mono_poly", Choice(&["mono", "poly"])).on(&["InstrumentVector", "InstrumentMeld", "Transmute"]);
    POLY_VOICES = ("poly_voices", &[Device], "poly_voices", Choice(&["2", "3", "4", "5", "6", "7", "8", "16"])).on(WAVETABLE);
    MODULATION = ("modulation", &[Device], "visible_modulation_target_names", Unit::Matrix).on(WAVETABLE).via("matrix").aka(&["matrix", "mod_matrix"]);

    VOICE_MODE = ("voice_mode", &[Device], "voice_mode_index", Menu).on(DRIFT).menu("voice_mode_list").since(Version(11, 3, 2));
    VOICE_COUNT = ("voice_count", &[Device], "voice_count_index", Menu).on(DRIFT).menu("voice_count_list").since(Version(11, 3, 2));
    MOD_SOURCE_1 = ("mod_source_1", &[Device], "mod_matrix_source_1_index", Menu).on(DRIFT).menu("mod_matrix_source_1_list").since(Version(11, 3, 2));
    MOD_TARGET_1 = ("mod_target_1", &[Device], "mod_matrix_target_1_index", Menu).on(DRIFT).menu("mod_matrix_target_1_list").since(Version(11, 3, 2));
    MOD_SOURCE_2 = ("mod_source_2", &[Device], "mod_matrix_source_2_index", Menu).on(DRIFT).menu("mod_matrix_source_2_list").since(Version(11, 3, 2));
    MOD_TARGET_2 = ("mod_target_2", &[Device], "mod_matrix_target_2_index", Menu).on(DRIFT).menu("mod_matrix_target_2_list").since(Version(11, 3, 2));
    MOD_SOURCE_3 = ("mod_source_3", &[Device], "mod_matrix_source_3_index", Menu).on(DRIFT).menu("mod_matrix_source_3_list").since(Version(11, 3, 2));
    MOD_TARGET_3 = ("mod_target_3", &[Device], "mod_matrix_target_3_index", Menu).on(DRIFT).menu("mod_matrix_target_3_list").since(Version(11, 3, 2));
    MOD_FILTER_SOURCE_1 = ("filter_source_1", &[Device], "mod_matrix_filter_source_1_index", Menu).on(DRIFT).menu("mod_matrix_filter_source_1_list").since(Version(11, 3, 2));
    MOD_FILTER_SOURCE_2 = ("filter_source_2", &[Device], "mod_matrix_filter_source_2_index", Menu).on(DRIFT).menu("mod_matrix_filter_source_2_list").since(Version(11, 3, 2));
    MOD_PITCH_SOURCE_1 = ("pitch_source_1", &[Device], "mod_matrix_pitch_source_1_index", Menu).on(DRIFT).menu("mod_matrix_pitch_source_1_list").since(Version(11, 3, 2));
    MOD_PITCH_SOURCE_2 = ("pitch_source_2", &[Device], "mod_matrix_pitch_source_2_index", Menu).on(DRIFT).menu("mod_matrix_pitch_source_2_list").since(Version(11, 3, 2));
    MOD_SHAPE_SOURCE = ("shape_source", &[Device], "mod_matrix_shape_source_index", Menu).on(DRIFT).menu("mod_matrix_shape_source_list").since(Version(11, 3, 2));
    MOD_LFO_SOURCE = ("lfo_source", &[Device], "mod_matrix_lfo_source_index", Menu).on(DRIFT).menu("mod_matrix_lfo_source_list").since(Version(11, 3, 2));

    CHAIN_VOLUME = ("volume", &[Chain], "mixer_device.volume.value", Fader).xml("MixerDevice/Volume/Manual");
    CHAIN_PAN = ("pan", &[Chain], "mixer_device.panning.value", Pan).aka(&["panning"]).xml("MixerDevice/Panorama/Manual");
    PAD = ("pad", &[Chain], "in_note", Unit::Pitch).aka(&["in_note"]).since(Version(12, 3, 0));
    PLAYS_NOTE = ("plays", &[Chain], "out_note", Unit::Pitch).aka(&["out_note"]);
    CHOKE = ("choke", &[Chain], "choke_group", Integer { min: 0, max: 16 }).aka(&["choke_group"]);
}
