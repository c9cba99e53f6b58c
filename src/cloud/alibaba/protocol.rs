//! ACK on the wire: its hosts, the ACS3-HMAC-SHA256 signature, and its errors.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use uuid::Uuid;

use crate::{
    cloud::{Call, Class, CloudError, Reply, Request, Response, Result, signing},
    model::{
        json,
        spec::{AccountSpec, Credentials},
    },
};

const ALGORITHM: &str = "ACS3-HMAC-SHA256";

/// The regions that have no host of their own.
const CENTRAL_REGIONS: &str = "\
    ap-northeast-2-pop cn-beijing-finance-pop cn-beijing-gov-1 cn-beijing-nu16-b01 cn-edge-1 cn-fujian \
    cn-haidian-cm12-c01 cn-hangzhou-bj-b01 cn-hangzhou-internal-prod-1 cn-hangzhou-internal-test-1 \
    cn-hangzhou-internal-test-2 cn-hangzhou-internal-test-3 cn-hangzhou-test-306 cn-hongkong-finance-pop \
    cn-qingdao-nebula cn-shanghai-et15-b01 cn-shanghai-et2-b01 cn-shanghai-inner \
    cn-shanghai-internal-test-1 cn-shenzhen-inner cn-shenzhen-st4-d01 cn-shenzhen-su18-b01 cn-wuhan \
    cn-yushanfang cn-zhangbei cn-zhangbei-na61-b01 cn-zhangjiakou-na62-a01 cn-zhengzhou-nebula-1 \
    eu-west-1-oxs rus-west-1-pop";

pub fn request(account: &AccountSpec, region: &str, call: &Call) -> Result<Request> {
    let mut request = Request::new(account, &host(region), call)?;
    request.header("x-acs-action", call.operation);
    request.header("x-acs-version", "2015-12-15");
    request.header("x-acs-date", format!("{:.0}", Timestamp::now()));
    request.header("x-acs-signature-nonce", Uuid::new_v4().simple().to_string());
    request.header("x-acs-content-sha256", signing::sha256_hex(&request.body));
    request.header("accept", "application/json");
    if call.body.is_some() {
        request.header("content-type", "application/json; charset=utf-8");
    }
    let credentials = &account.credentials;
    if let Some((token, key)) = credentials.security_token.as_ref().zip(credentials.access_key_id.as_ref()) {
        request.header("x-acs-security-token", token);
        request.header("x-acs-accesskey-id", key);
    }
    request.header("authorization", authorization(&request, credentials));
    Ok(request)
}

fn host(region: &str) -> String {
    match CENTRAL_REGIONS.split(' ').any(|central| central == region) {
        true => "cs.aliyuncs.com".into(),
        false => format!("cs.{region}.aliyuncs.com"),
    }
}

/// Signs every header that the request has so far.
fn authorization(request: &Request, credentials: &Credentials) -> String {
    let Request { method, url, headers, body } = request;
    let (canonical, names) = signing::canonical_request(
        method.as_str(),
        url.path(),
        url.query().unwrap_or_default(),
        headers,
        body,
    );
    let key = credentials.access_key_id.as_deref().unwrap_or_default();
    let secret = credentials.secret_access_key.as_deref().unwrap_or_default();
    let signature =
        signing::hmac_sha256(secret, &format!("{ALGORITHM}\n{}", signing::sha256_hex(&canonical)));
    format!("{ALGORITHM} Credential={key},SignedHeaders={names},Signature={}", hex::encode(signature))
}

/// The service spells an error's members in lower case, and the gateway before it with capitals.
pub fn reply(response: &Response) -> Result<Reply> {
    let body = if response.is_success() { response.json()? } else { response.json().unwrap_or_default() };
    let member = |pointers: &[&str]| pointers.iter().find_map(|pointer| json::text(&body, pointer));
    let request_id =
        member(&["/request_id", "/requestId", "/RequestId"]).or_else(|| response.header("x-acs-request-id"));
    if let Some(error) = refused_server(&body) {
        return Err(error.request_id(request_id));
    }
    if response.is_success() {
        return Ok(Reply { request_id: request_id.map(Into::into), body });
    }
    let status = format!("HTTP {}", response.status);
    let code = member(&["/code", "/Code"]).unwrap_or(&status);
    let message = member(&["/message", "/Message"]).unwrap_or("the cloud gives no reason");
    let pause = response.header("x-acs-retry-after").and_then(|millis| millis.parse().ok());
    let class = if pause.is_some() { Class::Throttled } else { class(response.status, code, message) };
    Err(CloudError::new(class, message)
        .code(code)
        .request_id(request_id)
        .retry_after(pause.map(Duration::from_millis)))
}

/// `AttachInstances` answers with success, and has a status of its own for each server.
fn refused_server(body: &Value) -> Option<CloudError> {
    let entry = body.pointer("/list/0")?;
    let code = json::text(entry, "/code").filter(|code| !code.starts_with('2'))?;
    let message = json::text(entry, "/message").unwrap_or("the cloud gives no reason");
    Some(CloudError::new(Class::Invalid, message).code(code))
}

/// The code decides: throttling and busy come as 400, and an unknown key as 404.
fn class(status: u16, code: &str, message: &str) -> Class {
    let has = |words: &[&str]| words.iter().any(|word| code.contains(word));
    match status {
        _ if has(&["Throttling"]) || message.contains("QPS Limit Exceeded") => Class::Throttled,
        500.. => Class::Unknown,
        // Each attempt has a new nonce, so this says nothing about the key.
        _ if has(&["SignatureNonceUsed"]) => Class::Unknown,
        _ if has(&["InvalidAccessKeyId", "Signature", "InvalidSecurityToken", "InvalidTimeStamp"]) => {
            Class::Credentials
        }
        _ if has(&["ClusterNotFound", "NodePoolNotFound", "AddonNotFound", "TaskNotFound"]) => {
            Class::NotFound
        }
        _ if has(&["AlreadyExist"]) => Class::Exists,
        // No amount of waiting ends a state such as `delete_failed`.
        _ if has(&["Status.Forbidden"]) && message.contains("failed") => Class::Invalid,
        _ if has(&["Status.Forbidden", "ErrorClusterState", "DependencyViolation"]) => Class::Busy,
        _ if has(&["Forbidden.RAM", "NoPermission", "MissingAuth"]) => Class::Permission,
        _ if has(&["QuotaExceeded", "NotEnough"]) => Class::Quota,
        401 => Class::Credentials,
        403 => Class::Permission,
        404 if !code.starts_with("Invalid") => Class::NotFound,
        429 => Class::Throttled,
        400.. => Class::Invalid,
        _ => Class::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::from_value;

    use super::*;

    #[test]
    fn signatures_match_those_of_the_sdk() {
        let file: Value =
            serde_json::from_str(include_str!("../../../tests/vectors/alibaba.signing.json")).unwrap();
        for vector in file["vectors"].as_array().unwrap() {
            let text = |name: &str| vector[name].as_str().unwrap().to_owned();
            let call = Call {
                method: text("method").parse().unwrap(),
                path: text("path"),
                query: from_value(vector["query"].clone()).unwrap(),
                ..Call::default()
            };
            let request = Request {
                headers: from_value(vector["headers"].clone()).unwrap(),
                body: text("body"),
                ..Request::new(&AccountSpec::default(), "example.invalid", &call).unwrap()
            };
            let signed = authorization(&request, &from_value(vector.clone()).unwrap());
            assert_eq!(signed, text("authorization"), "{}", text("name"));
        }
    }

    #[test]
    fn special_regions_share_the_central_host() {
        assert_eq!(host("eu-west-1"), "cs.eu-west-1.aliyuncs.com");
        assert_eq!(host("cn-wuhan"), "cs.aliyuncs.com");
    }

    #[test]
    fn errors_are_classed_by_code_rather_than_status() {
        for (status, code, message, expected) in [
            (404, "InvalidAccessKeyId.NotFound", "", Class::Credentials),
            (404, "InvalidAction.NotFound", "", Class::Invalid),
            (404, "ErrorClusterNotFound", "", Class::NotFound),
            (400, "ErrorNodePoolNotFound", "", Class::NotFound),
            (400, "Throttling.User", "", Class::Throttled),
            (400, "ClusterNameAlreadyExist", "", Class::Exists),
            (400, "InvalidStatus.Forbidden", "the cluster is scaling", Class::Busy),
            (400, "InvalidNodePoolStatus.Forbidden", "the pool is delete_failed", Class::Invalid),
            (400, "MissingAuth.AliyunOOSLifecycleHook4CSRole", "", Class::Permission),
            (400, "InvalidVSwitchId.IpNotEnough", "", Class::Quota),
            (503, "ServiceUnavailable", "", Class::Unknown),
        ] {
            assert_eq!(class(status, code, message), expected, "{code}");
        }
    }
}
