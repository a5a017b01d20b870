//! The arithmetic, on whichever vector instructions this CPU turns out to have.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod curves;
pub mod float;
mod product;
mod quantise;

pub use curves::{exponentiate, gelu};
pub use product::{
    COLUMN_STEP, DEPTH_STEP, Product, instruction_set, products_per_second, rows_per_thread,
};
pub use quantise::{Activations, Scale, quantise_weights};

use rten_simd::{Isa, SimdOp};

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
