//! What a text means, as a direction.

use kernel::{float, vectorised};

use crate::WIDTH;

/// Of length one.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector(pub Vec<f32>);

impl Vector {
    /// The direction of the sum of these rows.
    pub fn mean(rows: &[f32]) -> Self {
        let mut sum = vec![0.0; WIDTH];
        rows.chunks(WIDTH).for_each(|row| float::add(&mut sum, row));
        let length = float::dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
        Self(sum.iter().map(|value| value / length).collect())
    }

    /// That of a text, from those of its sentences and their lengths.
    pub fn weighted<'a>(parts: impl Iterator<Item = (&'a Self, usize)>) -> Self {
        let scaled =
            parts.flat_map(|(part, length)| part.0.iter().map(move |value| value * length as f32));
        Self::mean(&scaled.collect::<Vec<_>>())
    }

    pub fn similarity(&self, other: &Self) -> f32 {
        float::dot(&self.0, &other.0)
    }

    /// One byte for each value.
    pub fn to_bytes(&self) -> Vec<u8> {
        let top = self
            .0
            .iter()
            .fold(f32::MIN_POSITIVE, |top, x| x.abs().max(top));
        let byte = |value: &f32| ((value / top * 127.0).round() as i8).cast_unsigned();
        self.0.iter().map(byte).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut values = [0.0; WIDTH];
        vectorised(
            #[inline(always)]
            || {
                for (value, byte) in values.iter_mut().zip(bytes) {
                    *value = f32::from(byte.cast_signed());
                }
            },
        );
        Self::mean(&values)
    }
}
