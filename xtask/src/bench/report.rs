//! Prints measurements as a Markdown table, a row at a time.

/// One run of one row.
pub struct Measurement {
    pub label: String,
    /// Draws or frames a second.
    pub rate: f64,
    /// The same for each second of processor time, over all threads, where the program tells it.
    pub cpu_rate: Option<f64>,
}

pub struct Table {
    ratios: Vec<f64>,
}

impl Table {
    pub fn start(title: &str, ours: &str, peer: &str) -> Self {
        println!("\n### {title}\n");
        println!("| Row | {ours} /s | {peer} /s | Ratio | Range | By CPU time |\n|---|--:|--:|--:|--:|--:|");
        Self { ratios: Vec::new() }
    }

    /// Adds a row from its rounds, each of which has mgl's measurement and the peer's.
    pub fn add(&mut self, rounds: &[(Measurement, Measurement)]) {
        let column = |value: fn(&Measurement, &Measurement) -> Option<f64>| {
            let mut values: Vec<_> = rounds.iter().filter_map(|(ours, peer)| value(ours, peer)).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let ours = median(&column(|ours, _| Some(ours.rate)));
        let peer = median(&column(|_, peer| Some(peer.rate)));
        let ratios = column(|ours, peer| Some(ours.rate / peer.rate));
        let by_cpu = column(|ours, peer| Some(ours.cpu_rate? / peer.cpu_rate?));
        let by_cpu = if by_cpu.is_empty() { String::new() } else { format!("{:.2}", median(&by_cpu)) };
        let (label, ratio) = (rounds[0].0.label.replace('|', ","), median(&ratios));
        let (low, high) = (ratios[0], ratios[ratios.len() - 1]);
        println!("| {label} | {ours:.0} | {peer:.0} | {ratio:.2} | {low:.2} to {high:.2} | {by_cpu} |");
        self.ratios.push(ratio);
    }

    pub fn finish(self) {
        let mean = (self.ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / self.ratios.len() as f64).exp();
        let lowest = self.ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!("\nGeometric mean {mean:.2} over {} rows; lowest row {lowest:.2}.", self.ratios.len());
    }
}

fn median(sorted: &[f64]) -> f64 {
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}
