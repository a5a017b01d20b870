//! Products of byte activations and byte weights, and the choice of kernel for them.
//!
//! The library's kernels use AVX-512 VNNI and Arm's dot products, but must first rearrange the
//! weights. That pays off only over many rows, so few rows go straight over the mapped weights.

use std::sync::LazyLock;
use std::time::Instant;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix};

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2;
use super::float::matrix;
use super::{Activations, vectorised};

/// The length of a row is a multiple of this.
pub const DEPTH_STEP: usize = 128;
/// The number of outputs is a multiple of this.
pub const COLUMN_STEP: usize = 8;
/// From this many rows on, rearranging the weights is repaid.
const MANY_ROWS: usize = if cfg!(target_arch = "x86_64") { 96 } else { 32 };

// An executor is `Sync` but not `Send`, so the static holds a reference.
static GEMM: LazyLock<&GemmExecutor<u8, i8, i32>> = LazyLock::new(|| Box::leak(Box::default()));

enum Kernel {
    Library(PackedAMatrix<u8>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Plain,
}

/// Activations, made ready to be multiplied by one block of weights after another.
pub struct Product<'a> {
    input: &'a Activations,
    kernel: Kernel,
}

impl<'a> Product<'a> {
    pub fn new(input: &'a Activations) -> Self {
        let kernel = if input.rows() >= MANY_ROWS && library_is_faster() {
            library(input)
        } else {
            direct()
        };
        Self { input, kernel }
    }

    /// Sets `sums[row][column]` to the dot product of that row and that column's weights.
    #[expect(clippy::expect_used, reason = "shapes are fixed by the model")]
    pub fn multiply(&self, weights: &[i8], sums: &mut [i32]) {
        let (inputs, depth) = (self.input.bytes(), self.input.depth);
        match &self.kernel {
            Kernel::Library(packed) => {
                let weights = matrix(weights, [depth, weights.len() / depth], [1, depth]);
                let (left, right) = (GemmInputA::Packed(packed), GemmInputB::Unpacked(weights));
                GEMM.gemm(sums, left, right, GemmOptions::default())
                    .expect("the shapes agree");
            }
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(avx2) => avx2.multiply(inputs, weights, depth, sums),
            Kernel::Plain => vectorised(
                #[inline(always)]
                || plain(inputs, weights, depth, sums),
            ),
        }
    }
}

/// It may saturate exactly where it has no dot-product instruction to use.
fn library_is_faster() -> bool {
    !GEMM.may_saturate()
}

/// How to share `rows` out so that each share is still worth a product of its own.
pub fn rows_per_thread(rows: usize) -> usize {
    let least = if library_is_faster() {
        2 * MANY_ROWS
    } else {
        24
    };
    rows.div_ceil((rows / least).clamp(1, rayon::current_num_threads()))
}

fn direct() -> Kernel {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Avx2::detect() {
        return Kernel::Avx2(avx2);
    }
    Kernel::Plain
}

fn library(input: &Activations) -> Kernel {
    let shape = [input.rows(), input.depth];
    Kernel::Library(GEMM.prepack_a(matrix(input.bytes(), shape, [input.depth, 1])))
}

#[inline(always)]
fn plain(inputs: &[u8], weights: &[i8], depth: usize, sums: &mut [i32]) {
    let columns = weights.len() / depth;
    for (input, sums) in inputs
        .chunks_exact(depth)
        .zip(sums.chunks_exact_mut(columns))
    {
        for (sum, weights) in sums.iter_mut().zip(weights.chunks_exact(depth)) {
            *sum = 0;
            for (x, w) in input.iter().zip(weights) {
                *sum += i32::from(*x) * i32::from(*w);
            }
        }
    }
}

/// The name of the best integer instructions that this CPU has.
pub fn instruction_set() -> &'static str {
    GEMM.kernel_name()
}

/// Measures how many multiplications a second one core does, in a few tens of milliseconds.
pub fn products_per_second() -> f64 {
    let (rows, depth, columns) = (256, 512, 64);
    let input = Activations::new(rows, depth, |_, row| row.fill(1.0));
    let product = Product::new(&input);
    let (weights, mut sums) = (vec![1; depth * columns], vec![0; rows * columns]);
    // The best of many short runs is the same on a busy machine as on an idle one.
    let seconds = (0..200).map(|_| {
        let start = Instant::now();
        product.multiply(&weights, std::hint::black_box(&mut sums));
        start.elapsed().as_secs_f64()
    });
    (rows * depth * columns) as f64 / seconds.fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::quantise::quantise_weights;

    const DEPTH: usize = 3 * DEPTH_STEP;

    fn assert_kernels_match_the_reference(inputs: &[f32], weights: &[f32]) {
        let input = Activations::new(inputs.len() / DEPTH, DEPTH, |row, floats| {
            floats.copy_from_slice(&inputs[row * DEPTH..][..DEPTH]);
        });
        let mut bytes = vec![0; weights.len()];
        for (floats, bytes) in weights.chunks(DEPTH).zip(bytes.chunks_mut(DEPTH)) {
            quantise_weights(floats, bytes);
        }
        let mut expected = Vec::new();
        for row in input.bytes().chunks(DEPTH) {
            for column in bytes.chunks(DEPTH) {
                let products = (0..DEPTH).map(|i| i32::from(row[i]) * i32::from(column[i]));
                expected.push(products.sum::<i32>());
            }
        }
        for kernel in [direct(), library(&input), Kernel::Plain] {
            let mut sums = vec![-1; expected.len()];
            let input = &input;
            Product { input, kernel }.multiply(&bytes, &mut sums);
            assert_eq!(sums, expected);
        }
    }

    #[test]
    fn the_largest_inputs_do_not_overflow() {
        for weight in [1.0, -1.0] {
            assert_kernels_match_the_reference(&[1.0; DEPTH], &[weight; COLUMN_STEP * DEPTH]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn every_kernel_gives_the_exact_sums(
            inputs in (1..8_usize).prop_flat_map(|rows| vec(-1.0..9.0_f32, rows * DEPTH)),
            weights in vec((-2.0..2.0_f32).prop_map(|x| x.powi(5)), 3 * COLUMN_STEP * DEPTH),
        ) {
            assert_kernels_match_the_reference(&inputs, &weights);
        }
    }
}
