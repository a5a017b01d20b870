//! The backward pass of [`minilm::attend`].

use kernel::float::{self, matrix};
use minilm::{HEAD, WIDTH};
use rten_gemm::GemmInputB::Unpacked;

const STRIDE: usize = 3 * WIDTH;

/// The slope of the queries, keys and values. `attention` holds the squares of weights, in order.
pub fn back(
    projected: &[f32],
    mut attention: &[f32],
    lengths: &[usize],
    slope: &[f32],
) -> Vec<f32> {
    let mut out = vec![0.0; projected.len()];
    let scale = (HEAD as f32).sqrt().recip();
    let mut first = 0;
    for &count in lengths {
        let (mut scores, mut part) = (vec![0.0; count * count], vec![0.0; count * HEAD]);
        for column in (0..WIDTH).step_by(HEAD) {
            let weights;
            (weights, attention) = attention.split_at(count * count);
            let start = first * STRIDE + column;
            let [queries, keys, values] = [0, 1, 2].map(|which| {
                matrix(
                    &projected[start + which * WIDTH..],
                    [count, HEAD],
                    [STRIDE, 1],
                )
            });
            let slope = matrix(&slope[first * WIDTH + column..], [count, HEAD], [WIDTH, 1]);
            float::multiply(&mut scores, 1.0, slope, Unpacked(values.transposed()));
            for (scores, weights) in scores.chunks_mut(count).zip(weights.chunks(count)) {
                let mean = float::dot(scores, weights);
                for (score, weight) in scores.iter_mut().zip(weights) {
                    *score = scale * weight * (*score - mean);
                }
            }
            let products = [
                (matrix(&scores, [count, count], [count, 1]), keys),
                (matrix(&scores, [count, count], [1, count]), queries),
                (matrix(weights, [count, count], [1, count]), slope),
            ];
            for (which, (left, right)) in products.into_iter().enumerate() {
                float::multiply(&mut part, 1.0, left, Unpacked(right));
                for (row, part) in part.chunks(HEAD).enumerate() {
                    out[start + row * STRIDE + which * WIDTH..][..HEAD].copy_from_slice(part);
                }
            }
        }
        first += count;
    }
    out
}
