//! What processes cost, from Linux's `/proc`.

use std::fs;

use anyhow::{Context, Result};

/// Processor seconds used so far by their living threads.
pub fn processor_seconds(processes: &[u32]) -> Result<f64> {
    let mut nanoseconds = 0.0;
    for process in processes {
        for thread in fs::read_dir(format!("/proc/{process}/task"))? {
            // A thread may end while this looks.
            let numbers = fs::read_to_string(thread?.path().join("schedstat")).unwrap_or_default();
            nanoseconds += numbers
                .split(' ')
                .next()
                .and_then(|first| first.parse().ok())
                .unwrap_or(0.0);
        }
    }
    Ok(nanoseconds / 1e9)
}

/// Their resident sets added up, mapped weights included.
pub fn megabytes(processes: &[u32]) -> Result<f64> {
    total(processes, "status", "VmRSS:")
}

/// The same, at each one's largest.
pub fn peak_megabytes(processes: &[u32]) -> Result<f64> {
    total(processes, "status", "VmHWM:")
}

/// With each page that it shares divided among those that have it.
pub fn proportional_megabytes(process: u32) -> Result<f64> {
    total(&[process], "smaps_rollup", "Pss:")
}

fn total(processes: &[u32], file: &str, field: &str) -> Result<f64> {
    let resident = |process| -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{process}/{file}"))?;
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix(field))
            .context("no resident set")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
    };
    processes.iter().map(resident).sum()
}
