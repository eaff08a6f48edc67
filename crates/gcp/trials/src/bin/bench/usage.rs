//! What the manager's process has used, as Linux tells it.

use std::fs;

use trials::{Result, Stage};

/// The unit of times in `/proc`, on every architecture that Rust supports.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Usage {
    pub cpu_seconds: f64,
    /// In MiB, as is `peak`.
    pub resident: f64,
    pub peak: f64,
}

impl Usage {
    /// Of the one manager that calls this stage's mock.
    pub fn of(stage: &Stage) -> Result<Self> {
        let endpoint = format!("\0{}\0", stage.cloud.url());
        let is_manager = |process: &std::path::PathBuf| {
            let read = |file| fs::read_to_string(process.join(file)).unwrap_or_default();
            read("comm") == "krmgen-gcp\n" && read("cmdline").contains(&endpoint)
        };
        let mut processes = fs::read_dir("/proc")?.flatten().map(|entry| entry.path());
        let process = processes.find(is_manager).ok_or("the manager is not running")?;
        let (stat, status) = (fs::read_to_string(process.join("stat"))?, fs::read_to_string(process.join("status"))?);
        let ticks: f64 = stat.split(' ').skip(13).take(2).filter_map(|field| field.parse::<f64>().ok()).sum();
        let mebibytes = |key: &str| {
            let line = status.lines().find_map(|line| line.strip_prefix(key));
            let kibibytes = line.and_then(|rest| rest.split_whitespace().next()?.parse::<f64>().ok());
            kibibytes.map(|size| size / 1024.0).ok_or(format!("no {key} in the process's status"))
        };
        Ok(Self { cpu_seconds: ticks / TICKS_PER_SECOND, resident: mebibytes("VmRSS:")?, peak: mebibytes("VmHWM:")? })
    }
}
