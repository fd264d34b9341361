//! Results as Markdown.

use std::fmt;

/// Rows of figures, each under a label.
pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<(String, Vec<f64>)>,
}

impl Table {
    pub(crate) fn new(labels: &str, columns: &[&str]) -> Self {
        let header = [labels].into_iter().chain(columns.iter().copied());
        Self { header: header.map(String::from).collect(), rows: Vec::new() }
    }

    pub(crate) fn push(&mut self, label: String, figures: &[f64]) {
        self.rows.push((label, figures.to_vec()));
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "| {} |", self.header.join(" | "))?;
        writeln!(out, "{}|", "|---".repeat(self.header.len()))?;
        for (label, figures) in &self.rows {
            let cells: String = figures.iter().map(|figure| format!(" {figure:.2} |")).collect();
            writeln!(out, "| {label} |{cells}")?;
        }
        Ok(())
    }
}
