//! GELU and the exponential, as short polynomials.
//!
//! The library's versions are right to the last bit and took an eighth of the encoder's time.
//! What these give is rounded to eight bits straight away, so four digits are plenty.

use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::Sum;

use super::float;

pub fn gelu(values: &mut [f32]) {
    Gelu.map_mut(values);
}

/// Replaces each score by `exp(score - the highest)` and returns their sum: a softmax, short of
/// dividing.
pub fn exponentiate(scores: &mut [f32]) -> f32 {
    Exp {
        top: float::max(scores),
    }
    .map_mut(scores);
    Sum::new(scores).dispatch()
}

struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        /// Beyond this, the normal distribution has nothing left.
        const EDGE: f32 = 4.0;
        /// A least-squares fit of `(Φ(x) - ½) / x`, in powers of `(x / EDGE)²`.
        const TERMS: [f32; 8] = [
            0.398_572_8,
            -1.051_548_7,
            2.409_431_4,
            -4.019_97,
            4.670_543,
            -3.538_874_3,
            1.555_386,
            -0.298_540_74,
        ];
        let ops = isa.f32();
        let x = ops.max(x, ops.splat(-EDGE));
        let near = ops.min(x, ops.splat(EDGE));
        let square = ops.mul(ops.mul(near, near), ops.splat(1.0 / (EDGE * EDGE)));
        ops.mul(
            x,
            ops.mul_add(near, polynomial(isa, square, &TERMS), ops.splat(0.5)),
        )
    }
}

struct Exp {
    top: f32,
}

impl SimdUnaryOp<f32> for Exp {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        /// Lower scores would give denormals, which are slow in every later product.
        const FLOOR: f32 = -40.0;
        /// A least-squares fit of `2^x` between -½ and ½.
        const TERMS: [f32; 5] = [
            0.999_999_2,
            0.693_121_96,
            0.240_249_82,
            0.055_917_12,
            0.009_560_52,
        ];
        let (ops, integers) = (isa.f32(), isa.i32());
        let x = ops.max(ops.sub(x, ops.splat(self.top)), ops.splat(FLOOR));
        let power = ops.mul(x, ops.splat(std::f32::consts::LOG2_E));
        let whole = ops.round_ties_even(power);
        let fraction = polynomial(isa, ops.sub(power, whole), &TERMS);
        // Adding to a float's exponent multiplies it by that power of two.
        let exponent = integers.shift_left::<23>(ops.to_int_trunc(whole));
        integers
            .add(fraction.reinterpret_cast(), exponent)
            .reinterpret_cast()
    }
}

/// `terms` start with the constant one.
#[inline(always)]
fn polynomial<I: Isa, const N: usize>(isa: I, x: I::F32, terms: &[f32; N]) -> I::F32 {
    let ops = isa.f32();
    let mut value = ops.splat(terms[N - 1]);
    for term in terms[..N - 1].iter().rev() {
        value = ops.mul_add(value, x, ops.splat(*term));
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range() -> Vec<f32> {
        (-3000..=3000).map(|step| step as f32 / 100.0).collect()
    }

    #[test]
    fn gelu_matches_the_exact_one() {
        let (mut fast, mut exact) = (range(), range());
        gelu(&mut fast);
        rten_vecmath::Gelu {}.map_mut(&mut exact);
        assert!(
            fast.iter()
                .zip(exact)
                .all(|(fast, exact)| (fast - exact).abs() < 2e-4)
        );
    }

    #[test]
    fn the_exponential_matches_the_exact_one() {
        let mut fast = range();
        let sum = exponentiate(&mut fast);
        let exact: Vec<_> = range()
            .iter()
            .map(|x| (x - 30.0).max(-40.0).exp())
            .collect();
        assert!(
            fast.iter()
                .zip(&exact)
                .all(|(fast, exact)| (fast / exact - 1.0).abs() < 1e-5)
        );
        assert!((sum / exact.iter().sum::<f32>() - 1.0).abs() < 1e-4);
    }
}
