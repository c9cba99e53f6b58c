//! How Tencent spells values that several tables have.

use serde_json::{Value, json};

use crate::{
    cloud::wire,
    model::{
        field::{Codec, Compare, Field, field},
        formats::Duration,
    },
};

pub const TAGS: Codec = Codec::Pairs("Key", "Value");
pub const LABELS: Codec = Codec::Pairs("Name", "Value");

/// A map of flags, as a list of `name=value`.
pub const FLAGS: Codec = Codec::With(
    |flags| {
        let flags = flags.as_object().into_iter().flatten();
        flags.map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default())).collect()
    },
    |flags| {
        let flags = flags.as_array()?.iter().filter_map(Value::as_str);
        Some(flags.map(|flag| flag.split_once('=').unwrap_or((flag, ""))).collect())
    },
);

/// Sent in base64. Sources disagree on whether it comes back that way.
pub const SCRIPT: Codec = Codec::With(
    |script| wire::encode(&Codec::Base64, script),
    |script| wire::decode(&Codec::Base64, script).or_else(|| Some(script.clone())),
);

/// A switch as a number, where all but zero is on.
pub const NUMERIC_SWITCH: Codec =
    Codec::With(|on| u8::from(on == true).into(), |number| Some((number != 0).into()));

/// A price for an hour, as the market options of a spot machine.
pub const SPOT_BID: Codec = Codec::With(
    |price| {
        let bid = json!({"MaxPrice": price.to_string(), "SpotInstanceType": "one-time"});
        json!({"MarketType": "spot", "SpotOptions": bid})
    },
    |options| Some(options.pointer("/SpotOptions/MaxPrice")?.as_str()?.parse::<f64>().ok()?.into()),
);

pub fn taints() -> Codec {
    Codec::Rows(vec![
        field("key").wire("/Key"),
        field("value").wire("/Value"),
        field("effect").wire("/Effect"),
    ])
}

/// A duration in units of `seconds`. `60m` reads back as `1h`, so the texts cannot be compared.
pub fn duration(path: &str, seconds: u64) -> Field {
    fn parsed(value: &Value) -> Option<Duration> {
        value.as_str()?.parse().ok()
    }
    field(path).codec(Codec::Duration(seconds)).compare(Compare::With(|a, b| parsed(a) == parsed(b)))
}
