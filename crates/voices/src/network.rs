//! The forward pass: three LSTM layers over mel frames, then a linear layer and a ReLU.
//!
//! Each step needs the one before, so several windows take their steps together and share one
//! reading of the weights.

use kernel::{Damaged, Linear, Tensor, Weights, float, vectorised};
use rten_gemm::GemmInputB;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Tanh};

pub const BANDS: usize = 40;
pub const WIDTH: usize = 256;
pub const LAYERS: usize = 3;
/// Input, forget, candidate and output, in that order.
pub const GATES: usize = 4 * WIDTH;

pub type Frame = [f32; BANDS];

pub struct Network {
    /// The first layer's input stays in floats, because powers span too much for bytes.
    bands: Tensor<f32>,
    inputs: [Linear; LAYERS - 1],
    /// These hold both of a layer's biases.
    recurrent: [Linear; LAYERS],
    output: Linear,
}

impl Network {
    pub fn load(weights: &Weights) -> Result<Self, Damaged> {
        let linear = |name| Linear::load(weights, name);
        Ok(Self {
            bands: weights.get("bands")?,
            inputs: [linear("input.1")?, linear("input.2")?],
            recurrent: [
                linear("recurrent.0")?,
                linear("recurrent.1")?,
                linear("recurrent.2")?,
            ],
            output: linear("output")?,
        })
    }

    /// A row of `WIDTH` for each window. They come longest first, and none is empty.
    pub fn embed(&self, windows: &[&[Frame]]) -> Vec<f32> {
        // Rows are ordered by step, and a window drops out when it ends.
        let (mut frames, mut counts) = (Vec::new(), Vec::new());
        for step in 0..windows.first().map_or(0, |longest| longest.len()) {
            let before = frames.len();
            frames.extend(windows.iter().map_while(|window| window.get(step).copied()));
            counts.push(frames.len() - before);
        }
        let mut gates = vec![0.0; frames.len() * GATES];
        float::multiply(
            &mut gates,
            1.0,
            float::matrix(frames.as_flattened(), [frames.len(), BANDS], [BANDS, 1]),
            GemmInputB::Unpacked(float::matrix(&self.bands, [BANDS, GATES], [1, BANDS])),
        );
        let mut states = vec![0.0; frames.len() * WIDTH];
        let mut last = recur(&self.recurrent[0], &mut gates, &counts, &mut states);
        for (input, recurrent) in self.inputs.iter().zip(&self.recurrent[1..]) {
            gates.fill(0.0);
            input.add_to(&mut gates, &input.input(&states));
            last = recur(recurrent, &mut gates, &counts, &mut states);
        }
        let mut out = self.output.apply(&self.output.input(&last));
        out.iter_mut().for_each(|value| *value = value.max(0.0));
        out
    }
}

/// Runs one layer, given what its input adds to the gates and how many rows each step has.
/// Writes every row's state, and returns each window's last.
fn recur(layer: &Linear, gates: &mut [f32], counts: &[usize], states: &mut [f32]) -> Vec<f32> {
    let mut hidden = vec![0.0; counts.first().unwrap_or(&0) * WIDTH];
    let mut cells = hidden.clone();
    let mut row = 0;
    for count in counts {
        let gates = &mut gates[row * GATES..][..count * GATES];
        let hidden = &mut hidden[..count * WIDTH];
        layer.add_to(gates, &layer.input(hidden));
        let rows = gates.chunks_mut(GATES).zip(cells.chunks_mut(WIDTH));
        for ((gates, cell), hidden) in rows.zip(hidden.chunks_mut(WIDTH)) {
            step(gates, cell, hidden);
        }
        states[row * WIDTH..][..count * WIDTH].copy_from_slice(hidden);
        row += count;
    }
    hidden
}

fn step(gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
    let ([input, forget, candidate, output], _) = gates.as_chunks_mut::<WIDTH>() else {
        return;
    };
    for gate in [&mut *input, forget, output] {
        Sigmoid {}.map_mut(gate);
    }
    Tanh {}.map_mut(candidate);
    let (cell, hidden) = (&mut cell[..WIDTH], &mut hidden[..WIDTH]);
    vectorised(
        #[inline(always)]
        || {
            for i in 0..WIDTH {
                cell[i] = forget[i] * cell[i] + input[i] * candidate[i];
            }
        },
    );
    hidden.copy_from_slice(cell);
    Tanh {}.map_mut(hidden);
    hidden
        .iter_mut()
        .zip(output)
        .for_each(|(state, gate)| *state *= *gate);
}
