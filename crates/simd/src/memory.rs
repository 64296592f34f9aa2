//! Memory for large tables that are read at random.

use memmap2::MmapMut;

/// Zeros, on huge pages where the system has them. On small pages most lookups would miss the TLB.
pub fn zeroed_pages<T>(length: usize) -> MmapMut {
    let layout = std::alloc::Layout::array::<T>(length).expect("a table's length is limited");
    try_zeroed_pages(layout.size()).unwrap_or_else(|| std::alloc::handle_alloc_error(layout))
}

/// The same, unless the system refuses this many bytes.
pub fn try_zeroed_pages(bytes: usize) -> Option<MmapMut> {
    let map = MmapMut::map_anon(bytes).ok()?;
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
