//! The TC3-HMAC-SHA256 signature.

use jiff::Timestamp;

use crate::{
    cloud::{
        Request,
        signing::{canonical_request, hmac_sha256, sha256_hex},
    },
    model::spec::Credentials,
};

const ALGORITHM: &str = "TC3-HMAC-SHA256";
const SIGNED_HEADERS: [&str; 2] = ["content-type", "host"];

pub fn sign(request: &mut Request, service: &str, credentials: &Credentials, now: Timestamp) {
    let key_id = credentials.access_key_id.as_deref().unwrap_or_default();
    let secret = credentials.secret_access_key.as_deref().unwrap_or_default();
    let (seconds, date) = (now.as_second().to_string(), now.strftime("%Y-%m-%d").to_string());

    let headers = request.headers.iter().filter(|(name, _)| SIGNED_HEADERS.contains(&name.as_str()));
    let (canonical, names) = canonical_request("POST", "/", "", headers, &request.body);
    let scope = [date.as_str(), service, "tc3_request"];
    let key = scope.iter().fold(format!("TC3{secret}").into_bytes(), |key, part| hmac_sha256(key, part));
    let scope = scope.join("/");
    let to_sign = [ALGORITHM, &seconds, &scope, &sha256_hex(&canonical)].join("\n");
    let signature = hex::encode(hmac_sha256(key, &to_sign));

    request.header("x-tc-timestamp", seconds);
    request.header(
        "authorization",
        format!("{ALGORITHM} Credential={key_id}/{scope}, SignedHeaders={names}, Signature={signature}"),
    );
    if let Some(token) = &credentials.security_token {
        request.header("x-tc-token", token);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::Value;

    use super::*;
    use crate::model::json;

    #[test]
    fn signs_as_the_official_sdk_does() {
        let file: Value =
            serde_json::from_str(include_str!("../../../tests/vectors/tencent.signing.json")).unwrap();
        let vectors = json::list(&file, "/vectors");
        assert!(!vectors.is_empty());
        for vector in vectors {
            let text = |name: &str| vector[name].as_str().map(String::from);
            let credentials = Credentials {
                access_key_id: text("secret_id"),
                secret_access_key: text("secret_key"),
                security_token: text("session_token"),
                ..Credentials::default()
            };
            let mut expected: BTreeMap<String, String> =
                serde_json::from_value(vector["headers"].clone()).unwrap();
            let mut request = Request {
                method: reqwest::Method::POST,
                url: "http://127.0.0.1/".parse().unwrap(),
                headers: expected.clone(),
                body: text("body").unwrap(),
            };
            request.headers.retain(|name, _| name != "x-tc-timestamp" && name != "x-tc-token");
            let now = Timestamp::from_second(vector["timestamp"].as_i64().unwrap()).unwrap();

            sign(&mut request, &text("service").unwrap(), &credentials, now);

            let authorization = vector["expected"]["authorization"].as_str().unwrap();
            expected.insert("authorization".into(), authorization.into());
            assert_eq!(request.headers, expected, "{}", vector["name"]);
        }
    }
}
