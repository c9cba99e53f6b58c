//! Replicas, limits and reservations, which Compose lets a service state in two places each.

use super::field::{Field, Result};
use super::values::{self, Parsed};

#[derive(Default)]
pub struct Resources {
    pub replicas: Option<u32>,
    pub limits: Amounts,
    pub reservations: Amounts,
}

/// Zero means that there is no limit, or no reservation.
#[derive(Default)]
pub struct Amounts {
    pub millicores: Option<u64>,
    pub bytes: Option<u64>,
}

impl Resources {
    /// Reads `scale`, `cpus`, `mem_limit` or `mem_reservation`.
    pub fn read_shorthand(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "scale" => agree(&mut self.replicas, field, values::count),
            "cpus" => self.limits.read("cpus", field),
            "mem_limit" => self.limits.read("memory", field),
            "mem_reservation" => self.reservations.read("memory", field),
            _ => field.unsupported(),
        }
    }

    pub fn read_deploy(&mut self, field: &Field) -> Result {
        field.each_setting(|key, field| match key {
            "replicas" => agree(&mut self.replicas, field, values::count),
            "mode" => field.one_of(&["replicated"]).map(drop),
            "endpoint_mode" => field.one_of(&["dnsrr"]).map(drop),
            "restart_policy" => field.each_setting(|key, field| match key {
                "condition" => field.one_of(&["any"]).map(drop),
                _ => field.unsupported(),
            }),
            "resources" => field.each_setting(|key, field| match key {
                "limits" => field.each_setting(|key, field| self.limits.read(key, field)),
                "reservations" => field.each_setting(|key, field| self.reservations.read(key, field)),
                _ => field.unsupported(),
            }),
            _ => field.unsupported(),
        })
    }

    pub fn replicas(&self) -> u32 {
        self.replicas.unwrap_or(1)
    }

    pub fn reserves_beyond_limits(&self) -> bool {
        let exceeds = |reserved: Option<u64>, limit: Option<u64>| limit > Some(0) && reserved > limit;
        exceeds(self.reservations.millicores, self.limits.millicores)
            || exceeds(self.reservations.bytes, self.limits.bytes)
    }
}

impl Amounts {
    fn read(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "cpus" => agree(&mut self.millicores, field, values::millicores),
            "memory" => agree(&mut self.bytes, field, values::bytes),
            _ => field.unsupported(),
        }
    }
}

fn agree<T: Copy + PartialEq>(
    setting: &mut Option<T>,
    field: &Field,
    parse: fn(&str) -> Parsed<T>,
) -> Result {
    let value = field.parse(parse)?;
    if *setting.get_or_insert(value) != value {
        return field.refuse("contradicts what the service sets elsewhere");
    }
    Ok(())
}
