//! Tells glibc's allocator when to keep freed memory and when to give it back.
//!
//! Left alone it gets both wrong: it returns each layer's buffers just before the next layer needs
//! them, which costs a sixth of the encoder's time, and holds on to scraps while the room is quiet.
//! Other allocators are left as they are.
#![cfg_attr(
    target_env = "gnu",
    expect(unsafe_code, reason = "calls to the C allocator")
)]

pub fn retain() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these set two thresholds, to values that `mallopt(3)` allows.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
    }
}

pub fn release() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only memory that has been freed.
    unsafe {
        libc::malloc_trim(0);
    }
}
