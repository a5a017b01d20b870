//! Int8 layers on whichever vector instructions this CPU turns out to have, and the mapped file
//! that holds their weights. Work is spread over the caller's rayon pool.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod curves;
mod filterbank;
pub mod float;
mod linear;
mod product;
mod quantise;
mod weights;

pub use curves::{exponentiate, gelu};
pub use filterbank::Filterbank;
pub use linear::{Dense, Linear, Norm, split_columns};
pub use product::{COLUMN_STEP, DEPTH_STEP, instruction_set, products_per_second, rows_per_thread};
pub use quantise::Activations;
pub use weights::{Damaged, Tensor, Weights, Writer, map};

use rten_simd::{Isa, SimdOp};

/// Runs `work` with the instruction that counts bits, which x86's baseline lacks.
///
/// The closure must be `#[inline(always)]`.
#[inline(always)]
pub fn counting_bits<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "popcnt")]
        fn with_instruction<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[expect(unsafe_code, reason = "vector instructions")]
        // SAFETY: the CPU has just been seen to have it.
        return unsafe { with_instruction(work) };
    }
    work()
}

/// Compiles a plain loop once for each instruction set and runs the best one.
///
/// The closure must be `#[inline(always)]`, or it stays compiled for the baseline.
#[inline(always)]
pub fn vectorised<R>(work: impl FnMut() -> R) -> R {
    struct Op<F>(F);

    impl<R, F: FnMut() -> R> SimdOp for Op<F> {
        type Output = R;

        #[inline(always)]
        fn eval<I: Isa>(mut self, _: I) -> R {
            (self.0)()
        }
    }

    Op(work).dispatch()
}
