//! Finds the place in a draft that the search has reached.

use crate::Token;

/// How far a corrected word may shift the rest of the draft.
const DRIFT: usize = 6;
/// Once a draft has been wrong, this much of it is worth checking at a time.
const STRIDE: usize = 12;

/// The drafted tokens that are likely to follow `chosen`.
pub fn continuation<'a>(draft: &'a [Token], chosen: &[Token]) -> &'a [Token] {
    let Some(last) = chosen.len().checked_sub(1) else {
        return draft;
    };
    let near = last.saturating_sub(DRIFT)..draft.len().min(last + DRIFT);
    let same = near.filter(|index| draft[*index] == chosen[last]);
    // If the token is not there, it most likely replaced the one in its place.
    let place = same
        .min_by_key(|index| index.abs_diff(last))
        .unwrap_or(last);
    let rest = draft.get(place + 1..).unwrap_or_default();
    &rest[..rest.len().min(STRIDE)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(draft: &[u16], chosen: &[u16]) -> Vec<u16> {
        let tokens = |ids: &[u16]| ids.iter().copied().map(Token).collect::<Vec<_>>();
        continuation(&tokens(draft), &tokens(chosen))
            .iter()
            .map(|token| token.0)
            .collect()
    }

    #[test]
    fn rejoins_after_a_replaced_inserted_or_dropped_token() {
        assert_eq!(after(&[1, 2, 3, 4], &[1, 9]), [3, 4]);
        assert_eq!(after(&[1, 2, 3, 4], &[1, 9, 2]), [3, 4]);
        assert_eq!(after(&[1, 2, 3, 4], &[1, 3]), [4]);
    }

    #[test]
    fn has_nothing_to_offer_past_its_end() {
        assert!(after(&[1, 2], &[1, 2, 3]).is_empty());
        assert!(after(&[], &[1; 20]).is_empty());
    }
}
