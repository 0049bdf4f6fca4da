//! Running code in the default IEEE 754 mode, whatever mode the host program has set for the thread.
//!
//! Audio and game hosts turn on flush-to-zero, and a new thread inherits the mode of the thread that starts
//! it. Flush-to-zero or another rounding direction would change Throng's results, and an unmasked exception
//! would trap on the NaNs in unused SIMD lanes.
#![allow(unsafe_code, reason = "only assembly reaches the floating-point control register")]

/// Runs `work` with subnormal numbers, rounding to nearest and no traps, and then restores the thread's mode.
///
/// Every public call that compares or computes floats goes through this. In the default mode it costs one
/// read of a register.
#[inline(always)]
pub fn ieee<R>(work: impl FnOnce() -> R) -> R {
    if FloatMode::current() == FloatMode::DEFAULT { work() } else { FloatMode::DEFAULT.run(work) }
}

/// The control bits of a thread's floating-point unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(u32);

impl FloatMode {
    /// The mode that a process starts in.
    pub const DEFAULT: Self = Self(register::DEFAULT);

    /// The mode that an audio host sets, for tests. On a target without modes, it equals the default.
    pub const FLUSH_TO_ZERO: Self = Self(register::DEFAULT | register::FLUSH_TO_ZERO);

    /// Flush-to-zero with rounding towards zero, which changes the result of nearly every operation. It is
    /// for tests.
    pub const FLUSH_AND_TRUNCATE: Self = Self(Self::FLUSH_TO_ZERO.0 | register::TRUNCATE);

    /// This thread's mode.
    #[inline(always)]
    pub fn current() -> Self {
        Self(register::read())
    }

    /// Runs `work` in this mode.
    #[inline]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        let mut work = Some(work);
        let mut result = None;
        self.run_opaque(&mut || result = work.take().map(|work| work()));
        result.expect("the work has run")
    }

    /// The compiler assumes that arithmetic does not depend on the mode, and would move it across a change of
    /// mode. Calling `work` through an opaque pointer prevents that.
    #[cold]
    #[inline(never)]
    fn run_opaque(self, work: &mut dyn FnMut()) {
        let _restore = Restore(Self::current());
        register::write(self.0);
        std::hint::black_box(work)();
    }
}

/// Restores a mode when it is dropped, so also after a panic.
struct Restore(FloatMode);

impl Drop for Restore {
    fn drop(&mut self) {
        register::write(self.0.0);
    }
}

/// The x86 control register, MXCSR.
#[cfg(target_feature = "sse2")]
mod register {
    use std::arch::asm;

    /// Every exception is masked.
    pub const DEFAULT: u32 = 0x1F80;
    /// Flushes subnormal results (FTZ) and subnormal operands (DAZ).
    pub const FLUSH_TO_ZERO: u32 = 1 << 15 | 1 << 6;
    pub const TRUNCATE: u32 = 3 << 13;
    /// The status flags, which record exceptions and are not part of the mode.
    const FLAGS: u32 = 0x3F;

    #[inline(always)]
    pub fn read() -> u32 {
        let mut bits = 0;
        // SAFETY: the instruction writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits & !FLAGS
    }

    pub fn write(bits: u32) {
        // SAFETY: the instruction reads four bytes from `bits`. They come from a `FloatMode`, so no reserved
        // bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// The AArch64 control register, FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u32 = 0;
    pub const FLUSH_TO_ZERO: u32 = 1 << 24;
    pub const TRUNCATE: u32 = 3 << 22;

    #[inline(always)]
    pub fn read() -> u32 {
        let bits: u64;
        // SAFETY: the instruction only reads a register. The upper half, which is dropped, is reserved.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags)) };
        bits as u32
    }

    pub fn write(bits: u32) {
        // SAFETY: the bits come from a `FloatMode`, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(bits), options(nostack)) };
    }
}

/// Wasm has only the default mode, and other targets are assumed to be in the default mode.
#[cfg(not(any(target_feature = "sse2", target_arch = "aarch64")))]
mod register {
    pub const DEFAULT: u32 = 0;
    pub const FLUSH_TO_ZERO: u32 = 0;
    pub const TRUNCATE: u32 = 0;

    #[inline(always)]
    pub fn read() -> u32 {
        DEFAULT
    }

    pub fn write(_: u32) {}
}

#[cfg(all(test, any(target_feature = "sse2", target_arch = "aarch64")))]
mod tests {
    use std::{hint::black_box, panic::catch_unwind};

    use super::*;

    fn halved_least_normal() -> u32 {
        black_box(black_box(f32::MIN_POSITIVE) / 2.0).to_bits()
    }

    #[test]
    fn the_default_mode_holds_inside_and_the_hosts_comes_back() {
        let halves = FloatMode::FLUSH_TO_ZERO.run(|| {
            let before = halved_least_normal();
            let inside = ieee(halved_least_normal);
            assert!(catch_unwind(|| ieee(|| panic!("on purpose"))).is_err());
            [before, inside, halved_least_normal()]
        });
        assert_eq!(halves, [0, 1 << 22, 0]);
        assert_eq!(FloatMode::current(), FloatMode::DEFAULT);
    }
}
