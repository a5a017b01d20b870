//! Notices when the decoder has begun to repeat itself.
//!
//! People repeat themselves too ("no, no, no"), so it takes both several copies and a long run.

use crate::Token;

const COPIES: usize = 3;
const RUN: usize = 16;

/// If the tokens end in a loop: how many of them to drop so that one copy remains.
pub fn repeated_tail(tokens: &[Token]) -> Option<usize> {
    (1..=tokens.len() / COPIES).find_map(|period| {
        let pairs = tokens.iter().rev().zip(tokens.iter().rev().skip(period));
        let repeats = pairs
            .take_while(|(token, earlier)| token == earlier)
            .count();
        (repeats + period >= RUN.max(COPIES * period)).then_some(repeats)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_word_said_four_times_is_no_loop() {
        let tokens = [1, 2].repeat(4).into_iter().map(Token).collect::<Vec<_>>();
        assert_eq!(repeated_tail(&tokens), None);
    }

    proptest! {
        #[test]
        fn any_loop_is_cut_back_to_one_copy(lead in 0..30_u16, period in 1..40_u16) {
            let mut tokens: Vec<_> = (0..lead).map(|id| Token(1000 + id)).collect();
            let repeats = (0..period).cycle().take(200).find_map(|id| {
                tokens.push(Token(id));
                repeated_tail(&tokens)
            });
            prop_assert_eq!(repeats.map(|n| tokens.len() - n), Some(usize::from(lead + period)));
        }
    }
}
