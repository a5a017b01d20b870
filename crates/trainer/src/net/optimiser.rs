//! Adam, with the gradient's length capped.

use kernel::{float, vectorised};
use rayon::prelude::*;

use super::Net;

const DECAYS: [f32; 2] = [0.9, 0.995];
/// The head starts from nothing, so it learns this many times as fast.
const HEAD_HASTE: f32 = 4.0;

pub struct Optimiser {
    pub gradient: Net,
    /// Running means of the gradient and of its square.
    moments: [Net; 2],
    steps: i32,
}

impl Optimiser {
    pub fn new(net: &Net) -> Self {
        let mut zero = net.clone();
        zero.tensors().for_each(|tensor| tensor.fill(0.0));
        Self {
            moments: [zero.clone(), zero.clone()],
            gradient: zero,
            steps: 0,
        }
    }

    pub fn step(&mut self, net: &mut Net, rate: f32) {
        self.steps += 1;
        let [slow, slower] = DECAYS;
        let rate = rate * (1.0 - slower.powi(self.steps)).sqrt() / (1.0 - slow.powi(self.steps));
        let squares = self
            .gradient
            .tensors()
            .map(|tensor| float::dot(tensor, tensor));
        let cap = squares.sum::<f32>().sqrt().max(1.0).recip();
        let [means, squares] = &mut self.moments;
        let moments = means.tensors().zip(squares.tensors());
        let all: Vec<_> = net
            .tensors()
            .zip(self.gradient.tensors())
            .zip(moments)
            .collect();
        let head = all.len() - 2;
        all.into_par_iter().enumerate().for_each(
            |(index, ((weights, gradient), (means, squares)))| {
                let rate = if index < head {
                    rate
                } else {
                    rate * HEAD_HASTE
                };
                vectorised(
                    #[inline(always)]
                    || {
                        let moments = means.iter_mut().zip(squares.iter_mut());
                        for ((weight, slope), (mean, square)) in
                            weights.iter_mut().zip(gradient.iter()).zip(moments)
                        {
                            // The small terms keep both means clear of denormals, which are slow.
                            let slope = slope * cap + 1e-15;
                            *mean += (1.0 - slow) * (slope - *mean);
                            *square += (1.0 - slower) * (slope * slope - *square);
                            *weight -= rate * *mean / (square.sqrt() + 1e-8);
                        }
                    },
                );
            },
        );
    }
}
