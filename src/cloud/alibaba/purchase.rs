//! Which machines a pool buys, and on what terms. ACK spreads that over members that only fit together.

use serde_json::{Value, json};

use crate::{
    cloud::{Update, wire},
    model::{
        field::Codec,
        json,
        spec::{self, BillingMode, Machine, alibaba::AlibabaPool},
    },
};

/// The paths of a term and of its renewals, in each unit.
const MONTHS: [&str; 2] = ["machine.billing.period_months", "machine.billing.renewal_months"];
const WEEKS: [&str; 2] = ["alibaba.period_weeks", "alibaba.renewal_weeks"];

/// The members of `scaling_group` for a spec.
pub fn to_wire(spec: &Value) -> Value {
    let (machine, alibaba): (Machine, AlibabaPool) =
        (spec::typed(&spec["machine"]), spec::typed(&spec["alibaba"]));
    let fallbacks = machine.fallback_types.iter().filter(|other| machine.r#type.as_ref() != Some(other));
    let types: Vec<&String> = machine.r#type.iter().chain(fallbacks).collect();
    let billing = &machine.billing;
    let mut group =
        json!({"instance_types": types, "instance_charge_type": "PostPaid", "spot_strategy": "NoSpot"});
    match (billing.mode, billing.max_price) {
        (Some(BillingMode::Spot), None) => group["spot_strategy"] = "SpotAsPriceGo".into(),
        (Some(BillingMode::Spot), Some(price)) => {
            let limit = |name| json!({"instance_type": name, "price_limit": price.to_string()});
            group["spot_strategy"] = "SpotWithPriceLimit".into();
            group["spot_price_limit"] = types.iter().map(limit).collect();
        }
        (Some(BillingMode::Prepaid), _) => {
            let (unit, period, renewal) = match alibaba.period_weeks {
                Some(weeks) => ("Week", weeks, alibaba.renewal_weeks),
                None => ("Month", billing.period_months.unwrap_or(1), billing.renewal_months),
            };
            group["instance_charge_type"] = "PrePaid".into();
            group["period_unit"] = unit.into();
            group["period"] = period.into();
            group["auto_renew"] = billing.auto_renew.unwrap_or(false).into();
            group["auto_renew_period"] = renewal.unwrap_or(1).into();
        }
        (Some(BillingMode::OnDemand) | None, _) => {}
    }
    group
}

/// The same after an update, if that changes any of them.
pub fn changed(task: &Update<'_>) -> Option<Value> {
    let mut target = task.target.clone();
    if MONTHS.iter().any(|path| task.change(path).is_some()) {
        json::remove(&mut target, WEEKS[0]);
    }
    Some(to_wire(&target)).filter(|group| *group != to_wire(&task.object.spec))
}

/// Adds to `spec` what a pool's `scaling_group` says.
pub fn read(group: &Value, spec: &mut Value) {
    let mut set = |path: &str, value: &Value| {
        if !json::is_blank(value) && *value != 0 {
            json::set(spec, path, value.clone());
        }
    };
    if let Some((first, fallbacks)) = json::list(group, "/instance_types").split_first() {
        set("machine.type", first);
        set("machine.fallback_types", &json!(fallbacks));
    }
    let strategy = json::text(group, "/spot_strategy").unwrap_or("NoSpot");
    let mode = match group["instance_charge_type"].as_str() {
        Some("PrePaid") => BillingMode::Prepaid,
        _ if strategy == "NoSpot" => BillingMode::OnDemand,
        _ => BillingMode::Spot,
    };
    set("machine.billing.mode", &json!(mode));
    if mode == BillingMode::Prepaid {
        let [period, renewal] = if group["period_unit"] == "Week" { WEEKS } else { MONTHS };
        set(period, &group["period"]);
        set(renewal, &group["auto_renew_period"]);
        set("machine.billing.auto_renew", &group["auto_renew"]);
    } else if strategy == "SpotWithPriceLimit" {
        let price = wire::decode(&Codec::Text, &group["spot_price_limit"][0]["price_limit"]);
        set("machine.billing.max_price", &price.unwrap_or_default());
    }
}
