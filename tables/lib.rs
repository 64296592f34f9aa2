//! The tables that the rules are read from, at compile time. Each file explains its layout.

pub const GUIDELINE: &str = concat!(include_str!("kicks.txt"), include_str!("guideline.txt"));
pub const TETRIO: &str = include_str!("tetrio.txt");
pub const PIECES: &[u8] = include_bytes!("pieces.txt");
