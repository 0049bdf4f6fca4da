//! Computing by the IEEE 754 defaults, whatever mode the host has left the thread in.
//!
//! Audio and game hosts set flush-to-zero, and threads inherit it from the one that starts them. It would
//! change Throng's bits, as would another rounding direction, and an unmasked exception would trap on the
//! NaNs in unused lanes.
#![allow(unsafe_code, reason = "only assembly reaches the floating-point control register")]

/// Runs `work` with subnormal numbers, rounding to nearest and no traps, then puts back the thread's own mode.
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

    /// For tests: what an audio host sets. Where a target has no modes, it is the default.
    pub const FLUSH_TO_ZERO: Self = Self(register::DEFAULT | register::FLUSH_TO_ZERO);

    /// For tests: it also rounds towards zero, which shows in nearly every operation.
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

    /// The compiler takes arithmetic to be independent of the mode, and would move it across a change of
    /// mode. It cannot move what it cannot see.
    #[cold]
    #[inline(never)]
    fn run_opaque(self, work: &mut dyn FnMut()) {
        let _restore = Restore(Self::current());
        register::write(self.0);
        std::hint::black_box(work)();
    }
}

/// Puts a mode back, also after a panic.
struct Restore(FloatMode);

impl Drop for Restore {
    fn drop(&mut self) {
        register::write(self.0.0);
    }
}

/// MXCSR.
#[cfg(target_feature = "sse2")]
mod register {
    use std::arch::asm;

    /// Every exception is masked.
    pub const DEFAULT: u32 = 0x1F80;
    /// For results (FTZ), and for operands (DAZ).
    pub const FLUSH_TO_ZERO: u32 = 1 << 15 | 1 << 6;
    pub const TRUNCATE: u32 = 3 << 13;
    /// These record exceptions, and control nothing.
    const FLAGS: u32 = 0x3F;

    #[inline(always)]
    pub fn read() -> u32 {
        let mut bits = 0;
        // SAFETY: it writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits & !FLAGS
    }

    pub fn write(bits: u32) {
        // SAFETY: it reads four bytes from `bits`, which are a `FloatMode`'s and so set no reserved bit.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub const DEFAULT: u32 = 0;
    pub const FLUSH_TO_ZERO: u32 = 1 << 24;
    pub const TRUNCATE: u32 = 3 << 22;

    #[inline(always)]
    pub fn read() -> u32 {
        let bits: u64;
        // SAFETY: it only reads a register, whose upper half is reserved.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags)) };
        bits as u32
    }

    pub fn write(bits: u32) {
        // SAFETY: the bits are a `FloatMode`'s, and so set no reserved bit.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(bits), options(nostack)) };
    }
}

/// Wasm has only the default mode, and other targets are taken to be in it.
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
