//! `healthcheck`. It decides readiness only, because Compose does not restart an unhealthy container.

use super::field::{Field, Result};
use super::interpolate::Text;
use super::values;

pub struct HealthCheck {
    pub test: Test,
    pub timing: Timing,
}

pub enum Test {
    Exec(Vec<String>),
    Shell(Text),
}

/// In seconds, but for `retries`.
pub struct Timing {
    pub interval: u32,
    pub timeout: u32,
    pub retries: u32,
    pub start_period: u32,
    pub start_interval: u32,
}

impl HealthCheck {
    /// `None` if the check is turned off.
    pub fn read(field: &Field) -> Result<Option<Self>> {
        let mut timing = Timing { interval: 30, timeout: 30, retries: 3, start_period: 0, start_interval: 5 };
        let (mut test, mut disabled) = (None, false);
        field.each_setting(|key, field| {
            match key {
                "test" => test = read_test(field)?,
                "disable" => disabled = field.parse(values::boolean)?,
                "interval" => set_unless_zero(&mut timing.interval, field.parse(values::seconds)?),
                "timeout" => set_unless_zero(&mut timing.timeout, field.parse(values::seconds)?),
                "retries" => set_unless_zero(&mut timing.retries, field.parse(values::count)?),
                "start_period" => timing.start_period = field.parse(values::seconds)?,
                "start_interval" => {
                    set_unless_zero(&mut timing.start_interval, field.parse(values::seconds)?)
                }
                _ => field.unsupported()?,
            }
            Ok(())
        })?;
        if !disabled && !field.has("test") {
            return field.refuse("needs a `test`: Kubernetes does not run an image's own health check");
        }
        Ok(test.filter(|_| !disabled).map(|test| Self { test, timing }))
    }
}

/// To Docker, zero means the default.
fn set_unless_zero(setting: &mut u32, value: u32) {
    if value > 0 {
        *setting = value;
    }
}

fn read_test(field: &Field) -> Result<Option<Test>> {
    if !field.is_list() {
        return Ok(Some(Test::Shell(field.text_or_secret()?)));
    }
    let mut words = Vec::new();
    field.each_item(|item| item.text_or_secret().map(|word| words.push(word)))?;
    let secret = words.iter().any(|word| word.secret);
    let words: Vec<String> = words.into_iter().map(|word| word.value).collect();
    match words.split_first().map(|(form, command)| (form.as_str(), command)) {
        Some(("NONE", [])) => Ok(None),
        Some(("CMD-SHELL", command @ [_, ..])) => {
            Ok(Some(Test::Shell(Text { value: command.join(" "), secret })))
        }
        Some(("CMD", _)) if secret => field.refuse("can use a secret variable only in the `CMD-SHELL` form"),
        Some(("CMD", command @ [_, ..])) => Ok(Some(Test::Exec(command.to_vec()))),
        _ => field.refuse("must be `NONE`, or `CMD` or `CMD-SHELL` followed by a command"),
    }
}
