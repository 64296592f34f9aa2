#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| quadrop::internals::fuzz::twenty48_board(bytes));
