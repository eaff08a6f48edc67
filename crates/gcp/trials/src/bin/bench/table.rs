//! The results, as a Markdown table of medians.

use std::fmt;

pub fn real(count: usize) -> f64 {
    u32::try_from(count).map_or(f64::INFINITY, f64::from)
}

struct Row {
    name: String,
    unit: &'static str,
    values: Vec<f64>,
}

#[derive(Default)]
pub struct Table(Vec<Row>);

impl Table {
    /// Also tells of it at once, since a whole run is long.
    pub fn add(&mut self, name: &str, unit: &'static str, value: f64) {
        eprintln!("{name}: {value:.2} {unit}");
        match self.0.iter_mut().find(|row| row.name == name) {
            Some(row) => {
                row.values.push(value);
                row.values.sort_by(f64::total_cmp);
            }
            None => self.0.push(Row { name: name.to_owned(), unit, values: vec![value] }),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Measure | Median | Least | Most | Unit |\n|---|---|---|---|---|")?;
        self.0.iter().try_for_each(|Row { name, unit, values }| {
            let median = f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2]);
            writeln!(f, "| {name} | {median:.2} | {:.2} | {:.2} | {unit} |", values[0], values[values.len() - 1])
        })
    }
}
