//! The files of the players that ship with quadrop. Each says what made it.

pub static ATTACK_START: &str = include_str!("fourwide-start.txt");
pub static ATTACK_GUIDELINE: &[u8] = include_bytes!("attack-guideline.safetensors");
pub static ATTACK_TETRIO: &[u8] = include_bytes!("attack-tetrio.safetensors");
pub static BCTS: &str = include_str!("bcts.txt");
pub static DELLACHERIE: &str = include_str!("dellacherie.txt");
pub static DQN: &[u8] = include_bytes!("dqn.safetensors");
pub static DT10: &str = include_str!("dt10.txt");
pub static DT20: &str = include_str!("dt20.txt");
pub static ELTETRIS: &str = include_str!("eltetris.txt");
pub static FIRST_PASS: &str = include_str!("first-pass.txt");
pub static FOURWIDE: &str = include_str!("fourwide.txt");
pub static LEE: &str = include_str!("lee.txt");
pub static MLP: &[u8] = include_bytes!("mlp.safetensors");
pub static MLP8: &[u8] = include_bytes!("mlp8.safetensors");
pub static PATTERNS: &[u8] = include_bytes!("patterns.safetensors");
pub static SCORE_START: &str = include_str!("score-start.txt");
pub static SCORE: &str = include_str!("score.txt");
pub static SZ: &[u8] = include_bytes!("sz.safetensors");
