//! The files of the players that ship with quadrop. Each says what made it.

/// A network for Tetris. A build for WebAssembly leaves its bytes out, so that a page can fetch them when it needs them.
pub struct Network {
    pub file: &'static str,
    pub bytes: Option<&'static [u8]>,
}

macro_rules! network {
    ($file:literal) => {
        Network {
            file: $file,
            bytes: if cfg!(target_family = "wasm") { None } else { Some(include_bytes!($file)) },
        }
    };
}

pub static ATTACK_START: &str = include_str!("fourwide-start.txt");
pub static ATTACK_GUIDELINE: Network = network!("attack-guideline.safetensors");
pub static ATTACK_TETRIO: Network = network!("attack-tetrio.safetensors");
pub static BCTS: &str = include_str!("bcts.txt");
pub static DELLACHERIE: &str = include_str!("dellacherie.txt");
pub static DQN: &[u8] = include_bytes!("dqn.safetensors");
pub static DT10: &str = include_str!("dt10.txt");
pub static DT20: &str = include_str!("dt20.txt");
pub static ELTETRIS: &str = include_str!("eltetris.txt");
pub static FIRST_PASS: &str = include_str!("first-pass.txt");
pub static FOURWIDE: &str = include_str!("fourwide.txt");
pub static LEE: &str = include_str!("lee.txt");
pub static MLP: Network = network!("mlp.safetensors");
pub static MLP8: Network = network!("mlp8.safetensors");
pub static PATTERNS: Network = network!("patterns.safetensors");
pub static SCORE_START: &str = include_str!("score-start.txt");
pub static SCORE: &str = include_str!("score.txt");
pub static SZ: Network = network!("sz.safetensors");
