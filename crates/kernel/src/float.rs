//! Operations on rows of floats.

use std::sync::LazyLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{MaxNum, Sum, SumSquareSub};

use super::vectorised;

// An executor is `Sync` but not `Send`, so the static holds a reference.
static GEMM: LazyLock<&GemmExecutor> = LazyLock::new(|| Box::leak(Box::default()));

/// Views `data` as a matrix whose rows and columns lie `strides` apart.
#[expect(clippy::expect_used, reason = "shapes are fixed by the model")]
pub fn matrix<T>(data: &[T], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_, T> {
    Matrix::from_slice_with_strides(shape, data, strides).expect("the data covers the shape")
}

pub fn pack(right: Matrix) -> PackedBMatrix<f32> {
    GEMM.prepack_b(right)
}

/// Sets `out` to `scale * left * right`.
#[expect(clippy::expect_used, reason = "shapes are fixed by the model")]
pub fn multiply(out: &mut [f32], scale: f32, left: Matrix, right: GemmInputB<f32>) {
    let options = GemmOptions {
        alpha: scale,
        ..GemmOptions::default()
    };
    GEMM.gemm(out, GemmInputA::Unpacked(left), right, options)
        .expect("the shapes agree");
}

pub fn add(row: &mut [f32], other: &[f32]) {
    row.iter_mut().zip(other).for_each(|(x, y)| *x += y);
}

pub fn max(row: &[f32]) -> f32 {
    MaxNum::new(row).dispatch()
}

/// Where a long row has its few values of at least `least`.
pub fn indices_from(row: &[f32], least: f32) -> Vec<usize> {
    const PART: usize = 512;
    let parts = row
        .chunks(PART)
        .enumerate()
        .filter(|(_, part)| max(part) >= least);
    let indices = parts.flat_map(|(index, part)| index * PART..index * PART + part.len());
    indices.filter(|index| row[*index] >= least).collect()
}

/// Layer normalisation.
pub fn normalise(row: &[f32], gain: &[f32], bias: &[f32], out: &mut [f32]) {
    let mean = Sum::new(row).dispatch() / row.len() as f32;
    let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
    let scale = (variance + 1e-5).sqrt().recip();
    vectorised(
        #[inline(always)]
        || {
            for (((out, x), gain), bias) in out.iter_mut().zip(row).zip(gain).zip(bias) {
                *out = (x - mean) * scale * gain + bias;
            }
        },
    );
}

pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    vectorised(
        #[inline(always)]
        || {
            let ((lefts, left), (rights, right)) =
                (left.as_chunks::<32>(), right.as_chunks::<32>());
            let mut lanes = [0.0; 32];
            for (left, right) in lefts.iter().zip(rights) {
                for lane in 0..32 {
                    lanes[lane] += left[lane] * right[lane];
                }
            }
            let rest = left.iter().zip(right).map(|(x, y)| x * y);
            lanes.into_iter().chain(rest).sum()
        },
    )
}
