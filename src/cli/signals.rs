//! Which signals stop a job.

use std::ffi::c_int;

use signal_hook::consts::{SIGINT, SIGTERM};

/// Ctrl-C, and the requests to end that were not ignored at the start, as a hang-up is under `nohup`.
#[cfg(unix)]
pub(super) fn stopping_signals() -> impl Iterator<Item = c_int> {
    [SIGTERM, signal_hook::consts::SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGINT])
}

#[cfg(not(unix))]
pub(super) fn stopping_signals() -> impl Iterator<Item = c_int> {
    [SIGTERM, SIGINT].into_iter()
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe call reads a signal's action without changing it")]
fn is_ignored(signal: c_int) -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with a null new action, `sigaction` changes nothing, and only writes the current one to `action`, which
    // is of its type. All zeros are a valid value of that plain C struct, so it is initialised even if the call fails.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
