//! Tests of reading files, through the public API, linked as one binary.

mod bad_input;
#[path = "../../../../tests/fuzzer/mod.rs"]
mod fuzzer;
mod made_up;
mod midi;
mod mutation;
mod odd_sets;
mod real_files;
mod sets;
