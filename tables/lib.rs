//! The tables that the rules are read from, at compile time. Each file explains its layout.

pub const KICKS: &[u8] = include_bytes!("kicks.txt");
pub const PIECES: &[u8] = include_bytes!("pieces.txt");
