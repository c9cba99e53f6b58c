//! Kubernetes' quantities, which it respells: `1024Gi` reads back as `1Ti`.

use serde_json::Value;

const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 8] = ["m", "", "k", "M", "G", "T", "P", "E"];

pub fn parse(quantity: &Value) -> Option<f64> {
    let text = quantity.as_str()?;
    let number = text.trim_end_matches(char::is_alphabetic);
    let power = |units: &[&str], first: i32| {
        (first..).zip(units).find(|(_, unit)| **unit == &text[number.len()..]).map(|(power, _)| power)
    };
    let binary = power(&BINARY, 1).map(|power| 1024_f64.powi(power));
    let factor = binary.or(power(&DECIMAL, -1).map(|power| 1000_f64.powi(power)))?;
    Some(number.parse::<f64>().ok()? * factor)
}

/// Rounded up.
pub fn gib(quantity: &Value) -> Option<u64> {
    parse(quantity).map(|bytes| (bytes / 1024_f64.powi(3)).ceil() as u64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_a_size_is_read() {
        for (text, gib) in [
            ("10Gi", Some(10)),
            ("1Ti", Some(1024)),
            ("1536Mi", Some(2)),
            ("100G", Some(94)),
            ("1073741824", Some(1)),
            ("2e9", Some(2)),
            ("10GB", None),
            ("", None),
        ] {
            assert_eq!(super::gib(&text.into()), gib, "{text}");
        }
    }
}
