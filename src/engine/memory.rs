//! Gives freed memory back to the system.

/// glibc keeps what a large read has freed. The allocators of macOS and Windows let it go unasked.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "no safe interface offers this")]
pub fn release() {
    // SAFETY: it takes no pointer, and locks each arena itself.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release() {}
