//! What a voice sounds like, as a point that lies close to other prints of the same voice.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::network::WIDTH;

/// The first byte of a stored print. Prints from different networks cannot be compared.
const NETWORK: u8 = 1;
/// A print of this many seconds is half voice and half the accident of what was said.
const ACCIDENT: f32 = 0.4;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<u8>", try_from = "Vec<u8>")]
pub struct Print {
    /// The mean of unit vectors, left at its own length so that the order of merging is no matter.
    mean: Vec<f32>,
    seconds: f32,
}

impl Print {
    /// There is none unless the values have a direction and the seconds are positive.
    pub fn new(values: &[f32; WIDTH], seconds: f32) -> Option<Self> {
        let length = dot(values, values).sqrt();
        Self::checked(values.iter().map(|value| value / length).collect(), seconds)
    }

    fn checked(mean: Vec<f32>, seconds: f32) -> Option<Self> {
        let is_sound = mean.len() == WIDTH
            && mean.iter().all(|value| *value >= 0.0)
            && dot(&mean, &mean).is_normal()
            && seconds.is_normal()
            && seconds > 0.0;
        is_sound.then_some(Self { mean, seconds })
    }

    /// How much speech it rests on.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The cosine, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        let lengths = dot(&self.mean, &self.mean) * dot(&other.mean, &other.mean);
        dot(&self.mean, &other.mean) / lengths.sqrt()
    }

    /// The similarity that the two would have if both rested on endless speech: about 1 for one
    /// voice, however short the prints, so that one threshold serves for every length.
    pub fn likeness(&self, other: &Self) -> f32 {
        let purity = |print: &Self| print.seconds / (print.seconds + ACCIDENT);
        self.similarity(other) / (purity(self) * purity(other)).sqrt()
    }

    /// The print of both stretches of speech, each counting for its length.
    #[must_use]
    pub fn merge(&self, other: &Self) -> Self {
        let seconds = self.seconds + other.seconds;
        let share = other.seconds / seconds;
        let pairs = self.mean.iter().zip(&other.mean);
        Self {
            mean: pairs.map(|(a, b)| a * (1.0 - share) + b * share).collect(),
            seconds,
        }
    }

    pub fn merge_all<'a>(prints: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut prints = prints.into_iter();
        let first = prints.next()?.clone();
        Some(prints.fold(first, |all, print| all.merge(print)))
    }

    /// About a kilobyte, the seconds included.
    pub fn to_bytes(&self) -> Vec<u8> {
        let floats = [&self.seconds].into_iter().chain(&self.mean);
        let bytes = floats.flat_map(|value| value.to_le_bytes());
        [NETWORK].into_iter().chain(bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let floats = bytes.strip_prefix(&[NETWORK]).ok_or(Error::Print)?;
        let ([seconds, mean @ ..], []) = floats.as_chunks() else {
            return Err(Error::Print);
        };
        let mean = mean.iter().copied().map(f32::from_le_bytes).collect();
        Self::checked(mean, f32::from_le_bytes(*seconds)).ok_or(Error::Print)
    }
}

impl From<Print> for Vec<u8> {
    fn from(print: Print) -> Self {
        print.to_bytes()
    }
}

impl TryFrom<Vec<u8>> for Print {
    type Error = Error;

    fn try_from(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::from_bytes(&bytes)
    }
}

/// It identifies a person, so it stays out of logs.
impl fmt::Debug for Print {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Print({:.2} s)", self.seconds)
    }
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
pub(crate) mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A print with the given values first, and zeros after them.
    pub fn print(start: &[f32], seconds: f32) -> Print {
        let values = std::array::from_fn(|index| *start.get(index).unwrap_or(&0.0));
        Print::new(&values, seconds).unwrap()
    }

    /// Voices with different numbers have a similarity of one half.
    pub fn voice(number: usize, seconds: f32) -> Print {
        let mut values = vec![0.0; number + 2];
        (values[0], values[number + 1]) = (1.0, 1.0);
        print(&values, seconds)
    }

    pub fn any_print() -> impl Strategy<Value = Print> {
        let values = proptest::collection::vec((0.01..1.0_f32).prop_map(|x| x.powi(6)), 24);
        (values, 0.3..12.0_f32).prop_map(|(values, seconds)| print(&values, seconds))
    }

    #[test]
    fn damaged_bytes_are_refused() {
        let whole = voice(0, 3.0).to_bytes();
        let with = |at: usize, bytes: &[u8]| {
            let mut changed = whole.clone();
            changed[at..][..bytes.len()].copy_from_slice(bytes);
            changed
        };
        for bytes in [
            Vec::new(),
            whole[..whole.len() - 4].to_vec(),
            [&whole[..], &[0]].concat(),
            with(0, &[NETWORK + 1]),
            with(1, &0_f32.to_le_bytes()),
            with(5, &f32::NAN.to_le_bytes()),
            with(5, &[0; 8]),
        ] {
            assert!(Print::from_bytes(&bytes).is_err());
        }
    }

    #[test]
    fn the_longer_print_counts_for_more() {
        let (long, short) = (voice(0, 9.0), voice(1, 1.0));
        let both = short.merge(&long);
        assert_eq!(both.seconds(), 10.0);
        assert!(both.similarity(&long) > 0.99 && both.similarity(&short) < 0.6);
    }

    proptest! {
        #[test]
        fn bytes_keep_a_print_exactly(a in any_print(), b in any_print()) {
            let print = a.merge(&b);
            prop_assert_eq!(Print::from_bytes(&print.to_bytes()).unwrap(), print);
        }

        #[test]
        fn the_order_of_merging_is_no_matter(a in any_print(), b in any_print(), c in any_print()) {
            prop_assert!(a.merge(&b).merge(&c).similarity(&c.merge(&a).merge(&b)) > 0.9999);
        }
    }
}
