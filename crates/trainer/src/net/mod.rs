//! The layers that are trained, in floats, with their gradients.

mod attention;
mod optimiser;
mod parts;

use kernel::{Dense, float};
use minilm::{FloatLayer, Rows, attend};

pub use optimiser::Optimiser;
use parts::{Normalised, gelu_back, linear, linear_back, normalise};

#[derive(Clone)]
pub struct Net {
    pub layers: Vec<FloatLayer>,
    /// Gives each token's outputs.
    pub head: Dense,
}

/// What a layer's backward pass needs of its forward pass.
struct Trace {
    input: Vec<f32>,
    projected: Vec<f32>,
    attention: Vec<f32>,
    found: Vec<f32>,
    middle: Normalised,
    raised: Vec<f32>,
    hidden: Vec<f32>,
    last: Normalised,
}

impl Net {
    /// Sets `gradient`. `loss` is given the outputs, and replaces each by its own derivative.
    pub fn differentiate(&self, rows: Rows, gradient: &mut Self, loss: impl FnOnce(&mut [f32])) {
        let Rows {
            mut values,
            lengths,
        } = rows;
        let mut traces = Vec::new();
        for layer in &self.layers {
            let trace = forward(layer, values, &lengths);
            values = trace.last.values.clone();
            traces.push(trace);
        }
        let mut outputs = linear(&self.head, &values);
        loss(&mut outputs);
        let mut slope = linear_back(&self.head, &values, &outputs, &mut gradient.head);
        for ((layer, trace), gradient) in self
            .layers
            .iter()
            .zip(traces)
            .zip(&mut gradient.layers)
            .rev()
        {
            slope = backward(layer, &trace, &lengths, &slope, gradient);
        }
    }

    /// The head's come last.
    fn tensors(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        let layers = self.layers.iter_mut().flat_map(|layer| {
            let FloatLayer {
                input,
                output,
                middle,
                up,
                down,
                last,
            } = layer;
            [input, output, middle, up, down, last]
        });
        (layers.chain([&mut self.head])).flat_map(|dense| [&mut dense.weights, &mut dense.bias])
    }
}

fn forward(layer: &FloatLayer, input: Vec<f32>, lengths: &[usize]) -> Trace {
    let projected = linear(&layer.input, &input);
    let mut attention = Vec::new();
    let found = attend(&projected, lengths, |weights| attention.extend(weights));
    let mut sum = linear(&layer.output, &found);
    float::add(&mut sum, &input);
    let middle = normalise(&layer.middle, sum);
    let raised = linear(&layer.up, &middle.values);
    let mut hidden = raised.clone();
    kernel::gelu(&mut hidden);
    let mut sum = linear(&layer.down, &hidden);
    float::add(&mut sum, &middle.values);
    let last = normalise(&layer.last, sum);
    Trace {
        input,
        projected,
        attention,
        found,
        middle,
        raised,
        hidden,
        last,
    }
}

fn backward(
    layer: &FloatLayer,
    trace: &Trace,
    lengths: &[usize],
    slope: &[f32],
    gradient: &mut FloatLayer,
) -> Vec<f32> {
    let mut sum = trace.last.back(&layer.last, slope, &mut gradient.last);
    let mut hidden = linear_back(&layer.down, &trace.hidden, &sum, &mut gradient.down);
    gelu_back(&trace.raised, &mut hidden);
    float::add(
        &mut sum,
        &linear_back(&layer.up, &trace.middle.values, &hidden, &mut gradient.up),
    );
    let mut sum = trace.middle.back(&layer.middle, &sum, &mut gradient.middle);
    let found = linear_back(&layer.output, &trace.found, &sum, &mut gradient.output);
    let projected = attention::back(&trace.projected, &trace.attention, lengths, &found);
    float::add(
        &mut sum,
        &linear_back(&layer.input, &trace.input, &projected, &mut gradient.input),
    );
    sum
}

#[cfg(test)]
mod tests {
    use minilm::WIDTH;

    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut noise = |count: usize, size: f32| -> Vec<f32> {
            (0..count).map(|_| (random.f32() - 0.5) * size).collect()
        };
        let rows = Rows {
            values: noise(7 * WIDTH, 3.0),
            lengths: vec![3, 4],
        };
        let targets = noise(7 * 2, 1.0);
        let mut dense = |outputs, depth| Dense {
            weights: noise(outputs * depth, 3.0 / (depth as f32).sqrt()),
            bias: noise(outputs, 0.2),
        };
        let mut layer = || FloatLayer {
            input: dense(3 * WIDTH, WIDTH),
            output: dense(WIDTH, WIDTH),
            middle: dense(WIDTH, 1),
            up: dense(64, WIDTH),
            down: dense(WIDTH, 64),
            last: dense(WIDTH, 1),
        };
        let net = Net {
            layers: vec![layer(), layer()],
            head: dense(2, WIDTH),
        };
        let run = |net: &Net| {
            let (mut gradient, mut loss) = (net.clone(), 0.0);
            net.differentiate(rows.clone(), &mut gradient, |outputs| {
                loss = float::dot(outputs, &targets);
                outputs.copy_from_slice(&targets);
            });
            (gradient, loss)
        };

        // A small step along a tensor's gradient raises the loss by the gradient's length.
        for (index, gradient) in run(&net).0.tensors().enumerate() {
            let length = float::dot(gradient, gradient).sqrt();
            let loss_after = |step: f32| {
                let mut moved = net.clone();
                let tensor = moved.tensors().nth(index).unwrap();
                tensor
                    .iter_mut()
                    .zip(&*gradient)
                    .for_each(|(x, g)| *x += step * g / length);
                run(&moved).1
            };
            let measured = (loss_after(0.01) - loss_after(-0.01)) / 0.02;
            assert!(
                (measured / length - 1.0).abs() < 0.02,
                "{index}: {measured}, {length}"
            );
        }
    }
}
