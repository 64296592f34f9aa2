#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| quadrop::internals::fuzz::pattern(bytes));
