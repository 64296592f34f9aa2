//! Which instruction set runs the kernels.

use std::fmt;
use std::str::FromStr;

use quadrop_base::error::{Error, invalid, quote};

use crate::Simd;

/// The back end that always runs. A WebAssembly module with SIMD loads only where that does, so it needs no other.
#[cfg(not(target_feature = "simd128"))]
type Baseline = fearless_simd::Fallback;
#[cfg(target_feature = "simd128")]
type Baseline = fearless_simd::WasmSimd128;

/// Proof that this CPU has an instruction set.
#[derive(Clone, Copy, Debug)]
pub enum Token {
    Baseline(Baseline),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

/// The back end that needs no instruction set, for work that is done once.
pub fn portable() -> impl Simd {
    fearless_simd::Fallback::new()
}

/// An instruction set that this CPU has. The choice changes the speed, and never a move or a count.
///
/// ```
/// let scalar: quadrop::Backend = "scalar".parse()?;
/// assert!(quadrop::Backend::available().contains(&scalar));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Backend(Token);

impl Backend {
    /// Every back end that this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        let tokens = [
            #[cfg(not(target_feature = "simd128"))]
            Some(Token::Baseline(Baseline::new())),
            #[cfg(target_feature = "simd128")]
            fearless_simd::Level::new().as_wasm_simd128().map(Token::Baseline),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(Token::Avx512),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::new().as_neon().map(Token::Neon),
        ];
        tokens.into_iter().flatten().map(Self).collect()
    }

    /// `scalar`, `avx2`, `avx512`, `neon` or `simd128`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Baseline(_) if cfg!(target_feature = "simd128") => "simd128",
            Token::Baseline(_) => "scalar",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
        }
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn token(self) -> Token {
        self.0
    }
}

/// The fastest back end that this CPU can run.
impl Default for Backend {
    fn default() -> Self {
        Self::available().pop().expect("the baseline runs everywhere")
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Backend {}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Takes a back end's name, or `auto` for the fastest.
impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = |name: &str| name.to_lowercase().replace(['.', '-', '_'], "");
        if plain(name) == "auto" {
            return Ok(Self::default());
        }
        let available = Self::available();
        available.iter().copied().find(|backend| plain(backend.name()) == plain(name)).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|backend| backend.name()).collect();
            invalid!("this CPU has no back end {}; choose from auto, {}", quote(name), names.join(", "))
        })
    }
}

quadrop_base::words! { Backend: str::parse, }
