//! The operator's defaults, and the most that a request may ask for.

use std::str::FromStr;
use std::time::Duration;

use serde_json::json;

use crate::{Error, ErrorKind, Fetcher, Options, Overrides};

/// A number in the options that has a ceiling.
struct Limit {
    name: &'static str,
    /// The ceiling, unless the operator names one or has a higher default.
    usual: u32,
    get: fn(&Options) -> f64,
    set: fn(&mut Options, u32),
}

macro_rules! count {
    ($($parent:ident.)? [$name:ident], $usual:expr) => {
        Limit {
            name: stringify!($name),
            usual: $usual,
            get: |options| options.$($parent.)?$name.into(),
            set: |options, value| options.$($parent.)?$name = value,
        }
    };
}

const LIMITS: [Limit; 8] = [
    Limit {
        name: "timeout",
        usual: 300,
        get: |options| options.timeout.as_secs_f64(),
        set: |options, seconds| options.timeout = Duration::from_secs(seconds.into()),
    },
    count!(tuning.[max_click_cycles], 1000),
    count!(tuning.[max_scroll_cycles], 1000),
    count!(tuning.[max_pages], 1000),
    count!(tuning.[max_cycles], 1000),
    count!(tuning.[quiet_ms], 10_000),
    count!([retries], 5),
    Limit {
        name: "max_body_mb",
        usual: 1,
        get: |options| (options.max_body >> 20) as f64,
        set: |options, mib| options.max_body = (mib as usize) << 20,
    },
];

/// `NAME=N`, as the operator writes it.
#[derive(Clone, Copy)]
pub struct Ceiling {
    index: usize,
    value: u32,
}

impl FromStr for Ceiling {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=N, such as timeout=120")?;
        let name = name.trim().replace('-', "_").to_ascii_lowercase();
        let index = LIMITS.iter().position(|limit| limit.name == name);
        let index = index.ok_or_else(|| format!("the names are {}", LIMITS.map(|limit| limit.name).join(", ")))?;
        let value: u32 = value.trim().parse().map_err(|_| "expected a whole number after the =")?;
        // A ceiling can become the default, so it must be a value that a request could send.
        let request = Overrides::read::<Overrides>(json!({ name: value }));
        request.and_then(|request| request.apply(&Options::default())).map_err(|error| error.message)?;
        Ok(Self { index, value })
    }
}

pub struct Ceilings {
    defaults: Options,
    values: [f64; LIMITS.len()],
}

impl Ceilings {
    /// A default above a named ceiling comes down to it.
    pub fn new(mut defaults: Options, named: &[Ceiling]) -> Self {
        let mut values = LIMITS.map(|limit| (limit.get)(&defaults).max(limit.usual.into()));
        for &Ceiling { index, value } in named {
            values[index] = value.into();
            if (LIMITS[index].get)(&defaults) > values[index] {
                (LIMITS[index].set)(&mut defaults, value);
            }
        }
        Self { defaults, values }
    }

    /// The options of a request, and warnings for its result. Asking for too much is an error, not a shorter page.
    pub(crate) fn resolve(&self, request: Overrides) -> Result<(Options, Vec<String>), Error> {
        let (options, warnings) = request.apply(&self.defaults)?;
        let refuse = |message| Err(Error::new(ErrorKind::Usage, message));
        for (limit, ceiling) in LIMITS.iter().zip(self.values) {
            if (limit.get)(&options) > ceiling {
                let name = limit.name;
                return refuse(format!("{name}: this service allows at most {ceiling} (--ceiling {name}=N raises it)"));
            }
        }
        let widest = self.defaults.fetcher;
        if widest != Fetcher::Waterfall && ![widest, Fetcher::Simple].contains(&options.fetcher) {
            return refuse(format!("fetcher: this service was started with --fetcher {}", json!(widest)));
        }
        Ok((options, warnings))
    }

    pub(super) fn allow_chrome(&self) -> bool {
        self.defaults.fetcher != Fetcher::Simple
    }

    /// Each number's name, default and ceiling.
    pub(super) fn numbers(&self) -> impl Iterator<Item = (&'static str, f64, f64)> {
        LIMITS.iter().zip(self.values).map(|(limit, ceiling)| (limit.name, (limit.get)(&self.defaults), ceiling))
    }
}
