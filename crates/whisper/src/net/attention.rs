//! Attention over remembered keys and values.

use kernel::{
    exponentiate,
    float::{self, matrix},
    split_columns,
};
use rayon::prelude::*;
use rten_gemm::GemmInputB;

use crate::spec::HEAD;

/// Queries scored together, so that their scores stay in cache. The kernels work in sixes.
const TILE: usize = 24;

#[derive(Clone, Default)]
struct Head {
    keys: Vec<f32>,
    values: Vec<f32>,
}

/// The keys and values that one layer attends to.
#[derive(Clone)]
pub struct Memory {
    heads: Vec<Head>,
    /// Added to each position's score: `ln n` makes one position count as `n`.
    bias: Vec<f32>,
}

/// Rows of queries, `stride` apart.
#[derive(Clone, Copy)]
pub struct Queries<'a> {
    pub rows: &'a [f32],
    pub stride: usize,
    /// They are the memory's last positions, and none may see those after it.
    pub causal: bool,
}

/// Where some heads looked, summed over them: for each query, a row of `positions` weights.
pub struct Gaze<'a> {
    pub heads: &'a [usize],
    pub positions: usize,
    pub rows: &'a mut [f32],
}

impl Memory {
    pub fn new(width: usize) -> Self {
        Self {
            heads: vec![Head::default(); width / HEAD],
            bias: Vec::new(),
        }
    }

    fn width(&self) -> usize {
        self.heads.len() * HEAD
    }

    pub fn truncate(&mut self, positions: usize) {
        self.bias.truncate(positions);
        for head in &mut self.heads {
            head.keys.truncate(positions * HEAD);
            head.values.truncate(positions * HEAD);
        }
    }

    /// Adds a position for each row of `stride` floats, which ends in its keys and its values.
    pub fn extend(&mut self, rows: &[f32], stride: usize, bias: f32) {
        let (width, count) = (self.width(), rows.len() / stride);
        self.bias.resize(self.bias.len() + count, bias);
        let heads_per_task = if count > TILE { 1 } else { self.heads.len() };
        let heads = self.heads.par_iter_mut().enumerate();
        heads
            .with_min_len(heads_per_task)
            .for_each(|(index, head)| {
                head.keys.reserve(count * HEAD);
                head.values.reserve(count * HEAD);
                for row in rows.chunks_exact(stride) {
                    let keys = &row[stride - 2 * width + index * HEAD..];
                    head.keys.extend_from_slice(&keys[..HEAD]);
                    head.values.extend_from_slice(&keys[width..][..HEAD]);
                }
            });
    }

    /// One position's keys, then its values.
    pub fn row(&self, position: usize) -> impl Iterator<Item = f32> {
        let range = position * HEAD..(position + 1) * HEAD;
        let keys = self.heads.iter().map(|head| &head.keys);
        let values = self.heads.iter().map(|head| &head.values);
        keys.chain(values)
            .flat_map(move |all| &all[range.clone()])
            .copied()
    }

    /// Writes one row to `out` for each query.
    pub fn attend(&self, queries: Queries, out: &mut [f32], gaze: Option<Gaze>) {
        let watched = |head| gaze.as_ref().filter(|gaze| gaze.heads.contains(&head));
        let looks: Vec<Vec<f32>> = split_columns(out, self.width(), HEAD)
            .into_par_iter()
            .enumerate()
            .map(|(head, mut out)| {
                let kept = watched(head).map_or(0, |gaze| gaze.positions);
                self.attend_with(head, queries, &mut out, kept)
            })
            .collect();
        if let Some(gaze) = gaze {
            looks.iter().for_each(|look| float::add(gaze.rows, look));
        }
    }

    /// Returns each query's weights for the first `kept` positions.
    fn attend_with(
        &self,
        head: usize,
        queries: Queries,
        out: &mut [&mut [f32]],
        kept: usize,
    ) -> Vec<f32> {
        let (count, positions) = (out.len(), self.bias.len());
        let keys = matrix(&self.heads[head].keys, [HEAD, positions], [1, HEAD]);
        let values = matrix(&self.heads[head].values, [positions, HEAD], [HEAD, 1]);
        let packed = (count > 1).then(|| [keys, values].map(float::pack));
        let [keys, values] = match &packed {
            Some(packed) => packed.each_ref().map(GemmInputB::Packed),
            None => [keys, values].map(GemmInputB::Unpacked),
        };

        let mut look = Vec::with_capacity(count * kept);
        let mut scores = vec![0.0; count.min(TILE) * positions];
        let mut mixed = [0.0; TILE * HEAD];
        for (tile, out) in out.chunks_mut(TILE).enumerate() {
            let (first, rows) = (tile * TILE, out.len());
            let (scores, mixed) = (&mut scores[..rows * positions], &mut mixed[..rows * HEAD]);
            let asking = &queries.rows[first * queries.stride + head * HEAD..];
            let asking = matrix(asking, [rows, HEAD], [queries.stride, 1]);
            float::multiply(scores, (HEAD as f32).sqrt().recip(), asking, keys);

            let mut shares = [0.0; TILE];
            for (row, scores) in scores.chunks_mut(positions).enumerate() {
                let later = if queries.causal {
                    count - 1 - first - row
                } else {
                    0
                };
                let (seen, unseen) = scores.split_at_mut(positions - later);
                unseen.fill(0.0);
                float::add(seen, &self.bias);
                shares[row] = exponentiate(seen).recip();
                look.extend(seen[..kept].iter().map(|weight| weight * shares[row]));
            }

            float::multiply(
                mixed,
                1.0,
                matrix(scores, [rows, positions], [positions, 1]),
                values,
            );
            for ((out, mixed), share) in out.iter_mut().zip(mixed.chunks(HEAD)).zip(shares) {
                out.iter_mut()
                    .zip(mixed)
                    .for_each(|(out, x)| *out = x * share);
            }
        }
        look
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    const WIDTH: usize = 2 * HEAD;
    const STRIDE: usize = 3 * WIDTH;

    fn reference(rows: &[f32], causal: bool) -> Vec<f32> {
        let rows: Vec<_> = rows.chunks(STRIDE).collect();
        let mut out = Vec::new();
        for (index, query) in rows.iter().enumerate() {
            let seen = if causal { &rows[..=index] } else { &rows[..] };
            for column in 0..WIDTH {
                let head = column / HEAD * HEAD..(column / HEAD + 1) * HEAD;
                let score =
                    |row: &[f32]| head.clone().map(|i| query[i] * row[WIDTH + i]).sum::<f32>();
                let weight = |row: &[f32]| (score(row) / 8.0).exp();
                let total: f32 = seen.iter().map(|row| weight(row)).sum();
                out.push(
                    seen.iter()
                        .map(|row| weight(row) / total * row[2 * WIDTH + column])
                        .sum(),
                );
            }
        }
        out
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(8))]

        #[test]
        fn matches_the_textbook(
            rows in prop_oneof![Just(1_usize), 2..40_usize].prop_flat_map(|n| vec(-2.0..2.0_f32, n * STRIDE)),
            causal: bool,
        ) {
            let mut memory = Memory::new(WIDTH);
            memory.extend(&rows, STRIDE, 0.0);
            let mut out = vec![0.0; rows.len() / 3];
            memory.attend(Queries { rows: &rows, stride: STRIDE, causal }, &mut out, None);
            for (actual, expected) in out.iter().zip(reference(&rows, causal)) {
                prop_assert!((actual - expected).abs() < 1e-3);
            }
        }
    }
}
