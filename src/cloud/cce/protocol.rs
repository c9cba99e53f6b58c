//! Hosts, signatures and errors, for CCE and the services beside it.

use jiff::Timestamp;
use serde_json::Value;

use super::{Cce, addon, node, scale_groups};
use crate::{
    cloud::{Call, Class, CloudError, Reply, Request, Response, Result, signing},
    model::{
        formats, json,
        spec::{AccountSpec, Credentials},
    },
};

/// Billing, which has one host for all regions and knows no projects.
pub(super) const BILLING: &str = "bss";
pub(super) const SERVERS: &str = "ecs";
pub(super) const ADDRESSES: &str = "vpc";
pub(super) const KEY_PAIRS: &str = "kms";

const ALGORITHM: &str = "SDK-HMAC-SHA256";

/// Addresses and signs a call. `{project}` in its path takes the region's project id.
pub(super) fn request(cce: Cce, account: &AccountSpec, region: &str, call: &Call) -> Result<Request> {
    let invalid = |message: String| CloudError::new(Class::Invalid, message);
    let project = account.project_ids.get(region);
    let project = project.ok_or_else(|| invalid(format!("the account's project_ids lack {region}")))?;
    if call.cluster_id.as_deref().is_some_and(|id| formats::name(id).is_err()) {
        return Err(invalid("the cluster's id does not fit into a host name".into()));
    }

    let call = Call { path: call.path.replace("{project}", project), ..call.clone() };
    let mut request = Request::new(account, &host(cce, account, region, &call), &call)?;
    request.header("content-type", call.content_type());
    request.header("x-sdk-date", Timestamp::now().strftime("%Y%m%dT%H%M%SZ").to_string());
    if call.service != BILLING {
        request.header("x-project-id", project);
    }
    if let Some(id) = &call.cluster_id {
        request.header("x-cluster-id", id);
    }
    if let Some(token) = &account.credentials.security_token {
        request.header("x-security-token", token);
    }
    request.header("authorization", authorization(&request, &account.credentials));
    Ok(request)
}

fn host(cce: Cce, account: &AccountSpec, region: &str, call: &Call) -> String {
    let domain = match (cce, region) {
        (Cce::Huawei, "eu-west-101") => "myhuaweicloud.eu",
        (Cce::Huawei, _) => "myhuaweicloud.com",
        (Cce::Otc, "eu-ch2") => "sc.otc.t-systems.com",
        (Cce::Otc, _) => "otc.t-systems.com",
    };
    match (call.service, &call.cluster_id) {
        (BILLING, _) if account.international == Some(true) => "bss-intl.myhuaweicloud.com".into(),
        (BILLING, _) => format!("bss.{domain}"),
        ("", Some(cluster)) => format!("{cluster}.cce.{region}.{domain}"),
        ("", None) => format!("cce.{region}.{domain}"),
        (service, _) => format!("{service}.{region}.{domain}"),
    }
}

/// Signs every header that the request has so far.
fn authorization(request: &Request, credentials: &Credentials) -> String {
    // The signed path ends in a slash, although the one that is sent does not.
    let path = format!("{}/", request.url.path().trim_end_matches('/'));
    let query = request.url.query().unwrap_or_default();
    let (canonical, names) =
        signing::canonical_request(request.method.as_str(), &path, query, &request.headers, &request.body);
    let text = [ALGORITHM, &request.headers["x-sdk-date"], &signing::sha256_hex(&canonical)].join("\n");
    let secret = credentials.secret_access_key.as_deref().unwrap_or_default();
    let signature = hex::encode(signing::hmac_sha256(secret, &text));
    let key_id = credentials.access_key_id.as_deref().unwrap_or_default();
    format!("{ALGORITHM} Access={key_id}, SignedHeaders={names}, Signature={signature}")
}

pub(super) fn reply(cce: Cce, call: &Call, response: &Response) -> Result<Reply> {
    let request_id = response.header("x-request-id");
    if response.is_success() {
        // This one answers with the bare word `success`.
        let body = if call.operation == addon::DELETE { Value::Null } else { response.json()? };
        return Ok(Reply { body, request_id: request_id.map(Into::into) });
    }
    // CCE, the gateway and each neighbouring service word their errors differently.
    let body = response.json().unwrap_or_default();
    let first = |pointers: &[&str]| pointers.iter().find_map(|pointer| json::text(&body, pointer));
    let status = format!("HTTP {}", response.status);
    let code = first(&["/errorCode", "/error_code", "/error/code", "/code"]).unwrap_or(&status);
    let message = first(&["/message", "/errorMessage", "/error_msg", "/error/message"]);
    let class = match (cce, call.operation, response.status) {
        // That is how OTC says that the cluster is busy with other nodes.
        (Cce::Otc, node::CREATE, 403) => Class::Busy,
        // It has that size already, and the next read will show it.
        (_, scale_groups::SCALE, 400)
            if message.is_some_and(|text| text.contains("No scale task needed")) =>
        {
            Class::Busy
        }
        _ => class(response.status, code),
    };
    Err(CloudError::new(class, message.unwrap_or("the cloud gave no reason"))
        .code(code)
        .request_id(request_id.or_else(|| first(&["/request_id"])))
        .retry_after(response.retry_after()))
}

/// The status alone misleads: a busy cluster answers with 400, 403, 409 or 429.
fn class(status: u16, code: &str) -> Class {
    let serial = code.strip_prefix("CCE.01").and_then(|serial| serial.parse::<u32>().ok());
    match (status, serial) {
        (_, Some(400_023 | 400_024 | 403_003 | 403_006 | 403_009 | 409_002 | 429_002 | 429_003)) => {
            Class::Busy
        }
        (_, Some(400_004 | 400_007..=400_014 | 400_019..=400_022 | 400_025)) => Class::Quota,
        (401, _) => Class::Credentials,
        (403, _) => Class::Permission,
        // The gateway's 404 is about the URL, and says nothing of the object.
        (404, _) if !code.starts_with("APIG") => Class::NotFound,
        (409, _) if code.starts_with("CCE") => Class::Exists,
        (429, _) => Class::Throttled,
        (400..500, _) => Class::Invalid,
        _ => Class::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signer_agrees_with_the_sdk() {
        let file: Value =
            serde_json::from_str(include_str!("../../../tests/vectors/cce.signing.json")).unwrap();
        let credentials: Credentials = serde_json::from_value(file.clone()).unwrap();
        for vector in file["vectors"].as_array().unwrap() {
            let text = |pointer| json::text(vector, pointer).unwrap_or_default();
            let query: Vec<(String, String)> = serde_json::from_value(vector["query"].clone()).unwrap();
            let mut call = Call::new("Test", text("/method").parse().unwrap(), text("/path"), &[]);
            call.query.extend(query);
            let mut request = Request::new(&AccountSpec::default(), text("/headers/Host"), &call).unwrap();
            request.body = text("/body").into();
            for (name, value) in vector["headers"].as_object().unwrap() {
                request.header(name, value.as_str().unwrap());
            }
            assert_eq!(request.url[url::Position::BeforePath..], *text("/expected/request_target"));
            assert_eq!(
                authorization(&request, &credentials),
                text("/expected/authorization"),
                "{}",
                text("/name")
            );
        }
    }

    #[test]
    fn each_service_and_site_has_its_host() {
        let to = |service| Call::default().service(service);
        for (cce, region, international, call, expected) in [
            (Cce::Huawei, "cn-north-4", false, to(""), "cce.cn-north-4.myhuaweicloud.com"),
            (Cce::Huawei, "eu-west-101", false, to(SERVERS), "ecs.eu-west-101.myhuaweicloud.eu"),
            (Cce::Huawei, "cn-north-4", false, to(BILLING), "bss.myhuaweicloud.com"),
            (Cce::Huawei, "cn-north-4", true, to(BILLING), "bss-intl.myhuaweicloud.com"),
            (Cce::Otc, "eu-de", false, to("").on_cluster("c1"), "c1.cce.eu-de.otc.t-systems.com"),
            (Cce::Otc, "eu-ch2", false, to(""), "cce.eu-ch2.sc.otc.t-systems.com"),
        ] {
            let account = AccountSpec { international: Some(international), ..AccountSpec::default() };
            assert_eq!(host(cce, &account, region, &call), expected);
        }
    }

    #[test]
    fn errors_are_classed_by_their_code_before_their_status() {
        for (status, code, expected) in [
            (400, "CCE.01400023", Class::Busy),
            (403, "CCE.01403006", Class::Busy),
            (409, "CCE.01409002", Class::Busy),
            (429, "CCE.01429002", Class::Busy),
            (429, "APIGW.0308", Class::Throttled),
            (400, "CCE.01400014", Class::Quota),
            (400, "CCE.01400015", Class::Invalid),
            (403, "CCE.01403008", Class::Permission),
            (409, "CCE.03409001", Class::Exists),
            (404, "CCE.01404001", Class::NotFound),
            (404, "APIGW.0101", Class::Invalid),
            (401, "APIGW.0301", Class::Credentials),
            (502, "HTTP 502", Class::Unknown),
        ] {
            assert_eq!(class(status, code), expected, "{code}");
        }
    }
}
