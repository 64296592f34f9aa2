//! Memory for large tables that are read at random.

/// Bytes that start on a cache line.
#[cfg(not(target_family = "wasm"))]
pub type Pages = memmap2::MmapMut;
#[cfg(target_family = "wasm")]
pub use heap::{Pages, try_zeroed_pages};

/// Zeros, on huge pages where the system has them. On small pages most lookups would miss the TLB.
pub fn zeroed_pages<T>(length: usize) -> Pages {
    let layout = std::alloc::Layout::array::<T>(length).expect("a table's length is limited");
    try_zeroed_pages(layout.size()).unwrap_or_else(|| std::alloc::handle_alloc_error(layout))
}

/// The same, unless the system refuses this many bytes.
#[cfg(not(target_family = "wasm"))]
pub fn try_zeroed_pages(bytes: usize) -> Option<Pages> {
    let map = Pages::map_anon(bytes).ok()?;
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Some(map)
}

/// Asks for a value's cache line without waiting for it, where the instruction set can.
///
/// It makes n-tuple training from 10% to 40% faster, measured on Zen 3.
#[inline(always)]
#[allow(unsafe_code, reason = "stable Rust has no safe way")]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the instruction needs SSE, which every x86-64 CPU has. It reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            std::ptr::from_ref(value).cast(),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// A browser has no pages to map.
#[cfg(target_family = "wasm")]
mod heap {
    use std::ops::{Deref, DerefMut, Range};

    const LINE: usize = 64;

    #[derive(Debug)]
    pub struct Pages(Vec<u8>, Range<usize>);

    pub fn try_zeroed_pages(bytes: usize) -> Option<Pages> {
        let mut memory = Vec::new();
        memory.try_reserve_exact(bytes.checked_add(LINE)?).ok()?;
        memory.resize(bytes + LINE, 0);
        let start = memory.as_ptr().addr().wrapping_neg() % LINE;
        Some(Pages(memory, start..start + bytes))
    }

    impl Deref for Pages {
        type Target = [u8];

        fn deref(&self) -> &[u8] {
            &self.0[self.1.clone()]
        }
    }

    impl DerefMut for Pages {
        fn deref_mut(&mut self) -> &mut [u8] {
            &mut self.0[self.1.clone()]
        }
    }
}
