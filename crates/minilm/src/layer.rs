//! One transformer layer, over the tokens of several texts at once.

use std::io;

use kernel::float::{self, matrix};
use kernel::{Damaged, Dense, Linear, Norm, Weights, Writer, exponentiate};
use rten_gemm::GemmInputB;

use crate::{HEAD, WIDTH};

/// A row of values for each token.
#[derive(Clone, Default)]
pub struct Rows {
    pub values: Vec<f32>,
    /// How many tokens each text has.
    pub lengths: Vec<usize>,
}

impl Rows {
    /// The rows of each text.
    pub fn texts(&self) -> impl Iterator<Item = &[f32]> {
        let mut rest = &self.values[..];
        (self.lengths.iter()).filter_map(move |length| rest.split_off(..length * WIDTH))
    }
}

/// A layer as it is trained.
#[derive(Clone)]
pub struct FloatLayer {
    /// Gives queries, then keys, then values.
    pub input: Dense,
    pub output: Dense,
    pub middle: Dense,
    pub up: Dense,
    pub down: Dense,
    pub last: Dense,
}

impl FloatLayer {
    /// Writes it for [`Layer::load`].
    pub fn write<S>(&self, writer: &mut Writer<S>, index: usize) -> io::Result<()> {
        self.input.write_linear(writer, &format!("{index}.input"))?;
        self.output
            .write_linear(writer, &format!("{index}.output"))?;
        self.middle.write_norm(writer, &format!("{index}.middle"))?;
        self.up.write_linear(writer, &format!("{index}.up"))?;
        self.down.write_linear(writer, &format!("{index}.down"))?;
        self.last.write_norm(writer, &format!("{index}.last"))
    }
}

pub struct Layer {
    input: Linear,
    output: Linear,
    middle: Norm,
    up: Linear,
    down: Linear,
    last: Norm,
}

impl Layer {
    pub fn load(weights: &Weights, index: usize) -> Result<Self, Damaged> {
        let linear = |part| Linear::load(weights, &format!("{index}.{part}"));
        let norm = |part| Norm::load(weights, &format!("{index}.{part}"));
        Ok(Self {
            input: linear("input")?,
            output: linear("output")?,
            middle: norm("middle")?,
            up: linear("up")?,
            down: linear("down")?,
            last: norm("last")?,
        })
    }

    pub fn apply(&self, Rows { values, lengths }: &mut Rows) {
        let projected = self.input.apply(&self.input.input(values));
        let mut spare = attend(&projected, lengths, |_| ());
        self.output.add_to(values, &self.output.input(&spare));
        normalise(&self.middle, values, &mut spare);
        let hidden = self.up.apply_with_gelu(&self.up.input(&spare));
        self.down.add_to(&mut spare, &self.down.input(&hidden));
        normalise(&self.last, &spare, values);
    }
}

fn normalise(norm: &Norm, rows: &[f32], out: &mut [f32]) {
    for (row, out) in rows.chunks(WIDTH).zip(out.chunks_mut(WIDTH)) {
        norm.write(row, out);
    }
}

/// Lets each token gather from the others of its text. `watch` sees each head's square of weights.
pub fn attend(projected: &[f32], lengths: &[usize], mut watch: impl FnMut(&[f32])) -> Vec<f32> {
    const STRIDE: usize = 3 * WIDTH;
    let mut found = vec![0.0; projected.len() / 3];
    let (mut weights, mut mixed) = (Vec::new(), Vec::new());
    let mut first = 0;
    for &count in lengths {
        weights.resize(count * count, 0.0);
        mixed.resize(count * HEAD, 0.0);
        for column in (0..WIDTH).step_by(HEAD) {
            let head = &projected[first * STRIDE + column..];
            let queries = matrix(head, [count, HEAD], [STRIDE, 1]);
            let keys = matrix(&head[WIDTH..], [HEAD, count], [1, STRIDE]);
            let values = matrix(&head[2 * WIDTH..], [count, HEAD], [STRIDE, 1]);
            let scale = (HEAD as f32).sqrt().recip();
            float::multiply(&mut weights, scale, queries, GemmInputB::Unpacked(keys));
            for row in weights.chunks_mut(count) {
                let share = exponentiate(row).recip();
                row.iter_mut().for_each(|weight| *weight *= share);
            }
            watch(&weights);
            let square = matrix(&weights, [count, count], [count, 1]);
            float::multiply(&mut mixed, 1.0, square, GemmInputB::Unpacked(values));
            for (row, mixed) in mixed.chunks(HEAD).enumerate() {
                found[(first + row) * WIDTH + column..][..HEAD].copy_from_slice(mixed);
            }
        }
        first += count;
    }
    found
}
