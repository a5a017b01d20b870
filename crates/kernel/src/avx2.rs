//! The one hand-written kernel: byte products with AVX2.
//!
//! The library rearranges mapped weights on every call, which costs as much as multiplying forty
//! rows, and it widens each pair of products at once. This kernel reads the weights where they lie
//! and widens eight products at a time, which `quantise_weights` makes safe.
#![expect(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::{
    __m256i, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16,
    _mm256_permute2x128_si256, _mm256_set1_epi16, _mm256_setzero_si256, _mm256_unpackhi_epi32,
    _mm256_unpackhi_epi64, _mm256_unpacklo_epi32, _mm256_unpacklo_epi64,
};

use bytemuck::cast;

use super::{COLUMN_STEP, DEPTH_STEP};

/// Proof that this CPU has AVX2.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    pub fn multiply(self, inputs: &[u8], weights: &[i8], depth: usize, sums: &mut [i32]) {
        // SAFETY: `self` exists only where AVX2 does.
        unsafe { multiply(inputs, weights, depth, sums) }
    }
}

#[target_feature(enable = "avx2")]
fn multiply(inputs: &[u8], weights: &[i8], depth: usize, sums: &mut [i32]) {
    let columns = weights.len() / depth;
    // Eight columns of weights stay in the nearest cache while all the rows pass by.
    for (group, weights) in weights.chunks_exact(COLUMN_STEP * depth).enumerate() {
        let (weights, _) = weights.as_chunks();
        for (input, sums) in inputs
            .chunks_exact(depth)
            .zip(sums.chunks_exact_mut(columns))
        {
            let (input, _) = input.as_chunks();
            sums[group * COLUMN_STEP..][..COLUMN_STEP].copy_from_slice(&dots(input, weights));
        }
    }
}

/// One row of input against eight columns of weights.
#[inline]
#[target_feature(enable = "avx2")]
fn dots(input: &[[u8; DEPTH_STEP]], weights: &[[i8; DEPTH_STEP]]) -> [i32; COLUMN_STEP] {
    let blocks = input.len();
    assert_eq!(weights.len(), COLUMN_STEP * blocks);
    let mut totals = [_mm256_setzero_si256(); COLUMN_STEP];
    for (block, input) in input.iter().enumerate() {
        let input: [__m256i; 4] = cast(*input);
        // If it knows the count, the compiler interleaves the columns and runs out of registers.
        let columns = std::hint::black_box(COLUMN_STEP).min(COLUMN_STEP);
        for (column, total) in totals[..columns].iter_mut().enumerate() {
            // SAFETY: `column < COLUMN_STEP` and `block < blocks`, and the length was asserted.
            let weights = unsafe { weights.get_unchecked(column * blocks + block) };
            let weights: [__m256i; 4] = cast(*weights);
            let mut lanes = _mm256_setzero_si256();
            for (input, weights) in input.into_iter().zip(weights) {
                lanes = _mm256_add_epi16(lanes, _mm256_maddubs_epi16(input, weights));
            }
            *total = _mm256_add_epi32(*total, _mm256_madd_epi16(lanes, _mm256_set1_epi16(1)));
        }
    }
    cast(sum_each(totals))
}

/// Adds up the lanes of eight vectors at once, by transposing while adding.
#[inline]
#[target_feature(enable = "avx2")]
fn sum_each([a, b, c, d, e, f, g, h]: [__m256i; 8]) -> __m256i {
    let two = |x, y| _mm256_add_epi32(_mm256_unpacklo_epi32(x, y), _mm256_unpackhi_epi32(x, y));
    let four = |x, y| _mm256_add_epi32(_mm256_unpacklo_epi64(x, y), _mm256_unpackhi_epi64(x, y));
    let (first, second) = (four(two(a, b), two(c, d)), four(two(e, f), two(g, h)));
    _mm256_add_epi32(
        _mm256_permute2x128_si256::<0x20>(first, second),
        _mm256_permute2x128_si256::<0x31>(first, second),
    )
}
