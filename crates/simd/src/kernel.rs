//! Compiles a kernel once for each instruction set, as functions that a profiler can name.
//!
//! Each use of `with_simd!` declares a type of its own, with a method for each back end. So a profile of `Sieve::sift`
//! shows `<Sieve::sift::Kernel as Compiled>::avx2`.

use fearless_simd::Fallback;
#[cfg(target_arch = "aarch64")]
use fearless_simd::Neon;
#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512};

/// The functions that one kernel is inlined into.
pub trait Compiled {
    fn scalar(work: impl FnOnce());
    #[cfg(target_arch = "x86_64")]
    fn avx2(proof: Avx2, work: impl FnOnce());
    #[cfg(target_arch = "x86_64")]
    fn avx512(proof: Avx512, work: impl FnOnce());
    #[cfg(target_arch = "aarch64")]
    fn neon(proof: Neon, work: impl FnOnce());
}

/// An instruction set that kernels are compiled for.
pub trait Simd: fearless_simd::Simd {
    /// Runs `work` in this back end's function of a kernel.
    fn enter<K: Compiled>(self, work: impl FnOnce());

    /// See [`apart`](crate::apart).
    #[inline(always)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

impl Simd for Fallback {
    #[inline(always)]
    fn enter<K: Compiled>(self, work: impl FnOnce()) {
        K::scalar(work);
    }

    #[inline(never)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// The whole module is compiled for it, so it runs in the plain function.
#[cfg(target_feature = "simd128")]
impl Simd for fearless_simd::WasmSimd128 {
    #[inline(always)]
    fn enter<K: Compiled>(self, work: impl FnOnce()) {
        K::scalar(work);
    }
}

macro_rules! back_ends {
    ($($architecture:literal $proof:ident $method:ident,)*) => {$(
        #[cfg(target_arch = $architecture)]
        impl Simd for $proof {
            #[inline(always)]
            fn enter<K: Compiled>(self, work: impl FnOnce()) {
                K::$method(self, work);
            }
        }
    )*};
}

back_ends! {
    "x86_64" Avx2 avx2,
    "x86_64" Avx512 avx512,
    "aarch64" Neon neon,
}

/// Declares `Kernel`, whose methods are inlined `always` or `never`.
#[doc(hidden)]
#[macro_export]
macro_rules! declare_kernel {
    ($inline:ident) => {
        struct Kernel;

        impl $crate::Compiled for Kernel {
            #[inline(never)]
            fn scalar(work: impl FnOnce()) {
                work();
            }

            $crate::declare_kernel! { $inline "x86_64" Avx2 avx2 }
            $crate::declare_kernel! { $inline "x86_64" Avx512 avx512 }
            $crate::declare_kernel! { $inline "aarch64" Neon neon }
        }
    };
    ($inline:ident $architecture:literal $proof:ident $method:ident) => {
        #[cfg(target_arch = $architecture)]
        $crate::target_function! {
            #[inline($inline)]
            fn $method(proof: $proof, work: impl FnOnce()) {
                $crate::align_stack();
                work();
            }
        }
    };
}

#[inline(always)]
pub fn run_kernel<K: Compiled, R>(simd: impl Simd, _: K, work: impl FnOnce() -> R) -> R {
    let mut result = None;
    simd.enter::<K>(
        #[inline(always)]
        || result = Some(work()),
    );
    result.expect("the kernel has run")
}

#[inline(always)]
pub fn run_if_split<S: Simd, R>(simd: S, kernel: impl Compiled, work: impl FnOnce() -> R) -> R {
    if const { crate::has_wide_registers::<S>() } { work() } else { run_kernel(simd, kernel, work) }
}

/// Compiles `$body` once for each instruction set, and runs the copy that `$backend` names.
/// Every function that it calls with `$simd` must be `#[inline(always)]`.
#[macro_export]
macro_rules! with_simd {
    (@run $simd:ident, $kernel:ident, $body:expr) => {
        $crate::run_kernel(
            $simd,
            $kernel,
            #[inline(always)]
            || $body,
        )
    };
    ($backend:expr, $simd:ident => $body:expr) => {{
        let kernel = {
            $crate::declare_kernel!(always);
            Kernel
        };
        match $backend.token() {
            $crate::Token::Baseline($simd) => $crate::with_simd!(@run $simd, kernel, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Avx2($simd) => $crate::with_simd!(@run $simd, kernel, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Avx512($simd) => $crate::with_simd!(@run $simd, kernel, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Token::Neon($simd) => $crate::with_simd!(@run $simd, kernel, $body),
        }
    }};
}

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

/// The same on every back end that splits a [`Wide`](crate::Wide) vector, for a long stretch of work on those.
#[macro_export]
macro_rules! wide_apart {
    ($simd:expr, $body:expr) => {
        $crate::run_if_split(
            $simd,
            {
                $crate::declare_kernel!(never);
                Kernel
            },
            #[inline(always)]
            || $body,
        )
    };
}
