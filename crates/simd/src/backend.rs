//! Which instruction set runs the kernels.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;
use quadrop_base::error::{Error, invalid, quote};

/// Proof that this CPU has an instruction set.
#[derive(Clone, Copy, Debug)]
pub enum Token {
    Scalar(fearless_simd::Fallback),
    #[cfg(target_arch = "x86_64")]
    Sse42(fearless_simd::Sse4_2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

/// An instruction set that kernels are compiled for.
pub trait Simd: fearless_simd::Simd {
    /// See [`apart`].
    #[inline(always)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

impl Simd for fearless_simd::Fallback {
    #[inline(never)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[cfg(target_arch = "x86_64")]
impl Simd for fearless_simd::Sse4_2 {}
#[cfg(target_arch = "x86_64")]
impl Simd for fearless_simd::Avx2 {}
#[cfg(target_arch = "x86_64")]
impl Simd for fearless_simd::Avx512 {}
#[cfg(target_arch = "aarch64")]
impl Simd for fearless_simd::Neon {}

/// Makes `$body` a function of its own on the scalar back end, and inlines it on the others.
///
/// That back end spells out every lane of every operation, and LLVM's time grows about as the square of a function's
/// length. One whole kernel can take it minutes.
#[macro_export]
macro_rules! apart {
    ($simd:expr, $body:expr) => {
        $simd.apart(
            #[inline(always)]
            || $body,
        )
    };
}

/// The same on every back end that splits a [`Wide`](super::Wide) vector, for a long stretch of work on those.
#[macro_export]
macro_rules! wide_apart {
    ($simd:expr, $body:expr) => {
        $crate::call_if_split(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

#[inline(always)]
pub fn call_if_split<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn call<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
        simd.vectorize(
            #[inline(always)]
            || {
                super::align_stack();
                work()
            },
        )
    }
    if const { super::has_wide_registers::<S>() } { work() } else { call(simd, work) }
}

/// Compiles `$body` once for each instruction set, and runs the copy that `$backend` names.
/// Every function that it calls with `$simd` must be `#[inline(always)]`.
#[macro_export]
macro_rules! with_simd {
    ($backend:expr, $simd:ident => $body:expr) => {{
        use $crate::{Token, Vectorize as _};
        match $backend.token() {
            Token::Scalar($simd) => $simd.vectorize(
                #[inline(never)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Token::Sse42($simd) => $simd.vectorize(
                #[inline(always)]
                || {
                    $crate::align_stack();
                    $body
                },
            ),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2($simd) => $simd.vectorize(
                #[inline(always)]
                || {
                    $crate::align_stack();
                    $body
                },
            ),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512($simd) => $simd.vectorize(
                #[inline(always)]
                || {
                    $crate::align_stack();
                    $body
                },
            ),
            #[cfg(target_arch = "aarch64")]
            Token::Neon($simd) => $simd.vectorize(
                #[inline(always)]
                || {
                    $crate::align_stack();
                    $body
                },
            ),
        }
    }};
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
        let mut tokens = vec![Token::Scalar(fearless_simd::Fallback::new())];
        #[cfg(target_arch = "x86_64")]
        {
            let level = Level::new();
            tokens.extend(level.as_sse4_2().map(Token::Sse42));
            tokens.extend(level.as_avx2().map(Token::Avx2));
            tokens.extend(level.as_avx512().map(Token::Avx512));
        }
        #[cfg(target_arch = "aarch64")]
        tokens.extend(Level::new().as_neon().map(Token::Neon));
        tokens.into_iter().map(Self).collect()
    }

    /// `scalar`, `sse4.2`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Scalar(_) => "scalar",
            #[cfg(target_arch = "x86_64")]
            Token::Sse42(_) => "sse4.2",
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
        Self::available().pop().expect("the scalar back end runs everywhere")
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
