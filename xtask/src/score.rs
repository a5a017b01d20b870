//! Error rates and percentiles.

/// Word errors, pooled over clips.
#[derive(Clone, Copy, Default)]
pub struct Errors {
    wrong: usize,
    words: usize,
}

impl Errors {
    pub fn add(&mut self, said: &[String], heard: &[String]) {
        self.wrong += distances(said, heard)[said.len()][heard.len()];
        self.words += said.len();
    }

    pub fn percent(self) -> f64 {
        100.0 * self.wrong as f64 / self.words as f64
    }
}

/// The indices of the words that are the same, when the two are lined up as well as they can be.
pub fn matches(said: &[String], heard: &[String]) -> Vec<(usize, usize)> {
    let table = distances(said, heard);
    let (mut i, mut j, mut pairs) = (said.len(), heard.len(), Vec::new());
    while i > 0 && j > 0 {
        let same = said[i - 1] == heard[j - 1];
        if table[i][j] == table[i - 1][j - 1] + usize::from(!same) {
            (i, j) = (i - 1, j - 1);
            pairs.extend(same.then_some((i, j)));
        } else if table[i][j] == table[i - 1][j] + 1 {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    pairs
}

/// The edit distance between every two prefixes.
fn distances(said: &[String], heard: &[String]) -> Vec<Vec<usize>> {
    let mut table: Vec<Vec<usize>> = vec![(0..=heard.len()).collect()];
    for (i, word) in said.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, other) in heard.iter().enumerate() {
            row.push(
                (table[i][j] + usize::from(word != other))
                    .min(table[i][j + 1] + 1)
                    .min(row[j] + 1),
            );
        }
        table.push(row);
    }
    table
}

/// By nearest rank.
pub fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() * percent).div_ceil(100).max(1);
    sorted.get(rank - 1).copied().unwrap_or(f64::NAN)
}

/// Seconds, as "p50 / p95 ms".
pub fn spread(seconds: &[f64]) -> String {
    format!(
        "{:.0} / {:.0} ms",
        1e3 * percentile(seconds, 50),
        1e3 * percentile(seconds, 95)
    )
}

/// Prints a measure beside its target.
pub fn verdict(measure: &str, figure: &str, target: &str, met: bool) {
    println!(
        "{:6} {measure}: {figure} (target: {target})",
        if met { "met" } else { "MISSED" }
    );
}

pub fn report(measure: &str, figure: &str) {
    println!("{:6} {measure}: {figure}", "");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_substitutions_insertions_and_deletions() {
        let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        let (said, heard) = (words("a b c d e f"), words("a x c e f g"));
        let mut errors = Errors::default();
        errors.add(&said, &heard);
        assert_eq!(errors.percent(), 50.0);
        assert_eq!(matches(&said, &heard), [(5, 4), (4, 3), (2, 2), (0, 0)]);
    }
}
