//! `scripts/soak [PAGES [KILLS]]`

use std::process::ExitCode;
use std::time::Duration;

use domloader_tests::mix::HOSTILE;
use domloader_tests::soak::Soak;

const MOST_GROWTH: f64 = 1.2;

fn main() -> ExitCode {
    let argument = |index, default| std::env::args().nth(index).map_or(default, |text| text.parse().expect("a number"));
    let soak =
        Soak { pages: argument(1, 2000), kills: argument(2, 10), hostile: HOSTILE, timeout: Duration::from_secs(30) };
    let report = soak.run();
    println!("{report}");
    let passed = report.faults.is_empty() && report.kills == soak.kills && report.growth() <= MOST_GROWTH;
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
